import { postWords as words } from "./postWords";

/** Gives each block of code a button, which works where `copyCode` hears the clicks. */
export function addCopyButtons(content: DocumentFragment) {
  for (const code of content.querySelectorAll("pre")) {
    const block = Object.assign(document.createElement("div"), { className: "code-block" });
    code.replaceWith(block);
    block.append(
      code,
      Object.assign(document.createElement("button"), {
        type: "button",
        textContent: words.copy(),
      }),
    );
  }
}

export async function copyCode({ target }: { target: EventTarget | null }) {
  if (!(target instanceof Element && target.matches(".code-block > button"))) return;
  const code = target.previousElementSibling!;
  // A page on plain HTTP has no clipboard, so the reader copies the selection.
  if (!isSecureContext) return getSelection()?.selectAllChildren(code);
  await navigator.clipboard.writeText(code.textContent.replace(/\n$/, ""));
  target.textContent = words.copied();
  setTimeout(() => (target.textContent = words.copy()), 1500);
}
