import { t } from "@lingui/core/macro";
import { detailOf, reasonOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { toast } from "../ui/toasts";
import type { Draft } from "../writing/drafts";

const Stored = graphql(`
  query StoredMessage($id: ID!) {
    node(id: $id) {
      __typename
      id
      ... on Message {
        body
      }
    }
  }
`);
export const DeleteMessage = graphql(`
  mutation DeleteMessage($id: ID!) {
    deleteMessage(input: { messageId: $id }) {
      deletedId
    }
  }
`);

/** Most of the earlier text is still there, at the start and the end of the later one. */
function isRevision(earlier: string, later: string) {
  let kept = 0;
  while (kept < earlier.length && earlier[kept] === later[kept]) kept++;
  for (let back = -1; kept < earlier.length && earlier.at(back) === later.at(back); back--) kept++;
  return kept > earlier.length / 2;
}

/**
 * Sends a draft once. An earlier try may have arrived though its answer did not, and the draft may
 * have changed since. Messages cannot be edited, so a revision takes that one's place.
 */
export function useSendOnce() {
  const { fetch, mutate } = useSession();

  async function dropIfRevised(id: string, body: string) {
    const { node } = await fetch(Stored, { id });
    if (node?.__typename === "Message" && isRevision(node.body, body))
      await mutate(DeleteMessage, { id });
  }

  return async <Sent extends { isDeleted: boolean }>(
    { body, clientKey }: Draft,
    conversationId: string | undefined,
    send: (text: { body: string; clientKey: string }) => Promise<Sent>,
  ) => {
    // Each try goes through the same keys, so the later ones are safe to repeat too.
    for (let version = 0; ; version++) {
      try {
        const message = await send({ body, clientKey: clientKey + (version ? `.${version}` : "") });
        if (!message.isDeleted) return message;
      } catch (error) {
        if (reasonOf(error) !== "CLIENT_KEY_REUSED") throw error;
        if (detailOf(error, "conversationId") === conversationId)
          await dropIfRevised(String(detailOf(error, "messageId")), body);
        else toast(t`An earlier try reached those whom you had chosen then. It is in Messages.`);
      }
    }
  };
}
