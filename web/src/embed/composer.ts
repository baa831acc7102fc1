import { ReadmarkError } from "@readmark/client";
import { attempt, labelled, make, problemLine } from "./dom";
import type { Place } from "./element";
import { words } from "./words";

const COMMENT = `mutation Comment($input: CreateTopicInput!) {
  createTopic(input: $input) { post { id isWaiting topic { id } } }
}`;
const TITLE_LENGTH = 200;

export type Sent = { id: string; isWaiting: boolean; topic: { id: string } };
type Draft = { body?: string; guestName?: string; clientKey?: string };

const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Unsent text outlasts a reload, with its key, so a lost answer never posts it twice. */
function draftAt(name: string) {
  let draft: Draft = {};
  try {
    draft = JSON.parse(sessionStorage.getItem(name) ?? "{}");
  } catch {
    // The page may have no storage.
  }
  return (change: Draft = {}) => {
    draft = { clientKey: newKey(), ...draft, ...change };
    try {
      sessionStorage.setItem(name, JSON.stringify(draft));
    } catch {
      // Then it lasts as long as the page.
    }
    return draft;
  };
}

export function composer(place: Place, title: () => string, onSent: (post: Sent) => void) {
  const { client, forum, key } = place;
  const draft = draftAt(`readmark:comment:${forum}:${key}`);
  const { body: unsent = "", guestName: lastName = "" } = draft();
  const body = make("textarea", { required: true, rows: 4, dir: "auto", value: unsent });
  const name = make("input", { autocomplete: "name", dir: "auto", value: lastName });
  const problem = problemLine();
  body.placeholder = words.commentHint();

  async function send() {
    const input = {
      ...draft({ body: body.value, guestName: name.value }),
      forumId: forum,
      key,
      title: [...(title().trim() || key)].slice(0, TITLE_LENGTH).join(""),
    };
    try {
      const answer = await client.request<{ createTopic: { post: Sent } }>(COMMENT, { input });
      // What was typed meanwhile stays.
      if (body.value === input.body) body.value = "";
      draft({ body: body.value, clientKey: newKey() });
      onSent(answer.createTopic.post);
    } catch (error) {
      const reason = error instanceof ReadmarkError && error.reason;
      if (reason !== "CLIENT_KEY_REUSED" && reason !== "NOT_FOUND") throw error;
      draft({ clientKey: newKey() });
      problem.textContent = reason === "NOT_FOUND" ? words.closed() : words.storedEarlier();
    }
  }

  const guestName = labelled(words.guestName(), name);
  const submit = make("button", { className: "primary" }, words.send());
  const element = make(
    "form",
    { onsubmit: attempt(problem, send) },
    labelled(words.comment(), body),
    problem,
    make("div", { className: "row" }, guestName, submit),
  );
  element.oninput = () => draft({ body: body.value, guestName: name.value });
  return { element, guestName, hasText: () => !!body.value };
}
