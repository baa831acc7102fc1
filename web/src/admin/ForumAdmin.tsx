import { ArrowDown, ArrowUp, CornerDownRight, MessagesSquare, Plus, Trash2 } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { MemberPicker, usePickedMembers } from "../accounts/MemberPicker";
import { graphql, type ResultOf } from "../api/graphql";
import { useSession } from "../api/session";
import { ForumSelect } from "../forums/ForumSelect";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, TextField, type Values } from "../ui/Form";
import { count, list } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { paths } from "../ui/paths";
import { Empty, Loaded } from "../ui/states";

const Forums = graphql(`
  query ForumSettings {
    forums {
      id
      title
      description
      topicCount
      needsApproval
      readers
      writers
      parent {
        id
      }
      moderators {
        id
        name
      }
    }
    groups {
      name
    }
  }
`);
const Create = graphql(`
  mutation CreateForum($input: CreateForumInput!) {
    createForum(input: $input) {
      forum {
        id
      }
    }
  }
`);
const Update = graphql(`
  mutation UpdateForum($input: UpdateForumInput!) {
    updateForum(input: $input) {
      forum {
        id
      }
    }
  }
`);
const Move = graphql(`
  mutation MoveForum($input: MoveForumInput!) {
    moveForum(input: $input) {
      forum {
        id
      }
    }
  }
`);
const Delete = graphql(`
  mutation DeleteForum($input: DeleteForumInput!) {
    deleteForum(input: $input) {
      deletedId
    }
  }
`);

type Settings = ResultOf<typeof Forums>;
type Forum = Settings["forums"][number];

export function ForumAdmin() {
  const query = useQuery({ query: Forums });
  return (
    <Loaded query={query}>
      {(settings) => (
        <>
          <div className="actions">
            <button
              className="button primary"
              onClick={() => openDialog(<ForumDialog groups={settings.groups} />)}
            >
              <Plus /> New forum
            </button>
          </div>
          {settings.forums.length ? (
            <ul className="card rows">
              {settings.forums.map((forum) => (
                <ForumItem key={forum.id} forum={forum} {...settings} />
              ))}
            </ul>
          ) : (
            <Empty icon={MessagesSquare} title="No forums yet" />
          )}
        </>
      )}
    </Loaded>
  );
}

function ForumItem({ forum, forums, groups }: Settings & { forum: Forum }) {
  const { mutate, refetchAll } = useSession();
  const { id: forumId, title, topicCount } = forum;
  const parentId = forum.parent?.id;
  const siblings = forums.filter((other) => other.parent?.id === parentId);
  const index = siblings.indexOf(forum);
  const depthOf = ({ parent }: Forum): number =>
    parent ? 1 + depthOf(forums.find(({ id }) => id === parent.id)!) : 0;
  const moveTo = (index: number) =>
    mutate(Move, { input: { forumId, parentId, index } }).then(refetchAll);
  const remove = ({ text }: Values) =>
    mutate(Delete, { input: { forumId, moveTopicsTo: text("moveTopicsTo") || null } }).then(
      refetchAll,
    );
  const deleteDialog = (
    <FormDialog title={`Delete ${title}`} submit="Delete" danger onSubmit={remove}>
      <p>This cannot be undone.</p>
      <ForumSelect
        label="Move its topics to"
        name="moveTopicsTo"
        none={topicCount ? undefined : "It has none"}
        offer={({ id }) => id !== forumId}
      />
    </FormDialog>
  );
  return (
    <li>
      {parentId && (
        <CornerDownRight
          className="meta"
          style={{ marginInlineStart: `${depthOf(forum) - 1}rem` }}
        />
      )}
      <div className="row-main">
        <h2 className="row-title">
          <Link href={paths.forum(forumId)}>{title}</Link>
          {forum.needsApproval && <span className="badge">Needs approval</span>}
        </h2>
        <p className="meta">
          {count(topicCount, "topic")} · read by {list(forum.readers ?? []) || "admins"} · written
          by {list(forum.writers ?? []) || "admins"}
          {forum.moderators.length > 0 &&
            ` · moderated by ${list(forum.moderators.map(({ name }) => name))}`}
        </p>
      </div>
      <button
        className="button"
        aria-label={`Edit ${title}`}
        onClick={() => openDialog(<ForumDialog forum={forum} groups={groups} />)}
      >
        Edit
      </button>
      <Menu label={`More for ${title}`}>
        {index > 0 && (
          <MenuItem icon={ArrowUp} run={() => moveTo(index - 1)}>
            Move up
          </MenuItem>
        )}
        {index < siblings.length - 1 && (
          <MenuItem icon={ArrowDown} run={() => moveTo(index + 1)}>
            Move down
          </MenuItem>
        )}
        <MenuItem icon={Trash2} danger run={() => openDialog(deleteDialog)}>
          Delete
        </MenuItem>
      </Menu>
    </li>
  );
}

function ForumDialog({ forum, groups }: { forum?: Forum; groups: Settings["groups"] }) {
  const { mutate, refetchAll } = useSession();
  const pickedMembers = usePickedMembers();

  async function save(values: Values) {
    const { text, all, isOn } = values;
    const parentId = text("parentId") || undefined;
    const settings = {
      title: text("title"),
      description: text("description"),
      readers: all("readers"),
      writers: all("writers"),
      needsApproval: isOn("needsApproval"),
      moderatorIds: await pickedMembers(values),
    };
    if (forum) {
      await mutate(Update, { input: { forumId: forum.id, ...settings } });
      if (parentId !== forum.parent?.id)
        await mutate(Move, { input: { forumId: forum.id, parentId } });
    } else {
      await mutate(Create, { input: { parentId, ...settings } });
    }
    refetchAll();
  }

  const groupChoice = (legend: string, name: string, chosen: string[]) => (
    <fieldset>
      <legend>{legend}</legend>
      {groups.map((group) => (
        <Checkbox
          key={group.name}
          label={group.name}
          name={name}
          value={group.name}
          defaultChecked={chosen.includes(group.name)}
        />
      ))}
    </fieldset>
  );
  return (
    <FormDialog title={forum ? `Edit ${forum.title}` : "New forum"} submit="Save" onSubmit={save}>
      <Field label="Title" name="title" required maxLength={200} defaultValue={forum?.title} />
      <TextField label="Description" name="description" defaultValue={forum?.description} />
      <ForumSelect
        label="Inside"
        name="parentId"
        none="No other forum"
        defaultValue={forum?.parent?.id}
        offer={({ lineage }) => lineage.every(({ id }) => id !== forum?.id)}
      />
      {groupChoice("Who may read", "readers", forum?.readers ?? ["everyone"])}
      {groupChoice("Who may write", "writers", forum?.writers ?? ["members"])}
      <MemberPicker
        label="Moderators, besides staff"
        initial={forum?.moderators.map(({ name }) => name)}
      />
      <Checkbox
        label="Posts wait for a moderator's approval"
        name="needsApproval"
        defaultChecked={forum?.needsApproval}
      />
    </FormDialog>
  );
}
