import { useEffect } from "react";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { withApiId } from "../ui/paths";

/** What the router sees. It has no title, so a rename starts no view anew. */
export const useRoutedPath = (): [string, typeof navigate] => [
  useLocationProperty(() => withApiId(location.pathname)),
  navigate,
];

/** Keeps the present title in the address bar. */
export function useAddress(path: string) {
  useEffect(() => {
    if (path === location.pathname || withApiId(path) !== withApiId(location.pathname)) return;
    const address = path + location.search + location.hash;
    // Past the router, to which this is no navigation.
    History.prototype.replaceState.call(history, history.state, "", address);
  });
}
