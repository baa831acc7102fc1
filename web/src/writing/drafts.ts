import { useEffect, useState } from "react";
import { useSession } from "../api/session";
import { load, save } from "../api/storage";

/** `clientKey` lasts as long as the text does, so that sending it twice posts it once. */
export type Draft = { title: string; body: string; clientKey: string };
/** By place: what is being answered or edited. */
type Drafts = Record<string, Draft | undefined>;

const GUEST = "drafts:guest";
const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** What a guest was writing goes with them when they log in or register. */
export function adoptGuestDrafts(memberId: string) {
  const [guests, own] = [load<Drafts>(GUEST), load<Drafts>(`drafts:${memberId}`) ?? {}];
  for (const [place, draft] of Object.entries(guests ?? {})) {
    const earlier = own[place];
    // Every tab does this at the same moment.
    if (earlier?.clientKey === draft!.clientKey) continue;
    const body = [earlier?.body, draft!.body].filter(Boolean).join("\n\n");
    own[place] = { ...draft!, title: draft!.title || (earlier?.title ?? ""), body };
  }
  if (guests) save(`drafts:${memberId}`, own);
  save(GUEST, undefined);
}

export const forgetDrafts = (memberId: string) => save(`drafts:${memberId}`, undefined);

export type DraftHandle = ReturnType<typeof useDraft>;

/** Text that is stored at every keystroke, and shared by the tabs that show the same place. */
export function useDraft(place: string, initialBody = "") {
  const { viewer } = useSession();
  const key = viewer.isMember ? `drafts:${viewer.author!.id}` : GUEST;
  const [stored, setStored] = useState(() => load<Drafts>(key)?.[place]);

  useEffect(() => {
    const follow = () => setStored(load<Drafts>(key)?.[place]);
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, [key, place]);

  const store = (next: Draft | undefined) => {
    save(key, { ...load<Drafts>(key), [place]: next });
    setStored(next);
  };
  const draft = stored ?? { title: "", body: initialBody, clientKey: "" };
  return {
    ...draft,
    exists: stored !== undefined,
    change(part: Partial<Draft>) {
      const next = { ...draft, ...part, clientKey: randomKey() };
      store(next.title || next.body !== initialBody ? next : undefined);
    },
    /** Removes this text once it is sent. What was typed in the meantime stays. */
    clear() {
      const now = load<Drafts>(key)?.[place];
      if (now?.clientKey === draft.clientKey) store(undefined);
      else if (!initialBody && now?.body.startsWith(draft.body)) {
        store({ ...now, body: now.body.slice(draft.body.length) });
      }
    },
  };
}
