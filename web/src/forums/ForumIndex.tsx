import { MessagesSquare } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { hasTopics, useCounts, useRefetchOn, useViewer } from "../api/hooks";
import { MarkAllRead } from "../reading/MarkAllRead";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { ForumList, ForumRow } from "./ForumList";

const Index = graphql(
  `
    query ForumIndex {
      forums {
        ...ForumRow
        parent {
          id
        }
      }
      viewer {
        id
        readAllToken
      }
    }
  `,
  [ForumRow],
);

function Summary({ newTopics }: { newTopics: number | undefined }) {
  if (newTopics === undefined) return "\u00a0";
  if (newTopics === 0) return "You are up to date. What is posted from now on lights up here.";
  return (
    <Link href="/new">{count(newTopics, "topic has", "topics have")} something new for you</Link>
  );
}

export function ForumIndex() {
  const query = useQuery({ query: Index });
  const [{ data }, refetch] = query;
  useRefetchOn(hasTopics, refetch);
  const newTopics = useCounts()?.newTopicCount;
  const { isAdmin } = useViewer();
  return (
    <Page
      title="Forums"
      subtitle={<Summary newTopics={newTopics} />}
      actions={!!newTopics && data && <MarkAllRead token={data.viewer.readAllToken} />}
    >
      <Loaded query={query}>
        {({ forums }) =>
          forums.length ? (
            <ForumList forums={forums.filter((forum) => !forum.parent)} />
          ) : (
            <Empty icon={MessagesSquare} title="There are no forums to show">
              {isAdmin ? (
                <Link className="button primary" href="/admin/forums">
                  Create the first forum
                </Link>
              ) : (
                <p>
                  Some may be for members only. If this site is yours, run{" "}
                  <code>readmark create-admin NAME</code> and log in to create the first.
                </p>
              )}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
