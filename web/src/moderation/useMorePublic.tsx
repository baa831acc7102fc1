import { t } from "@lingui/core/macro";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Checkbox, type Values } from "../ui/Form";

const Readers = graphql(`
  query Readers($from: ID!, $to: ID!) {
    forum(id: $to) {
      id
      title
      hasReadersBeyond(forumId: $from)
    }
  }
`);

/** For a form that takes posts from one forum to another, which more people may be able to read. */
export function useMorePublic(from: string, to: string | undefined) {
  const { fetch } = useSession();
  const [{ data }] = useQuery({ query: Readers, variables: { from, to: to ?? "" }, pause: !to });
  const forum = data?.forum?.id === to ? data?.forum : undefined;
  return {
    question: forum?.hasReadersBeyond && (
      <Checkbox
        key={to}
        label={t`Show these posts to more people`}
        hint={t`Some who may read “${forum.title}” cannot see them now.`}
        name="morePublic"
        required
      />
    ),
    /** Asks the server again, since a forum may have been opened or a topic moved meanwhile. */
    async requireConsent({ isOn }: Values, now = { from, to }) {
      if (!now.to) return;
      const { forum } = await fetch(Readers, { from: now.from, to: now.to });
      if (forum?.hasReadersBeyond && !(isOn("morePublic") && now.to === to))
        throw new Error(t`More people would see these posts. Tick the box if that is meant.`);
    },
  };
}
