import { useEffect } from "react";
import { graphql } from "../api/graphql";
import { useSession, type Changes } from "../api/session";

const Waiting = graphql(`
  query WaitingMessages {
    viewer {
      id
      conversations(first: 100) {
        nodes {
          id
          unreadCount
          lastMessage {
            id
            readToken
          }
        }
      }
    }
  }
`);
const MarkDelivered = graphql(`
  mutation MarkDelivered($tokens: [String!]!) {
    markDelivered(input: { tokens: $tokens }) {
      rejectedTokens
    }
  }
`);

/** Reports the messages that reach this device, in any view and in a hidden tab too. */
export function useDeliveries() {
  const { viewer, changes, fetch, mutate } = useSession();
  useEffect(() => {
    if (!viewer.isMember) return;
    async function report(known?: Changes["conversations"]) {
      const conversations = known ?? (await fetch(Waiting, {})).viewer.conversations.nodes;
      const tokens = conversations.flatMap(
        ({ unreadCount, lastMessage }) => (unreadCount && lastMessage?.readToken) || [],
      );
      if (tokens.length) await mutate(MarkDelivered, { tokens });
    }
    // After a failure, the next event looks through the whole inbox.
    let isBehind = false;
    const fallBehind = () => (isBehind = true);
    report().catch(fallBehind);
    return changes.subscribe(() => {
      const { reset, conversations } = changes.get()!;
      report(reset || isBehind ? undefined : conversations).catch(fallBehind);
      isBehind = false;
    });
  }, [viewer, changes, fetch, mutate]);
}
