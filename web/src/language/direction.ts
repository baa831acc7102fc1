/** Text in scripts that run from right to left. */

const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const BLOCKS = "p, h1, h2, h3, h4, h5, h6, ul, ol, li, blockquote, table, a";

/** Does for plain text what `<bdi>` does: it keeps a name from reordering the words around it. */
export const isolated = (text: string) => (RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);

/** That of the first letter. Mentions, links and code count only where there is no other. */
function directionOf(root: Node) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let direction;
  while (texts.nextNode()) {
    const letter = /\p{L}/u.exec(texts.currentNode.textContent!)?.[0];
    if (!letter) continue;
    const own = RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr";
    if (!texts.currentNode.parentElement?.closest("a, code")) return own;
    direction ??= own;
  }
  return direction;
}

/** Gives each block its own direction. With `dir="auto"`, a list would not see its items' text. */
export function setDirections(post: DocumentFragment) {
  if (!RIGHT_TO_LEFT.test(post.textContent)) return;
  const whole = directionOf(post) ?? "ltr";
  for (const block of post.querySelectorAll<HTMLElement>(BLOCKS))
    block.dir = directionOf(block) ?? whole;
  for (const code of post.querySelectorAll<HTMLElement>("pre, code")) code.dir = "ltr";
}
