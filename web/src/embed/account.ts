import type { Client, Identity } from "@readmark/client";
import { attempt, button, labelled, link, make, problemLine, setChildren } from "./dom";
import { host } from "./host";
import { forumUrl } from "./session";
import { messageOf, words } from "./words";

/** Who the reader is, and logging in and out. */
export function account(client: Client) {
  const element = make("div", { className: "account" });
  const problem = problemLine();
  const name = make("input", { required: true, autocomplete: "username", dir: "auto" });
  const password = make("input", { required: true, type: "password" });
  password.autocomplete = "current-password";
  const { decides, error } = host.get();
  if (error) problem.textContent = messageOf(error);
  let viewer: Identity | undefined;
  let isLoggingIn = false;

  function setLoggingIn(wanted: boolean) {
    [isLoggingIn, password.value, problem.textContent] = [wanted, "", ""];
    show(viewer);
    (wanted ? name : element.querySelector("button"))?.focus();
  }

  async function logIn() {
    await client.logIn(name.value, password.value);
    setLoggingIn(false);
  }

  const form = make(
    "form",
    { className: "row", onsubmit: attempt(problem, logIn) },
    labelled(words.name(), name),
    labelled(words.password(), password),
    make("button", { className: "primary" }, words.logIn()),
    button(words.cancel(), () => setLoggingIn(false)),
  );
  const asGuest = make(
    "p",
    { className: "row" },
    button(words.logIn(), () => setLoggingIn(true)),
    link(words.register(), `${forumUrl}/register`),
  );
  const who = make("span");
  const logOut = attempt(problem, () => client.logOut());
  const asMember = make("p", { className: "row" }, who, !decides && button(words.logOut(), logOut));

  function show(now: Identity | undefined) {
    viewer = now;
    who.textContent = words.loggedInAs(viewer?.author?.name ?? "");
    const part = viewer?.isMember ? asMember : !decides && (isLoggingIn ? form : asGuest);
    setChildren(element, [viewer && part, problem]);
  }

  return { element, show };
}
