import { MessagesSquare } from "lucide-react";
import { Fragment } from "react";
import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { hasTopics, useCounts, useLiveQuery, useViewer } from "../api/hooks";
import { MarkAllRead } from "../reading/MarkAllRead";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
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

type Forum = ResultOf<typeof Index>["forums"][number];

/** A top-level forum that holds only other forums is drawn as a heading over them. */
function Sections({ forums }: { forums: Forum[] }) {
  const sections: { heading?: Forum; rows: Forum[] }[] = [];
  for (const forum of forums.filter(({ parent }) => !parent)) {
    const last = sections.at(-1);
    if (forum.children.length && !forum.topicCount) {
      sections.push({
        heading: forum,
        rows: forums.filter(({ parent }) => parent?.id === forum.id),
      });
    } else if (last && !last.heading) last.rows.push(forum);
    else sections.push({ rows: [forum] });
  }
  return sections.map(({ heading, rows }) => (
    <Fragment key={(heading ?? rows[0])!.id}>
      {heading && (
        <header className="category">
          <h2 className="row-title">
            <Link href={paths.forum(heading.id)}>{heading.title}</Link>
          </h2>
          {heading.isIgnored && <span className="badge">Ignored</span>}
          <p className="meta">{heading.description}</p>
        </header>
      )}
      <ForumList forums={rows} />
    </Fragment>
  ));
}

export function ForumIndex() {
  const query = useLiveQuery({ query: Index }, hasTopics);
  const [{ data }] = query;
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
            <Sections forums={forums} />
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
