import { t } from "@lingui/core/macro";
import { useSession } from "../api/session";
import { useForums } from "../forums/tree";
import { Dialog, FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, Form, type Values } from "../ui/Form";
import { Create, EVENTS, Update, type Webhook } from "./webhookOperations";

const differs = (one: string[], other: string[]) =>
  one.toSorted().join() !== other.toSorted().join();

/** It replaces the open dialog. */
export const showSecret = (secret: string) =>
  openDialog(
    <Dialog key={secret} title={t`The webhook's secret`}>
      <div className="form">
        <Field
          label={t`Secret`}
          name="secret"
          hint={t`Give it to your receiver now. It is shown only this once.`}
          readOnly
          value={secret}
          onFocus={({ target }) => target.select()}
        />
      </div>
    </Dialog>,
  );

export function WebhookDialog({ hook }: { hook?: Webhook }) {
  const { mutate, refetchQueries } = useSession();
  const forums = useForums();
  const named = hook?.forums.map(({ id }) => id) ?? [];

  async function save({ text, all }: Values) {
    const [url, forumIds] = [text("url"), all("forumIds")];
    const events = all("events") as Webhook["events"];
    if (hook) {
      // Only what was changed here, so that another admin's change stays.
      const input = {
        id: hook.id,
        ...(url !== hook.url && { url }),
        ...(differs(events, hook.events) && { events }),
        ...(forums.length && differs(forumIds, named) && { forumIds }),
      };
      await mutate(Update, { input });
    } else {
      showSecret((await mutate(Create, { input: { url, events, forumIds } })).createWebhook.secret);
    }
    refetchQueries();
  }

  const fields = (
    <>
      <Field label={t`Address`} name="url" type="url" required defaultValue={hook?.url} />
      <fieldset>
        <legend>{t`Events`}</legend>
        {Object.entries(EVENTS).map(([event, label]) => (
          <Checkbox
            key={event}
            label={t(label)}
            name="events"
            value={event}
            defaultChecked={(hook?.events ?? ["POST_PUBLISHED"]).some((each) => each === event)}
          />
        ))}
      </fieldset>
      <fieldset>
        <legend>{t`Send posts from these forums even if guests cannot read them`}</legend>
        {forums.map(({ id, fullTitle }) => (
          <Checkbox
            key={id}
            label={fullTitle}
            name="forumIds"
            value={id}
            defaultChecked={named.includes(id)}
          />
        ))}
      </fieldset>
    </>
  );
  return hook ? (
    <FormDialog title={t`Edit webhook`} submit={t`Save`} onSubmit={save}>
      {fields}
    </FormDialog>
  ) : (
    <Dialog title={t`New webhook`}>
      <Form submit={t`Create`} onSubmit={save}>
        {fields}
      </Form>
    </Dialog>
  );
}
