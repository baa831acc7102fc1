import { plural, t } from "@lingui/core/macro";
import type { OpenTopic } from "@readmark/client";
import { FolderInput, Lock, LockOpen, Merge, Pin, PinOff, Split } from "lucide-react";
import { useLocation } from "wouter";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { openDialog } from "../ui/Dialog";
import { Field, Form, type Values } from "../ui/Form";
import { MenuItem } from "../ui/Menu";
import { paths } from "../ui/paths";
import { MergeDialog, MoveDialog } from "./topicDialogs";

const PinTopic = graphql(`
  mutation Pin($input: PinTopicInput!) {
    pinTopic(input: $input) {
      topic {
        id
        isPinned
      }
    }
  }
`);
const LockTopic = graphql(`
  mutation Lock($input: LockTopicInput!) {
    lockTopic(input: $input) {
      topic {
        id
        isLocked
      }
    }
  }
`);
const SplitTopic = graphql(`
  mutation Split($input: SplitTopicInput!) {
    splitTopic(input: $input) {
      topic {
        id
      }
    }
  }
`);

/** Items for a topic's menu. */
export function TopicTools({ topic, onSplit }: { topic: OpenTopic; onSplit: () => void }) {
  const { mutate } = useSession();
  const { id: topicId, isPinned, isLocked } = topic;

  return (
    <>
      <hr />
      <MenuItem
        icon={isPinned ? PinOff : Pin}
        run={() => mutate(PinTopic, { input: { topicId, pinned: !isPinned } })}
      >
        {isPinned ? t`Unpin` : t`Pin`}
      </MenuItem>
      <MenuItem
        icon={isLocked ? LockOpen : Lock}
        run={() => mutate(LockTopic, { input: { topicId, locked: !isLocked } })}
      >
        {isLocked ? t`Unlock` : t`Lock`}
      </MenuItem>
      <MenuItem icon={FolderInput} run={() => openDialog(<MoveDialog topic={topic} />)}>
        {t`Move`}
      </MenuItem>
      <MenuItem icon={Split} run={onSplit}>
        {t`Split`}
      </MenuItem>
      <MenuItem icon={Merge} run={() => openDialog(<MergeDialog topic={topic} />)}>
        {t`Merge`}
      </MenuItem>
    </>
  );
}

export function SplitBar({ postIds, onCancel }: { postIds: string[]; onCancel: () => void }) {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  async function split({ text }: Values) {
    const { splitTopic } = await mutate(SplitTopic, { input: { postIds, title: text("title") } });
    navigate(paths.topic(splitTopic.topic));
  }
  return (
    <Form
      className="card docked"
      submit={plural(postIds.length, { one: "Split off # post", other: "Split off # posts" })}
      onSubmit={split}
      onCancel={onCancel}
    >
      <Field
        label={t`Title of the new topic`}
        name="title"
        required
        maxLength={200}
        hint={t`Tick the posts that move to it.`}
      />
    </Form>
  );
}
