import { setDirections } from "../language/direction";
import { addCopyButtons } from "./copyCode";
import { orErased } from "./names";
import { postWords as words } from "./postWords";

/** A template loads and runs nothing of what is in it. */
export const parse = (html: string) =>
  Object.assign(document.createElement("template"), { innerHTML: html });

export function preparePost(html: string) {
  const template = parse(html);
  const all = (selector: string) => template.content.querySelectorAll<HTMLElement>(selector);
  setDirections(template.content);
  const [only, second] = all("*");
  if (only && !second) only.textContent = orErased(only.textContent);
  // A picture on another host, which the server has made a link.
  for (const link of all(".picture-link")) link.textContent = words.image(link.textContent);
  for (const gap of all(".missing-upload")) gap.textContent = words.missingUpload(gap.textContent);
  for (const link of all(".download")) link.after(` (${words.fileSize(+link.dataset.bytes!)})`);
  for (const link of all("a.picture"))
    if (!link.querySelector("img")?.alt) link.ariaLabel = words.image("");
  addCopyButtons(template.content);
  // What scrolls sideways must be reachable by keyboard.
  for (const wide of all("pre, table")) wide.tabIndex = 0;
  return template;
}
