import { t } from "@lingui/core/macro";
import { useEffect, useState } from "react";
import { useOnline } from "../api/hooks";
import { Failed } from "../ui/states";

const reload = () => location.reload();

/**
 * Stands in for a view whose script could not be fetched: offline, or after the server was updated.
 * A browser does not fetch it again until the page is reloaded, which loses nothing. So that is done
 * once the connection is back, or when the view is asked for again.
 */
export function unfetched() {
  let wasShown = false;
  return function Unfetched() {
    const isOnline = useOnline();
    const [isAskedAgain] = useState(wasShown);
    const [wasOffline, setWasOffline] = useState(false);
    if (!isOnline && !wasOffline) setWasOffline(true);
    useEffect(() => {
      wasShown = true;
      if (isOnline && navigator.onLine && (isAskedAgain || wasOffline)) reload();
    }, [isOnline, isAskedAgain, wasOffline]);
    return (
      <Failed error={t`This page could not be fetched. Check your connection.`} retry={reload} />
    );
  };
}
