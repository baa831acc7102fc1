import type { MessageDescriptor } from "@lingui/core";
import { msg, plural, t } from "@lingui/core/macro";
import { Send } from "lucide-react";
import { Redirect, useParams } from "wouter";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { wordFailure } from "./serverWords";
import { EVENTS, Retry, Test, useWebhooks } from "./webhookOperations";
import { WebhookRow } from "./Webhooks";

const NAMES: Record<string, MessageDescriptor> = { ...EVENTS, TEST: msg`Test` };
const OUTCOMES = {
  WAITING: msg`Waiting`,
  DELIVERED: msg`Delivered`,
  FAILED: msg`Failed`,
  WITHHELD: msg`Withheld`,
};

export function WebhookDeliveries() {
  const { mutate, refetchQueries } = useSession();
  const { id } = useParams<{ id: string }>();
  const query = useWebhooks({ after: useAfter() });
  const empty = <Empty icon={Send} title={t`No deliveries in the last 7 days`} />;
  return (
    <Loaded query={query}>
      {({ webhooks }) => {
        const hook = webhooks.find((each) => each.id === id);
        if (!hook?.deliveries) return !query[0].stale && <Redirect to="/admin/webhooks" replace />;
        return (
          <>
            <ul className="card rows">
              <WebhookRow hook={hook} />
            </ul>
            <div className="actions">
              <Action run={() => mutate(Test, { id }).then(refetchQueries)}>
                <Send /> {t`Send a test`}
              </Action>
            </div>
            <PagedList page={hook.deliveries} empty={empty}>
              {({ id, key, event, createdAt, outcome, detail, tries }) => (
                <li key={id}>
                  <div className="row-main">
                    <h2 className="row-title">
                      {t(NAMES[event]!)}: {t(OUTCOMES[outcome])}
                    </h2>
                    {detail && <p>{wordFailure(detail)}</p>}
                    <p className="meta">
                      <Time value={createdAt} /> ·{" "}
                      {plural(tries, { one: "# try", other: "# tries" })} · {key}
                    </p>
                  </div>
                  {outcome !== "WAITING" && (
                    <Action run={() => mutate(Retry, { id }).then(refetchQueries)}>
                      {outcome === "DELIVERED" ? t`Send again` : t`Retry`}
                    </Action>
                  )}
                </li>
              )}
            </PagedList>
          </>
        );
      }}
    </Loaded>
  );
}
