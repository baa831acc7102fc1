import { msg, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { Reply as ReplyIcon } from "lucide-react";
import { useImperativeHandle, useRef, useState, type Ref } from "react";
import { flushSync } from "react-dom";
import { Link } from "wouter";
import { takesAnyone } from "../accounts/registration";
import { PostFields, ViewerIdentity, type Post } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { Form, type Values } from "../ui/Form";
import { paths } from "../ui/paths";
import { useDraft } from "./drafts";
import { Editor, type EditorHandle } from "./Editor";
import { GuestName } from "./GuestName";
import { useFirstTry } from "./useFirstTry";

const CreatePost = graphql(
  `
    mutation CreatePost($input: CreatePostInput!) {
      createPost(input: $input) {
        post {
          ...PostFields
          waitsForLinks
          topic {
            id
            postCount
            waitingPosts {
              ...PostFields
            }
          }
        }
        viewer {
          ...ViewerIdentity
        }
      }
    }
  `,
  [PostFields, ViewerIdentity],
);

export const WAITS_FOR_LINKS = msg`You are new here and your post has many links, so it waits for a moderator's approval.`;

export type SentPost = Post & { waitsForLinks?: boolean };
export type ReplyHandle = { open: (addedText?: string) => void };
type Props = { topicId: string; onPosted: (post: SentPost) => void; ref: Ref<ReplyHandle> };

/** Once open, it stays at the bottom of the window, so that one can read on and quote. */
export function Reply({ topicId, onPosted, ref }: Props) {
  const { mutate } = useSession();
  const draft = useDraft(topicId);
  const updateFirstTry = useFirstTry(draft);
  const editor = useRef<EditorHandle>(null);
  const [isOpen, setOpen] = useState(draft.exists);

  function open(addedText?: string) {
    flushSync(() => {
      setOpen(true);
      if (addedText)
        draft.change({ body: `${draft.body.trimEnd()}\n\n${addedText}`.replace(/^\n+/, "") });
    });
    editor.current?.focus();
  }
  useImperativeHandle(ref, () => ({ open }));

  async function post({ text }: Values) {
    const input = {
      topicId,
      body: draft.body,
      clientKey: draft.clientKey,
      guestName: text("guestName"),
    };
    const posted = await mutate(CreatePost, { input }).then(
      ({ createPost }) => createPost.post,
      updateFirstTry,
    );
    draft.clear();
    setOpen(false);
    onPosted(posted);
  }

  if (!isOpen) {
    return (
      <button className="card reply-prompt" onClick={() => open()}>
        <ReplyIcon /> {draft.exists ? t`Go on with your draft…` : t`Write a reply…`}
      </button>
    );
  }
  return (
    <Form
      className="card docked"
      submit={t`Post reply`}
      onSubmit={post}
      onCancel={() => setOpen(false)}
      aside={draft.exists && t`Draft saved`}
    >
      <Editor label={t`Your reply`} draft={draft} ref={editor} />
      <GuestName />
    </Form>
  );
}

export function WhoMayWrite() {
  const { isMember, mustConfirmEmail, site } = useViewer();
  return (
    <p className="notice">
      {mustConfirmEmail ? (
        <>
          {t`To write here, open the link that was mailed to you.`}{" "}
          <Link href="/settings/account">{t`Check your address, or get another link.`}</Link>
        </>
      ) : isMember ? (
        t`You can read this forum, but not write in it.`
      ) : takesAnyone(site) ? (
        <Trans>
          <Link href={paths.logIn()}>Log in</Link> or{" "}
          <Link href={paths.logIn("register")}>register</Link> to write here.
        </Trans>
      ) : (
        <Trans>
          <Link href={paths.logIn()}>Log in</Link> to write here.
        </Trans>
      )}
    </p>
  );
}
