import { t } from "@lingui/core/macro";
import { Bell, BellOff } from "lucide-react";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { MenuItem } from "../ui/Menu";
import { toast } from "../ui/toasts";

const IsWatched = graphql(`
  query IsForumWatched($id: ID!) {
    node(id: $id) {
      __typename
      id
      ... on Forum {
        isWatched
      }
    }
  }
`);
const Watch = graphql(`
  mutation WatchForum($input: WatchForumInput!) {
    watchForum(input: $input) {
      forum {
        id
        isWatched
      }
    }
  }
`);

/** It asks when its menu opens, so the forum's page costs no more. */
export function WatchItem({ forumId }: { forumId: string }) {
  const { mutate } = useSession();
  const [{ data }] = useQuery({ query: IsWatched, variables: { id: forumId } });
  const isWatched = data?.node?.__typename === "Forum" && data.node.isWatched;
  async function toggle() {
    await mutate(Watch, { input: { forumId, watched: !isWatched } });
    toast(
      isWatched
        ? t`You will no longer be notified of new topics here.`
        : t`You will be notified of new topics here.`,
    );
  }
  return (
    <MenuItem icon={isWatched ? BellOff : Bell} run={toggle}>
      {isWatched ? t`Stop watching` : t`Watch for new topics`}
    </MenuItem>
  );
}
