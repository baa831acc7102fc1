import { useEffect, useEffectEvent, type RefObject } from "react";

/** An item must be there at two looks in a row, so that flying past it is not reading. */
const LOOK_MS = 400;

/** Not behind the header, the composer or a dialog either. */
function isEndOnScreen(item: Element) {
  const { left, right, bottom } = item.getBoundingClientRect();
  if (bottom < 0 || bottom > innerHeight + 8) return false;
  return item.contains(document.elementFromPoint((left + right) / 2, bottom - 8));
}

/**
 * Watches the `[data-item]` elements in `list`, and tells the id of the furthest one whose end has
 * been on screen in a visible tab. It only moves forward, and tells again if `onShown` declines.
 */
export function useFurthestShown(
  list: RefObject<HTMLElement | null>,
  onShown: (id: string) => boolean,
) {
  const tell = useEffectEvent(onShown);
  useEffect(() => {
    const told = new Set<string>();
    let before: string | undefined;
    const timer = setInterval(() => {
      const items = document.hidden
        ? []
        : [...(list.current?.querySelectorAll<HTMLElement>("[data-item]") ?? [])];
      const ids = items.map((item) => item.dataset.item!);
      const now = items.findLastIndex(isEndOnScreen);
      const steady = Math.min(now, ids.indexOf(before!));
      before = ids[now];
      if (steady > ids.findLastIndex((id) => told.has(id)) && tell(ids[steady]!))
        told.add(ids[steady]!);
    }, LOOK_MS);
    return () => clearInterval(timer);
  }, [list]);
}
