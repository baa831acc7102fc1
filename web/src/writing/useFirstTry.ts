import { t } from "@lingui/core/macro";
import { codeOf, detailOf, messageOf, reasonOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { toast } from "../ui/toasts";
import type { DraftHandle } from "./drafts";
import { Edit } from "./EditPost";

const Retitle = graphql(`
  mutation Retitle($input: RenameTopicInput!) {
    renameTopic(input: $input) {
      topic {
        id
        title
      }
    }
  }
`);

const FINAL = ["CONFLICT", "FORBIDDEN", "NOT_FOUND"];

/**
 * Takes the error from sending a draft. If an earlier try was stored although its answer was lost,
 * it brings that post up to date and returns it.
 */
export function useFirstTry(draft: DraftHandle) {
  const { mutate, refetchAll } = useSession();
  return async (error: unknown) => {
    if (reasonOf(error) !== "CLIENT_KEY_REUSED") throw error;
    try {
      // With no version, the server refuses it if someone else has edited the post.
      const input = { postId: String(detailOf(error, "postId")), body: draft.body };
      const { post } = (await mutate(Edit, { input })).editPost;
      const [title, { id: topicId, title: previousTitle }] = [draft.title.trim(), post.topic];
      if (title && title !== previousTitle)
        await mutate(Retitle, { input: { topicId, title, previousTitle } });
      refetchAll();
      toast(t`Your first try had been posted after all. It now has this text.`);
      return post;
    } catch (refusal) {
      if (!FINAL.includes(String(codeOf(refusal)))) throw refusal;
      draft.renewKey();
      const why = messageOf(refusal);
      throw new Error(
        t`Your first try had been posted after all, and cannot be changed. ${why} If you send this again, it is posted separately.`,
      );
    }
  };
}
