import { useLayoutEffect, type RefObject } from "react";
import { servedPage } from "../shell/served";

/** A post, and how far below the window's top it stood. */
export type Place = { id: string; top: number };

function storedPlace(visit: string): Place | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(`readmark:place:${visit}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** For a later page of a topic that the server sent: where its posts start. */
export const servedCursor = (visit: string) =>
  storedPlace(visit)
    ? undefined
    : servedPage()?.querySelector<HTMLElement>(".thread")?.dataset.after;

/** Where the reader was on this visit: before they left it or reloaded, or in the served page. */
export function savedPlace(visit: string): Place | undefined {
  const served = servedPage();
  const hasScrolled = served && !served.hidden && scrollY !== Number(served.dataset.top);
  return storedPlace(visit) ?? (hasScrolled ? placeIn(served) : undefined);
}

export const headerHeight = () => document.querySelector(".top")!.clientHeight;

/** The place is the first post that starts on screen, or else the one that fills it. */
function placeIn(list: HTMLElement) {
  const places = [...list.querySelectorAll("article")].map((post) => ({
    id: post.dataset.post ?? post.id,
    top: post.getBoundingClientRect().top,
  }));
  const [header, begun] = [headerHeight(), places.filter(({ top }) => top < innerHeight)];
  return begun.find(({ top }) => top > header) ?? begun.at(-1);
}

function savePlace(visit: string, list: HTMLElement) {
  const place = placeIn(list) ?? null;
  try {
    sessionStorage.setItem(`readmark:place:${visit}`, JSON.stringify(place));
  } catch {
    // The browser refuses storage, so the topic opens as from a link.
  }
}

/** Scrolls to the saved place, or else to the element `arrivalId`, and saves the place from then on. */
export function usePlace(list: RefObject<HTMLElement | null>, visit: string, arrivalId: string) {
  useLayoutEffect(() => {
    // The browser would restore a distance from the top, above which other posts may be loaded now.
    history.scrollRestoration = "manual";
    const place = savedPlace(visit);
    const [placed, arrival] = [place?.id ?? "", arrivalId].map((id) => document.getElementById(id));
    // An unread post is read from its start.
    const isInsideUnread = placed?.dataset.new === "true" && place!.top < headerHeight();
    if (place && placed && !isInsideUnread)
      scrollBy(0, placed.getBoundingClientRect().top - place.top);
    else if (!arrival || list.current!.querySelector("article, .divider") === arrival)
      scrollTo(0, 0);
    else arrival.scrollIntoView();

    const save = () => savePlace(visit, list.current!);
    addEventListener("scroll", save);
    return () => removeEventListener("scroll", save);
  }, [list, visit, arrivalId]);
}
