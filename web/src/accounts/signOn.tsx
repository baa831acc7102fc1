/** Leaving for the host or the provider. `returns.tsx` has the pages to which they lead back. */

import { t } from "@lingui/core/macro";
import { useEffect, useState } from "react";
import { useQuery } from "urql";
import { useSearchParams } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { readmark } from "../api/readmark";
import { Action } from "../ui/Action";
import { PresentPassword } from "./passwords";

export const WaysIn = graphql(`
  query WaysIn {
    loginSources {
      source
      label
      url
    }
    viewer {
      id
      hasPassword
      identities {
        source
        label
        name
        managesAccount
      }
    }
  }
`);

type Source = ResultOf<typeof WaysIn>["loginSources"][number];
type Intent = "LOG_IN" | "LINK" | "CONFIRM";
/** What this tab remembers while it is away. Only the provider's logins have a key. */
export type Trip = { intent: Intent; next: string; key?: string };

const TRIP = "readmark:login";

export const useWaysIn = () => useQuery({ query: WaysIn })[0].data;

export async function leaveFor(source: Source, trip: Trip, password?: string) {
  const { url, key } = source.url
    ? { url: source.url, key: undefined }
    : await readmark.startProviderLogin(trip.intent, password);
  const address = new URL(url);
  if (source.url && trip.intent === "CONFIRM") address.searchParams.set("afresh", "true");
  sessionStorage.setItem(TRIP, JSON.stringify({ ...trip, key }));
  location.assign(address);
}

/** For the page to which the trip leads back. It serves that page alone. */
export function useTrip() {
  const [trip] = useState<Trip | null>(() => JSON.parse(sessionStorage.getItem(TRIP) ?? "null"));
  useEffect(() => sessionStorage.removeItem(TRIP), []);
  return trip;
}

export function OtherWaysIn() {
  const next = useSearchParams()[0].get("next") ?? "/";
  const sources = useWaysIn()?.loginSources;
  if (!sources?.length) return null;
  return (
    <div className="card padded stack">
      {sources.map((source) => (
        <Action key={source.url} run={() => leaveFor(source, { intent: "LOG_IN", next })}>
          {t`Log in with ${source.label}`}
        </Action>
      ))}
    </div>
  );
}

/** The member's password, or for one who has none, the way to sign in afresh. */
export function Proof() {
  const ways = useWaysIn();
  if (!ways || ways.viewer.hasPassword) return <PresentPassword />;
  const own = ways.viewer.identities.map(({ source }) => source);
  const source = ways.loginSources.findLast(({ source }) => own.includes(source));
  const trip = { intent: "CONFIRM", next: location.pathname } as const;
  return (
    <p className="notice">
      {t`You have no password here, so this works only for 10 minutes after you sign in.`}{" "}
      {source ? (
        <Action className="text-button" run={() => leaveFor(source, trip)}>
          {t`Sign in afresh`}
        </Action>
      ) : (
        t`To do that, come here again from the site that logged you in.`
      )}
    </p>
  );
}
