import { Fragment, useLayoutEffect, useRef, useState } from "react";
import { PageFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useRefetchOn } from "../api/hooks";
import { useSession } from "../api/session";
import { THREAD_PAGE, useThread, type Range } from "../api/useThread";
import { Earlier, Later, NewDivider } from "../reading/ThreadEnds";
import { useFurthestShown } from "../reading/useFurthestShown";
import { Form } from "../ui/Form";
import { Failed, Loading } from "../ui/states";
import { useDraft } from "../writing/drafts";
import { Editor } from "../writing/Editor";
import { Bubble, MessageFields } from "./Bubble";

const MessagePage = graphql(
  `
    query Messages($id: ID!, $first: Int, $after: String, $last: Int, $before: String) {
      conversation(id: $id) {
        id
        unreadCount
        messages(first: $first, after: $after, last: $last, before: $before) {
          nodes {
            ...MessageFields
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [MessageFields, PageFields],
);
const Send = graphql(`
  mutation SendMessage($input: SendMessageInput!) {
    sendMessage(input: $input) {
      message {
        id
      }
    }
  }
`);

const isAtEnd = () => scrollY + innerHeight > document.documentElement.scrollHeight - 120;
const scrollToEnd = () => scrollTo(0, document.documentElement.scrollHeight);

export function Messages({ id, isGroup }: { id: string; isGroup: boolean }) {
  const { fetch, mutate, outbox } = useSession();
  const list = useRef<HTMLDivElement>(null);
  const draft = useDraft(id);
  const [firstNewId, setFirstNewId] = useState<string>();
  const followsEnd = useRef(false);

  /** Goes back from the end to the page that has the first new message. */
  async function fetchOpening() {
    let unseen: number | undefined;
    for (let range: Range = { last: THREAD_PAGE }; ;) {
      const { conversation } = await fetch(MessagePage, { id, ...range });
      if (!conversation) return null;
      const { nodes, pageInfo } = conversation.messages;
      const newHere = nodes.filter((message) => message.isNew);
      unseen = (unseen ?? conversation.unreadCount) - newHere.length;
      if (unseen <= 0 || !pageInfo.hasPreviousPage) {
        setFirstNewId(newHere[0]?.id);
        return conversation.messages;
      }
      range = { last: 100, before: pageInfo.startCursor };
    }
  }

  const { thread, page, error } = useThread(async (range) =>
    range ? (await fetch(MessagePage, { id, ...range })).conversation?.messages : fetchOpening(),
  );
  // An event does not say whether it is for a message, a deletion or a receipt.
  useRefetchOn(
    (changes) => changes.reset || changes.conversations.some((one) => one.id === id),
    () => {
      followsEnd.current = !document.hidden && isAtEnd();
      void thread.reload();
    },
  );
  useFurthestShown(list, (shownId) => {
    outbox.add(page!.nodes.find((message) => message.id === shownId)!.readToken);
    return true;
  });

  const isLoaded = !!page;
  useLayoutEffect(() => {
    const divider = document.getElementById("first-new");
    if (divider?.previousElementSibling) divider.scrollIntoView();
    else if (isLoaded && !divider) scrollToEnd();
  }, [isLoaded]);

  const lastId = page?.nodes.at(-1)?.id;
  useLayoutEffect(() => {
    if (followsEnd.current) scrollToEnd();
    followsEnd.current = false;
  }, [lastId]);

  async function send() {
    await mutate(Send, {
      input: { conversationId: id, body: draft.body, clientKey: draft.clientKey },
    });
    draft.clear();
    followsEnd.current = !page?.nodes.some((message) => message.isNew);
    await thread.loadLater();
  }

  return (
    <>
      {!page && !error && <Loading />}
      <div className="thread messages" ref={list}>
        {page?.pageInfo.hasPreviousPage && (
          <Earlier label="Earlier messages" load={thread.loadEarlier} />
        )}
        {page?.nodes.length === 0 && (
          <p className="notice">You will see the messages that are sent from now on.</p>
        )}
        {page?.nodes.map((message) => (
          <Fragment key={message.id}>
            {message.id === firstNewId && <NewDivider label="New messages" />}
            <Bubble message={message} isGroup={isGroup} />
          </Fragment>
        ))}
        {page?.pageInfo.hasNextPage && (
          <Later key={page.pageInfo.endCursor} label="Later messages" load={thread.loadLater} />
        )}
      </div>
      {!!error && <Failed error={error} retry={thread.reload} />}
      <Form className="card docked short" submit="Send" onSubmit={send}>
        <Editor label="Your message" draft={draft} />
      </Form>
    </>
  );
}
