import { t } from "@lingui/core/macro";
import { EyeOff } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { Action } from "../ui/Action";
import { nameOf } from "../ui/names";
import { paths } from "../ui/paths";
import { Rows } from "../ui/Rows";
import { Empty, Loaded } from "../ui/states";
import { useToggleIgnore } from "./ignoring";

const Ignored = graphql(`
  query Ignored {
    viewer {
      id
      ignored {
        __typename
        id
        ... on Author {
          name
        }
        ... on Topic {
          title
        }
        ... on Forum {
          title
        }
      }
    }
  }
`);

function describe(node: ResultOf<typeof Ignored>["viewer"]["ignored"][number]) {
  const { id } = node;
  if (node.__typename === "Author")
    return { id, kind: t`Person`, name: nameOf(node), href: paths.person(id) };
  if (node.__typename === "Topic")
    return { id, kind: t`Topic`, name: node.title, href: paths.topic(node) };
  if (node.__typename === "Forum")
    return { id, kind: t`Forum`, name: node.title, href: paths.forum(node) };
  return [];
}

export function IgnoredList() {
  const query = useQuery({ query: Ignored });
  const toggle = useToggleIgnore();
  return (
    <Loaded query={query}>
      {({ viewer }) => (
        <Rows items={viewer.ignored.flatMap(describe)} empty={<NothingIgnored />}>
          {({ id, kind, name, href }) => (
            <li key={id}>
              <div className="row-main">
                <h2 className="row-title">
                  <Link href={href}>{name}</Link>
                </h2>
                <p className="meta">{kind}</p>
              </div>
              <Action run={() => toggle({ id, isIgnored: true }, name)}>{t`Stop ignoring`}</Action>
            </li>
          )}
        </Rows>
      )}
    </Loaded>
  );
}

const NothingIgnored = () => (
  <Empty icon={EyeOff} title={t`You ignore nothing`}>
    <p>{t`Ignore a person, a topic or a forum from its menu, and nothing from there counts as new.`}</p>
  </Empty>
);
