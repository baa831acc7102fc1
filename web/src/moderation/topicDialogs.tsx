import { t } from "@lingui/core/macro";
import { Pencil } from "lucide-react";
import { useState } from "react";
import { useQuery } from "urql";
import { useLocation } from "wouter";
import { detailOf, reasonOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { ForumSelect } from "../forums/ForumSelect";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Field, type Values } from "../ui/Form";
import { MenuItem } from "../ui/Menu";
import { paths } from "../ui/paths";
import { TopicPicker, TopicPlace } from "./TopicPicker";
import { useMorePublic } from "./useMorePublic";

const Rename = graphql(`
  mutation Rename($input: RenameTopicInput!) {
    renameTopic(input: $input) {
      topic {
        id
        title
      }
    }
  }
`);
const Move = graphql(`
  mutation Move($input: MoveTopicInput!) {
    moveTopic(input: $input) {
      topic {
        id
        forum {
          id
          title
        }
      }
    }
  }
`);
const Merge = graphql(`
  mutation Merge($input: MergeTopicsInput!) {
    mergeTopics(input: $input) {
      topic {
        id
      }
    }
  }
`);

type Props = { topic: { id: string; title: string; forum: { id: string } } };

export const RenameItem = ({ topic }: Props) => (
  <MenuItem icon={Pencil} run={() => openDialog(<RenameDialog topic={topic} />)}>
    {t`Rename`}
  </MenuItem>
);

function RenameDialog({ topic }: Props) {
  const { mutate } = useSession();
  const [previousTitle, setPreviousTitle] = useState(topic.title);
  async function rename({ text }: Values) {
    try {
      await mutate(Rename, { input: { topicId: topic.id, title: text("title"), previousTitle } });
    } catch (error) {
      // The error shows the other title, so the next try may replace it.
      if (reasonOf(error) === "TITLE_CHANGED") setPreviousTitle(String(detailOf(error, "title")));
      throw error;
    }
  }
  return (
    <FormDialog title={t`Rename this topic`} submit={t`Rename`} onSubmit={rename}>
      <Field label={t`Title`} name="title" required maxLength={200} defaultValue={topic.title} />
    </FormDialog>
  );
}

/** The forum that a topic is in: as last heard, and `now` as the server says. */
function useForumOf(id: string | undefined) {
  const { fetch } = useSession();
  const [{ data }] = useQuery({ query: TopicPlace, variables: { id: id ?? "" }, pause: !id });
  return {
    id: id && data?.topic?.forum.id,
    now: async () => id && (await fetch(TopicPlace, { id })).topic?.forum.id,
  };
}

export function MoveDialog({ topic }: Props) {
  const { mutate } = useSession();
  const [to, setTo] = useState("");
  const source = useForumOf(topic.id);
  const from = source.id ?? topic.forum.id;
  const { question, requireConsent } = useMorePublic(from, to);
  async function move(values: Values) {
    await requireConsent(values, { from: (await source.now()) ?? from, to });
    await mutate(Move, { input: { topicId: topic.id, forumId: to } });
  }
  return (
    <FormDialog title={t`Move this topic`} submit={t`Move`} onSubmit={move}>
      <ForumSelect
        label={t({ message: "To", context: "which forum" })}
        name="forumId"
        offer={(forum) => forum.viewerCanModerate && forum.id !== from}
        onChoose={setTo}
      />
      {question}
    </FormDialog>
  );
}

export function MergeDialog({ topic }: Props) {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  const [intoTopicId, setInto] = useState<string>();
  const [source, target] = [useForumOf(topic.id), useForumOf(intoTopicId)];
  const from = source.id ?? topic.forum.id;
  const { question, requireConsent } = useMorePublic(from, target.id);
  async function merge(values: Values) {
    if (!intoTopicId) throw new Error(t`Choose one of the topics that are found.`);
    await requireConsent(values, { from: (await source.now()) ?? from, to: await target.now() });
    const { mergeTopics } = await mutate(Merge, { input: { topicId: topic.id, intoTopicId } });
    navigate(paths.topic(mergeTopics.topic), { replace: true });
  }
  return (
    <FormDialog title={t`Merge this topic into another`} submit={t`Merge`} onSubmit={merge}>
      <p>{t`The other topic takes these posts, and keeps its title and its forum.`}</p>
      <TopicPicker
        label={t`Find the other topic`}
        except={topic.id}
        chosen={intoTopicId}
        onChoose={setInto}
      />
      {question}
    </FormDialog>
  );
}
