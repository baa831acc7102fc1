import { plural, t } from "@lingui/core/macro";
import { useState } from "react";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { ForumSelect } from "../forums/ForumSelect";
import { useMorePublic } from "../moderation/useMorePublic";
import { FormDialog } from "../ui/Dialog";
import type { Values } from "../ui/Form";
import { list } from "../ui/format";
import { DeleteForum } from "./forumOperations";

const Contents = graphql(`
  query ForumContents($id: ID!) {
    forum(id: $id) {
      id
      topicCount
      waitingTopicCount
      deletedTopicCount
    }
  }
`);

export function DeleteForumDialog({ forumId, title }: { forumId: string; title: string }) {
  const { mutate, refetchAll } = useSession();
  const [to, setTo] = useState("");
  const { question, requireConsent } = useMorePublic(forumId, to);
  const forum = useQuery({ query: Contents, variables: { id: forumId } })[0].data?.forum;
  const { topicCount = 0, waitingTopicCount, deletedTopicCount } = forum ?? {};
  const contents = [
    topicCount && plural(topicCount, { one: "# topic", other: "# topics" }),
    waitingTopicCount &&
      plural(waitingTopicCount, { one: "# waiting topic", other: "# waiting topics" }),
    deletedTopicCount &&
      plural(deletedTopicCount, { one: "# deleted topic", other: "# deleted topics" }),
  ].flatMap((part) => part || []);
  const topics = list(contents);

  async function remove(values: Values) {
    await requireConsent(values);
    await mutate(DeleteForum, { input: { forumId, moveTopicsTo: to || null } }).finally(refetchAll);
  }
  return (
    <FormDialog title={t`Delete ${title}`} submit={t`Delete`} danger onSubmit={remove}>
      <p>
        {forum && (topics ? t`It holds ${topics}.` : t`It holds no topics.`)}{" "}
        {t`This cannot be undone.`}
      </p>
      {contents.length > 0 && (
        <ForumSelect
          label={t`Move its topics to`}
          name="moveTopicsTo"
          hint={
            !!forum?.deletedTopicCount && t`Deleted topics stay deleted, and can be restored there.`
          }
          offer={({ id }) => id !== forumId}
          onChoose={setTo}
        />
      )}
      {question}
    </FormDialog>
  );
}
