import { plural, t } from "@lingui/core/macro";
import type { Forum } from "@readmark/client";
import { Fragment } from "react";
import { Link } from "wouter";
import { useCounts, useViewer } from "../api/hooks";
import { readmark } from "../api/readmark";
import { useStore } from "../api/store";
import { MarkAllRead } from "../reading/MarkAllRead";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { Followed } from "../ui/states";
import { ForumList } from "./ForumList";
import { NoForums } from "./NoForums";
import { childrenOf } from "./tree";

function Summary({ newTopics }: { newTopics: number | undefined }) {
  if (newTopics === undefined) return "\u00a0";
  if (newTopics === 0) return t`You are up to date. What is posted from now on lights up here.`;
  return (
    <Link href="/new">
      {plural(newTopics, {
        one: "# topic has something new for you",
        other: "# topics have something new for you",
      })}
    </Link>
  );
}

/** A top-level forum that holds only other forums is drawn as a heading over them. */
function Sections({ forums }: { forums: Forum[] }) {
  const sections: { heading?: Forum; rows: Forum[] }[] = [];
  for (const forum of childrenOf(forums)) {
    const last = sections.at(-1);
    const rows = childrenOf(forums, forum.id);
    if (rows.length && !forum.topicCount) sections.push({ heading: forum, rows });
    else if (last && !last.heading) last.rows.push(forum);
    else sections.push({ rows: [forum] });
  }
  return sections.map(({ heading, rows }) => (
    <Fragment key={(heading ?? rows[0])!.id}>
      {heading && (
        <header className="category">
          <h2 className="row-title">
            <Link href={paths.forum(heading)}>{heading.title}</Link>
          </h2>
          {heading.isIgnored && <span className="badge">{t`Ignored`}</span>}
          <p className="meta">{heading.description}</p>
        </header>
      )}
      <ForumList forums={rows} />
    </Fragment>
  ));
}

export function ForumIndex() {
  const tree = readmark.forums();
  const { data } = useStore(tree);
  const newTopics = useCounts()?.newTopicCount;
  const { description } = useViewer().site;
  return (
    <Page
      title={t`Forums`}
      subtitle={
        <p className="summary">
          <Summary newTopics={newTopics} />
        </p>
      }
      actions={!!newTopics && data && <MarkAllRead token={data.readAllToken} />}
    >
      {description && <p dir="auto">{description}</p>}
      <Followed store={tree}>
        {({ forums }) => (forums.length ? <Sections forums={forums} /> : <NoForums />)}
      </Followed>
    </Page>
  );
}
