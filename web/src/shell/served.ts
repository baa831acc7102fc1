/** The page as the server sent it, which stays on show until the client has all of its own. */
export const servedPage = () => document.getElementById("served");

/** `public/served.js` looks for this. */
const RETURNING = "readmark:returning";

const waiting = new Set<() => void>();

/** For an effect that looks at the screen: it starts once the served page no longer covers that. */
export function onceUncovered(start: () => () => void) {
  if (!servedPage()) return start();
  let stop: (() => void) | undefined;
  const begin = () => (stop = start());
  waiting.add(begin);
  return () => {
    waiting.delete(begin);
    stop?.();
  };
}

export function takeOver(root: HTMLElement) {
  // The server has led here from a merged topic, whose view brings along a draft.
  const merged = /^#merged=(\d+)$/.exec(location.hash)?.[1];
  if (merged) history.replaceState(null, "", `/topics/${merged}${location.search}`);

  const observer = new MutationObserver(() => {
    const view = root.querySelector("#content");
    if (!view?.firstChild || view.querySelector(".skeleton")) return;
    observer.disconnect();
    servedPage()?.remove();
    for (const begin of waiting) begin();
    // They describe the first view only.
    for (const tag of document.head.querySelectorAll("[data-served]")) tag.remove();
    try {
      localStorage.setItem(RETURNING, "true");
    } catch {
      // The browser refuses storage, so each visit is like a first one.
    }
  });
  observer.observe(root, { childList: true, subtree: true });
}
