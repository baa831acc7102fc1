import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useEffect, useState } from "react";
import { useQuery } from "urql";
import { messageOf } from "../api/errors";
import { graphql, type ResultOf } from "../api/graphql";
import { Checkbox, Field } from "../ui/Form";
import { withApiId } from "../ui/paths";
import { Time } from "../ui/Time";

const Candidate = graphql(`
  fragment Candidate on Topic {
    id
    title
    postCount
    createdAt
    viewerCanModerate
    forum {
      id
      title
    }
  }
`);
const Found = graphql(
  `
    query FoundTopics($words: String!) {
      search(query: $words, first: 50) {
        nodes {
          id
          topic {
            ...Candidate
          }
        }
      }
    }
  `,
  [Candidate],
);
export const TopicPlace = graphql(
  `
    query TopicPlace($id: ID!) {
      topic(id: $id) {
        ...Candidate
      }
    }
  `,
  [Candidate],
);

const TYPING_MS = 300;
const MOST_SHOWN = 6;

type Topic = ResultOf<typeof Candidate>;
type Props = { label: string; except: string; chosen?: string; onChoose: (id?: string) => void };

/** One of the topics that the viewer moderates, found by its words or by its address. */
export function TopicPicker({ label, except, chosen, onChoose }: Props) {
  const [typed, setTyped] = useState("");
  const [words, setWords] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setWords(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const path = /\/topics\/[\w-]+/.exec(words)?.[0];
  const id = path && withApiId(path).split("/")[2];
  const [searched] = useQuery({ query: Found, variables: { words }, pause: !words || !!id });
  const [named] = useQuery({ query: TopicPlace, variables: { id: id ?? "" }, pause: !id });
  const { fetching, error } = id ? named : searched;
  const found = id ? [named.data?.topic] : searched.data?.search.nodes.map(({ topic }) => topic);
  const topics = new Map<string, Topic>();
  for (const topic of found ?? [])
    if (topic?.viewerCanModerate && topic.id !== except) topics.set(topic.id, topic);

  return (
    <>
      <Field
        label={label}
        name="words"
        type="search"
        required
        maxLength={200}
        autoComplete="off"
        hint={t`Whole words from its title or its posts, or its address.`}
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          onChoose(undefined);
        }}
      />
      {words && words === typed.trim() && !fetching && (
        <div className="form" role="radiogroup" aria-label={t`Topics found`}>
          {[...topics.values()].slice(0, MOST_SHOWN).map((topic) => (
            <Checkbox
              key={topic.id}
              type="radio"
              name="topic"
              label={topic.title}
              hint={
                <>
                  <bdi>{topic.forum.title}</bdi> ·{" "}
                  {plural(topic.postCount, { one: "# post", other: "# posts" })} ·{" "}
                  <Trans>
                    started <Time value={topic.createdAt} />
                  </Trans>
                </>
              }
              checked={topic.id === chosen}
              onChange={() => onChoose(topic.id)}
            />
          ))}
          {!topics.size && (
            <p className="meta" role="status">
              {error ? messageOf(error) : t`No other topic that you moderate matches.`}
            </p>
          )}
        </div>
      )}
    </>
  );
}
