import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { KeyRound, Pencil, Plus, Power, Trash2, Webhook as WebhookIcon } from "lucide-react";
import { Link } from "wouter";
import { useSession } from "../api/session";
import { isolated } from "../language/direction";
import { Dialog, FormDialog, openDialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { Rows } from "../ui/Rows";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { wordFailure } from "./serverWords";
import { showSecret, WebhookDialog } from "./WebhookDialog";
import { Delete, EVENTS, Renew, Update, useWebhooks, type Webhook } from "./webhookOperations";

export function Webhooks() {
  const empty = (
    <Empty icon={WebhookIcon} title={t`No webhooks`}>
      <p>{t`A webhook tells another program of new posts, members, reports and notifications.`}</p>
    </Empty>
  );
  return (
    <Loaded query={useWebhooks()}>
      {({ webhooks }) => (
        <>
          <div className="actions">
            <button className="button primary" onClick={() => openDialog(<WebhookDialog />)}>
              <Plus /> {t`New webhook`}
            </button>
          </div>
          <Rows items={webhooks} empty={empty}>
            {(hook) => <WebhookRow key={hook.id} hook={hook} />}
          </Rows>
        </>
      )}
    </Loaded>
  );
}

/** Shown above every page of Administration. */
export function SwitchedOffNotice() {
  const [{ data }] = useWebhooks();
  return (
    data?.webhooks.some(({ offReason }) => offReason) && (
      <p className="notice error">
        {t`A webhook was switched off because its receiver failed.`}{" "}
        <Link href="/admin/webhooks">{t`See which`}</Link>
      </p>
    )
  );
}

export function WebhookRow({ hook }: { hook: Webhook }) {
  const { mutate, refetchQueries } = useSession();
  const { id, url, events, forums, isOn, failingSince } = hook;
  const offReason = hook.offReason && wordFailure(hook.offReason);
  const toggle = () => mutate(Update, { input: { id, isOn: !isOn } }).then(refetchQueries);
  const renew = () =>
    openDialog(
      <Dialog title={t`Replace the secret`}>
        <Form
          submit={t`Replace`}
          danger
          onSubmit={async () => showSecret((await mutate(Renew, { id })).renewWebhookSecret.secret)}
        >
          <p>{t`Your receiver will refuse calls until it has the new one. They are tried for a day.`}</p>
        </Form>
      </Dialog>,
    );
  const remove = () =>
    openDialog(
      <FormDialog
        title={t`Delete webhook`}
        submit={t`Delete`}
        danger
        onSubmit={() => mutate(Delete, { id }).then(refetchQueries)}
      >
        <p>{t`What waits to be sent to it is dropped. This cannot be undone.`}</p>
      </FormDialog>,
    );
  return (
    <li>
      <div className="row-main">
        <h2 className="row-title">
          <Link href={`/admin/webhooks/${id}`}>{url}</Link>
          {"\u2002"}
          {!isOn && <span className="badge">{t`Off`}</span>}
        </h2>
        <p className="meta">
          {events.map((event) => t(EVENTS[event])).join(", ")}
          {forums.length > 0 &&
            " · " + t`also from ${forums.map(({ title }) => isolated(title)).join(", ")}`}
        </p>
        {offReason && <p>{t`Switched off. ${offReason}`}</p>}
        {isOn && failingSince && (
          <p>
            <Trans>
              It began to fail <Time value={failingSince} />
            </Trans>
          </p>
        )}
      </div>
      <Menu label={t`Actions for ${url}`}>
        <MenuItem icon={Pencil} run={() => openDialog(<WebhookDialog hook={hook} />)}>
          {t`Edit`}
        </MenuItem>
        <MenuItem icon={Power} run={toggle}>
          {isOn ? t`Switch off` : t`Switch on`}
        </MenuItem>
        <MenuItem icon={KeyRound} run={renew}>
          {t`Replace the secret`}
        </MenuItem>
        <MenuItem icon={Trash2} danger run={remove}>
          {t`Delete`}
        </MenuItem>
      </Menu>
    </li>
  );
}
