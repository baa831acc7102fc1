import { t } from "@lingui/core/macro";
import { SmilePlus } from "lucide-react";
import { useQuery } from "urql";
import { useSession } from "../api/session";
import type { Post } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { Action } from "../ui/Action";
import { Menu } from "../ui/Menu";

const Emoji = graphql(`
  query ReactionEmoji {
    reactionEmoji
  }
`);

const React = graphql(`
  mutation React($input: ReactInput!) {
    react(input: $input) {
      __typename
    }
  }
`);

/** They lie on the card's edge, so that one which comes live moves nothing on the page. */
export function Reactions({ post }: { post: Post }) {
  const canReact = Boolean(useViewer().author);
  const { mutate } = useSession();

  /** The topic's stream brings the new counts. */
  function toggle(emoji: string) {
    const reacted = !post.reactions.some((each) => each.emoji === emoji && each.viewerDidReact);
    return mutate(React, { input: { postId: post.id, emoji, reacted } });
  }

  return (
    <div className="reactions" role="group" aria-label={t`Reactions`}>
      {post.reactions.map(({ emoji, count, viewerDidReact }) => (
        <Action
          key={emoji}
          className="reaction"
          aria-pressed={viewerDidReact}
          disabled={!canReact}
          title={canReact ? undefined : t`Log in to react`}
          run={() => toggle(emoji)}
        >
          {emoji} {count}
        </Action>
      ))}
      {canReact && (
        <Menu label={t`React`} trigger={<SmilePlus />} className="reaction">
          <Choices choose={toggle} />
        </Menu>
      )}
    </div>
  );
}

function Choices({ choose }: { choose: (emoji: string) => unknown }) {
  const [{ data }] = useQuery({ query: Emoji, requestPolicy: "cache-first" });
  return data?.reactionEmoji.map((emoji) => (
    <Action key={emoji} className="" run={() => choose(emoji)}>
      {emoji}
    </Action>
  ));
}
