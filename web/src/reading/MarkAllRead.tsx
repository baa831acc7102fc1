import { CheckCheck } from "lucide-react";
import { ViewerCounts } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";

const MarkAll = graphql(
  `
    mutation MarkAllRead($input: MarkAllReadInput!) {
      markAllRead(input: $input) {
        viewer {
          ...ViewerCounts
        }
      }
    }
  `,
  [ViewerCounts],
);

/** `token` comes with the list on screen, so that what was posted since stays new. */
export function MarkAllRead({ token, forumId }: { token: string; forumId?: string }) {
  const { mutate } = useSession();
  return (
    <Action run={() => mutate(MarkAll, { input: { token, forumId } })}>
      <CheckCheck /> Mark all read
    </Action>
  );
}
