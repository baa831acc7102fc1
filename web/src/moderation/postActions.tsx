import { t } from "@lingui/core/macro";
import { Check } from "lucide-react";
import { useState } from "react";
import { detailOf, reasonOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Form";
import { DOUBLE_CLICK_MS } from "../ui/Rows";
import { toast } from "../ui/toasts";

const Approve = graphql(`
  mutation Approve($input: PostInput!) {
    approvePost(input: $input) {
      post {
        id
      }
    }
  }
`);
const Delete = graphql(`
  mutation DeletePost($input: PostInput!) {
    deletePost(input: $input) {
      deletedId
    }
  }
`);
const Restore = graphql(`
  mutation Restore($id: ID!) {
    restorePost(input: { postId: $id }) {
      post {
        id
      }
    }
  }
`);

/** A post as it was shown. */
type Seen = { id: string; version: number };

export function usePostActions() {
  const { mutate, refetchAll } = useSession();
  const restore = (id: string) => mutate(Restore, { id }).then(refetchAll);
  return {
    restore,
    /** Replies go only with a "topic". */
    async remove({ id, version }: Seen, what: "post" | "topic", reason?: string) {
      const input = { postId: id, version, reason, keepReplies: what === "post" };
      await mutate(Delete, { input }).finally(refetchAll);
      toast(what === "post" ? t`The post is deleted.` : t`The topic is deleted.`, () =>
        restore(id),
      );
    },
  };
}

/** It approves the text that it first came with. An edit since then takes a second look. */
export function ApproveButton({ post }: { post: Seen }) {
  const { mutate, refetchAll } = useSession();
  const [first] = useState(post.version);
  const [pointedOut, setPointedOut] = useState(first);
  const version = Math.min(pointedOut, post.version);
  async function approve() {
    try {
      await mutate(Approve, { input: { postId: post.id, version } }).finally(refetchAll);
    } catch (error) {
      if (reasonOf(error) === "POST_CHANGED")
        setTimeout(() => setPointedOut(Number(detailOf(error, "version"))), DOUBLE_CLICK_MS);
      throw error;
    }
  }
  return (
    <Action className="button primary" run={approve}>
      <Check /> {version === first ? t`Approve` : t`Approve the new text`}
    </Action>
  );
}

export function TurnDownDialog({ post }: { post: Seen & { opensTopic: boolean } }) {
  const { remove } = usePostActions();
  const what = post.opensTopic ? "topic" : "post";
  return (
    <FormDialog
      title={post.opensTopic ? t`Turn down this topic` : t`Turn down this post`}
      submit={t`Turn down`}
      danger
      onSubmit={({ text }) => remove(post, what, text("reason"))}
    >
      <TextField label={t`Reason`} name="reason" hint={t`Optional. Its author is shown it.`} />
    </FormDialog>
  );
}
