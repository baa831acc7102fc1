import { ph, t } from "@lingui/core/macro";
import { useState } from "react";
import { MemberPicker, usePickedMembers } from "../accounts/MemberPicker";
import { useSession } from "../api/session";
import { ForumSelect } from "../forums/ForumSelect";
import { FormDialog } from "../ui/Dialog";
import { Checkbox, Field, TextField, type Values } from "../ui/Form";
import { randomKey } from "../writing/drafts";
import { inWords, letsInMore, lineageOf, readersOf } from "./audience";
import {
  CreateForum,
  ForumSettings,
  MoveForum,
  UpdateForum,
  type Forum,
  type Settings,
} from "./forumOperations";
import { groupName } from "./groupWords";

const ifChanged = <Value,>(shown: Value, wanted: Value) => (wanted === shown ? undefined : wanted);

/** What was ticked and unticked, done to the list as it is now. Undefined if nothing was. */
function reapplied(shown: string[] | null, wanted: string[], now: string[] | null) {
  const added = wanted.filter((item) => !shown?.includes(item));
  const removed = shown?.filter((item) => !wanted.includes(item)) ?? [];
  if (!added.length && !removed.length) return undefined;
  return [...(now ?? []).filter((item) => !removed.includes(item)), ...added];
}

const embedCode = (forumId: string) =>
  `<script src="${location.origin}/embed.js" defer></script>\n<readmark-thread forum="${forumId}"></readmark-thread>`;

const moderatorIdsOf = (forum: Forum) => forum.moderators.map(({ id }) => id);

export function ForumDialog({ forum, forums, groups }: Settings & { forum?: Forum }) {
  const { mutate, fetch, refetchAll } = useSession();
  const pickedMembers = usePickedMembers();
  const [parentId, setParentId] = useState(forum?.parent?.id);
  const [clientKey] = useState(randomKey);
  const [repliersAreWriters, setRepliersAreWriters] = useState(forum?.repliersAreWriters ?? true);
  const [allowsEmbedding, setAllowsEmbedding] = useState(forum?.allowsEmbedding ?? false);
  const above = readersOf(lineageOf(forums, parentId));
  const isOpenedUp =
    forum && letsInMore([...above, forum.readers ?? []], readersOf(lineageOf(forums, forum.id)));

  async function save(values: Values) {
    const { text, all, isOn } = values;
    const wanted = {
      title: text("title"),
      description: text("description"),
      readers: all("readers"),
      writers: all("writers"),
      repliers: repliersAreWriters ? undefined : all("repliers"),
      allowsEmbedding,
      needsApproval: isOn("needsApproval"),
      moderatorIds: await pickedMembers(values),
    };
    if (!forum) {
      await mutate(CreateForum, { input: { parentId, clientKey, ...wanted } });
      return refetchAll();
    }
    // Only what was changed here is sent, since another admin may have changed the rest meanwhile.
    const forumId = forum.id;
    const now = (await fetch(ForumSettings, {})).forums.find(({ id }) => id === forumId) ?? forum;
    const changes = {
      title: ifChanged(forum.title, wanted.title),
      description: ifChanged(forum.description, wanted.description),
      readers: reapplied(forum.readers, wanted.readers, now.readers),
      writers: reapplied(forum.writers, wanted.writers, now.writers),
      repliers:
        wanted.repliers && !forum.repliersAreWriters
          ? reapplied(forum.repliers, wanted.repliers, now.repliers)
          : wanted.repliers,
      repliersAreWriters: ifChanged(forum.repliersAreWriters, repliersAreWriters),
      allowsEmbedding: ifChanged(forum.allowsEmbedding, allowsEmbedding),
      needsApproval: ifChanged(forum.needsApproval, wanted.needsApproval),
      moderatorIds: reapplied(moderatorIdsOf(forum), wanted.moderatorIds, moderatorIdsOf(now)),
    };
    await mutate(UpdateForum, { input: { forumId, ...changes } });
    if (parentId !== forum.parent?.id) await mutate(MoveForum, { input: { forumId, parentId } });
    refetchAll();
  }

  const groupChoice = (legend: string, name: string, chosen: string[]) => (
    <fieldset>
      <legend>{legend}</legend>
      {groups.map((group) => (
        <Checkbox
          key={group.name}
          label={groupName(group.name)}
          name={name}
          value={group.name}
          defaultChecked={chosen.includes(group.name)}
        />
      ))}
    </fieldset>
  );
  return (
    <FormDialog
      title={forum ? t`Edit ${ph({ title: forum.title })}` : t`New forum`}
      submit={t`Save`}
      onSubmit={save}
    >
      <Field label={t`Title`} name="title" required maxLength={200} defaultValue={forum?.title} />
      <TextField label={t`Description`} name="description" defaultValue={forum?.description} />
      <ForumSelect
        label={t`Inside`}
        name="parentId"
        none={t`No other forum`}
        defaultValue={forum?.parent?.id}
        offer={({ lineage }) => lineage.every(({ id }) => id !== forum?.id)}
        onChoose={(id) => setParentId(id || undefined)}
        hint={letsInMore([], above) && t`What is inside can be read only by ${inWords(above)}.`}
      />
      {isOpenedUp && (
        <Checkbox
          label={t`Let more people read it`}
          hint={t`The forum that it is in now keeps some of them out.`}
          name="morePublic"
          required
        />
      )}
      {groupChoice(t`Who may read`, "readers", forum?.readers ?? ["everyone"])}
      {groupChoice(t`Who may write`, "writers", forum?.writers ?? ["members"])}
      <Checkbox
        label={t`Only they may reply`}
        name="repliersAreWriters"
        checked={repliersAreWriters}
        onChange={({ target }) => setRepliersAreWriters(target.checked)}
      />
      {!repliersAreWriters &&
        groupChoice(t`Who may reply`, "repliers", forum?.repliers ?? ["members"])}
      <MemberPicker
        label={t`Moderators, besides staff`}
        initial={forum?.moderators.map(({ name }) => name)}
      />
      <Checkbox
        label={t`Posts wait for a moderator's approval`}
        name="needsApproval"
        defaultChecked={forum?.needsApproval}
      />
      <Checkbox
        label={t`Allow embedding`}
        hint={t`For comments on another site. Whoever may reply can write a page's first comment, which makes a topic here.`}
        name="allowsEmbedding"
        checked={allowsEmbedding}
        onChange={({ target }) => setAllowsEmbedding(target.checked)}
      />
      {allowsEmbedding && forum && (
        <TextField
          label={t`For your pages`}
          hint={t`Their site must be named in READMARK_ALLOWED_ORIGINS.`}
          name="embedCode"
          readOnly
          value={embedCode(forum.id)}
        />
      )}
    </FormDialog>
  );
}
