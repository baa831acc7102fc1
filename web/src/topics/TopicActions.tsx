import { t } from "@lingui/core/macro";
import type { OpenTopic, Thread } from "@readmark/client";
import { ArrowDownToLine, ArrowUpToLine, Bell, BellOff, CheckCheck, Reply } from "lucide-react";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { RenameItem } from "../moderation/topicDialogs";
import { TopicTools } from "../moderation/topicTools";
import { IgnoreItem } from "../reading/ignoring";
import { Menu, MenuItem } from "../ui/Menu";
import { paths } from "../ui/paths";
import { toast } from "../ui/toasts";

const Watch = graphql(`
  mutation Watch($input: WatchTopicInput!) {
    watchTopic(input: $input) {
      topic {
        id
        isWatched
      }
    }
  }
`);

type Props = { thread: Thread; topic: OpenTopic; onReply: () => void; onSplit: () => void };

export function TopicActions({ thread, topic, onReply, onSplit }: Props) {
  const { mutate } = useSession();
  const { author } = useViewer();

  async function toggleWatch() {
    await mutate(Watch, { input: { topicId: topic.id, watched: !topic.isWatched } });
    await thread.refresh();
    toast(
      topic.isWatched
        ? t`You will no longer be notified of replies here.`
        : t`You will be notified of replies here.`,
    );
  }

  return (
    <>
      {topic.viewerCanReply && (
        <button className="button primary" onClick={onReply}>
          <Reply /> {t`Reply`}
        </button>
      )}
      <Menu label={t`Topic actions`} className="button icon">
        <Link href={paths.end(topic, "first")}>
          <ArrowUpToLine /> {t`First post`}
        </Link>
        <Link href={paths.end(topic, "last")}>
          <ArrowDownToLine /> {t`Latest post`}
        </Link>
        {topic.newPostCount > 0 && (
          <MenuItem icon={CheckCheck} run={() => thread.markRead()}>
            {t`Mark topic read`}
          </MenuItem>
        )}
        {author && (
          <MenuItem icon={topic.isWatched ? BellOff : Bell} run={toggleWatch}>
            {topic.isWatched ? t`Stop watching` : t`Watch`}
          </MenuItem>
        )}
        <IgnoreItem kind="topic" target={topic} name={topic.title} />
        {topic.viewerCanRename && <RenameItem topic={topic} />}
        {topic.viewerCanModerate && <TopicTools topic={topic} onSplit={onSplit} />}
      </Menu>
    </>
  );
}
