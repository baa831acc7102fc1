import { plural, t } from "@lingui/core/macro";
import { ArrowDown, ArrowUp, CornerDownRight, MessagesSquare, Plus, Trash2 } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { useSession } from "../api/session";
import { openDialog } from "../ui/Dialog";
import { list } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { paths } from "../ui/paths";
import { Empty, Loaded } from "../ui/states";
import { inWords, lineageOf, reaches, readersOf } from "./audience";
import { DeleteForumDialog } from "./DeleteForumDialog";
import { ForumDialog } from "./ForumDialog";
import { ForumSettings, MoveForum, type Forum, type Settings } from "./forumOperations";

export function ForumAdmin() {
  const query = useQuery({ query: ForumSettings });
  return (
    <Loaded query={query}>
      {(settings) => (
        <>
          <div className="actions">
            <button
              className="button primary"
              onClick={() => openDialog(<ForumDialog {...settings} />)}
            >
              <Plus /> {t`New forum`}
            </button>
          </div>
          {settings.forums.length ? (
            <ul className="card rows">
              {settings.forums.map((forum) => (
                <ForumItem key={forum.id} forum={forum} {...settings} />
              ))}
            </ul>
          ) : (
            <Empty icon={MessagesSquare} title={t`No forums yet`} />
          )}
        </>
      )}
    </Loaded>
  );
}

const namesOf = (people: { name: string }[]) => list(people.map(({ name }) => name));

const siblingsOf = (forum: Forum, forums: Forum[]) =>
  forums.filter((other) => other.parent?.id === forum.parent?.id);

function ForumItem({ forum, forums, groups }: Settings & { forum: Forum }) {
  const { mutate, fetch, refetchAll } = useSession();
  const { id: forumId, title, topicCount } = forum;
  const parentId = forum.parent?.id;
  const siblings = siblingsOf(forum, forums);
  const index = siblings.indexOf(forum);
  const lineage = lineageOf(forums, forumId);
  const readers = readersOf(lineage);
  const moderators = forum.moderators.filter((one) => reaches(one, lineage));
  const shutOut = forum.moderators.filter((one) => !moderators.includes(one));

  const writers = [...readers, forum.writers ?? []];
  const repliers = [...readers, forum.repliers ?? []];
  const facts = [
    plural(topicCount, { one: "# topic", other: "# topics" }),
    t`read by ${inWords(readers)}`,
    t`written by ${inWords(writers)}`,
    !forum.repliersAreWriters && t`replies by ${inWords(repliers)}`,
    moderators.length > 0 && t`moderated by ${namesOf(moderators)}`,
  ];

  // From where it is now. Its old parent would take it out of one that it was just moved into.
  async function moveBy(steps: number) {
    const { forums } = await fetch(ForumSettings, {});
    const now = forums.find(({ id }) => id === forumId) ?? forum;
    const index = Math.max(siblingsOf(now, forums).indexOf(now) + steps, 0);
    await mutate(MoveForum, { input: { forumId, parentId: now.parent?.id, index } });
    refetchAll();
  }
  return (
    <li>
      {parentId && (
        <CornerDownRight
          className="meta"
          style={{ marginInlineStart: `${lineage.length - 2}rem` }}
        />
      )}
      <div className="row-main">
        <h2 className="row-title">
          <Link href={paths.forum({ id: forumId, title })}>{title}</Link>
          {forum.needsApproval && <span className="badge">{t`Needs approval`}</span>}
          {forum.allowsEmbedding && <span className="badge">{t`Allows embedding`}</span>}
        </h2>
        <p className="meta">{facts.filter(Boolean).join(" · ")}</p>
        {shutOut.length > 0 && (
          <p className="meta">
            {t`${namesOf(shutOut)} cannot moderate it, being kept out by a forum above.`}
          </p>
        )}
      </div>
      <button
        className="button"
        aria-label={t`Edit ${title}`}
        onClick={() => openDialog(<ForumDialog {...{ forum, forums, groups }} />)}
      >
        {t`Edit`}
      </button>
      <Menu label={t`More for ${title}`}>
        {index > 0 && (
          <MenuItem icon={ArrowUp} run={() => moveBy(-1)}>
            {t`Move up`}
          </MenuItem>
        )}
        {index < siblings.length - 1 && (
          <MenuItem icon={ArrowDown} run={() => moveBy(1)}>
            {t`Move down`}
          </MenuItem>
        )}
        <MenuItem
          icon={Trash2}
          danger
          run={() => openDialog(<DeleteForumDialog {...{ forumId, title }} />)}
        >
          {t`Delete`}
        </MenuItem>
      </Menu>
    </li>
  );
}
