import { plural, t } from "@lingui/core/macro";
import type { ConversationData, Message, Messages as Store } from "@readmark/client";
import { useShown } from "@readmark/client/react";
import { Fragment, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Earlier, Later, NewDivider } from "../reading/ThreadEnds";
import { Form } from "../ui/Form";
import { plainText } from "../ui/Prose";
import { useDraft } from "../writing/drafts";
import { Editor } from "../writing/Editor";
import { Bubble } from "./Bubble";
import { Lines } from "./Lines";
import { useSendOnce } from "./sending";

const isAtEnd = () => scrollY + innerHeight > document.documentElement.scrollHeight - 120;
const scrollToEnd = () => scrollTo(0, document.documentElement.scrollHeight);

export function Messages({ store, data }: { store: Store; data: ConversationData }) {
  const { conversation, nodes, pageInfo } = data;
  const list = useRef<HTMLDivElement>(null);
  const draft = useDraft(conversation.id);
  const sendOnce = useSendOnce();
  const followsEnd = useRef(false);
  // Going to it would pass over unread messages, so it is shown with the composer.
  const [sentPastUnread, setSentPastUnread] = useState<Pick<Message, "bodyHtml">>();

  useLayoutEffect(() => {
    const divider = document.getElementById("first-new");
    if (divider?.previousElementSibling) divider.scrollIntoView();
    else if (!divider) scrollToEnd();
  }, []);
  useShown(list, store);

  // Listeners hear of a change before it is drawn, while the old end can still be measured.
  useEffect(() => {
    let hadEnd = false;
    return store.subscribe(({ data }) => {
      followsEnd.current = hadEnd && !document.hidden && isAtEnd();
      hadEnd = !data?.pageInfo.hasNextPage;
    });
  }, [store]);
  const lastId = nodes.at(-1)?.id;
  useLayoutEffect(() => {
    if (followsEnd.current) scrollToEnd();
  }, [lastId, conversation.lines.length]);

  async function send() {
    const message = await sendOnce(draft, conversation.id, (text) => store.send(text));
    draft.clear();
    const hasUnreadBelow = store.get().data?.conversation.unreadCount && !isAtEnd();
    if (hasUnreadBelow || pageInfo.hasNextPage) return setSentPastUnread(message);
    setSentPastUnread(undefined);
    scrollToEnd();
  }

  return (
    <>
      <div className="thread messages" ref={list}>
        {pageInfo.hasPreviousPage ? (
          <Earlier label={t`Earlier messages`} load={store.loadEarlier} />
        ) : (
          <Lines lines={conversation.lines} after={null} />
        )}
        {nodes.length === 0 && (
          <p className="notice">{t`You will see the messages that are sent from now on.`}</p>
        )}
        {nodes.map((message) => (
          <Fragment key={message.id}>
            {message.id === store.firstNewId && <NewDivider label={t`New messages`} />}
            <Bubble message={message} isGroup={conversation.participants.length > 2} />
            <Lines lines={conversation.lines} after={message.id} />
          </Fragment>
        ))}
        {pageInfo.hasNextPage && (
          <Later key={pageInfo.endCursor} label={t`Later messages`} load={store.loadLater} />
        )}
      </div>
      <Form className="card docked short" submit={t`Send`} onSubmit={send}>
        {sentPastUnread && conversation.unreadCount > 0 && (
          <div className="message own sent" role="status">
            <div>
              <p className="bubble one-line" dir="auto">
                {plainText(sentPastUnread.bodyHtml)}
              </p>
              <p className="meta">
                {plural(conversation.unreadCount, {
                  one: "Sent, after # message that you have yet to read.",
                  other: "Sent, after # messages that you have yet to read.",
                })}
              </p>
            </div>
          </div>
        )}
        <Editor label={t`Your message`} draft={draft} />
      </Form>
    </>
  );
}
