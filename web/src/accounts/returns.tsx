import { msg, t } from "@lingui/core/macro";
import { Unlink } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { messageOf } from "../api/errors";
import { useViewer } from "../api/hooks";
import { claimsOf } from "../api/jwt";
import { readmark } from "../api/readmark";
import { Form } from "../ui/Form";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { Empty, Loading } from "../ui/states";
import { toast } from "../ui/toasts";
import { EndedLink } from "./mailedLinks";
import { useTrip, type Trip } from "./signOn";

const DONE = {
  LOG_IN: undefined,
  LINK: msg`Your login is linked.`,
  CONFIRM: msg`You have signed in afresh.`,
};

function arrive({ intent, next }: Trip) {
  navigate(paths.own(next), { replace: true });
  if (DONE[intent]) toast(t(DONE[intent]));
}

export function ProviderReturnPage() {
  const trip = useTrip() ?? { intent: "LOG_IN", next: "/" };
  const finish = () => readmark.finishProviderLogin(trip.key ?? "", location.search);
  return <Finishing trip={trip} finish={finish} />;
}

export function HostReturnPage() {
  const given = new URLSearchParams(useLocationProperty(() => location.hash).slice(1));
  const trip = useTrip();
  const jwt = given.get("jwt") ?? "";
  const finish = () => readmark.logInWithJwt(jwt);
  if (trip && !trip.key) return <Finishing trip={trip} finish={finish} />;
  const name = String(claimsOf(jwt).name ?? "");
  // Anyone can send a link with a JWT of their own.
  async function accept() {
    await finish();
    arrive({ intent: "LOG_IN", next: given.get("next") ?? "/" });
  }
  return (
    <Page title={t({ message: "Log in", context: "a page's title" })} narrow>
      {name ? (
        <Form className="card padded" submit={t`Continue`} onSubmit={accept}>
          <p>{t`This link logs you in as “${name}”. Go on only if that is you.`}</p>
        </Form>
      ) : (
        <EndedLink href="/log-in">{t`Log in`}</EndedLink>
      )}
    </Page>
  );
}

function Finishing({ trip, finish }: { trip: Trip; finish: () => Promise<void> }) {
  const { isMember } = useViewer();
  const [error, setError] = useState<unknown>();
  const run = useEffectEvent(() => finish().then(() => arrive(trip), setError));
  useEffect(() => void run(), []);
  const next = paths.own(trip.next);
  return (
    <Page title={t({ message: "Log in", context: "a page's title" })} narrow>
      {error === undefined ? (
        <Loading />
      ) : (
        <Empty icon={Unlink} title={t`That did not work`}>
          <p role="alert">{messageOf(error)}</p>
          <Link
            className="button primary"
            href={isMember ? next : `/log-in?next=${encodeURIComponent(next)}`}
            replace
          >
            {isMember ? t`Go back` : t`Try again`}
          </Link>
        </Empty>
      )}
    </Page>
  );
}
