import { useMemo } from "react";

/** A template loads and runs nothing of what is in it. */
const parse = (html: string) =>
  Object.assign(document.createElement("template"), { innerHTML: html });

/** The page loads nothing from another host, so an image from there becomes a link to it. */
function prepare(html: string) {
  const template = parse(html);
  for (const image of template.content.querySelectorAll("img")) {
    const link = document.createElement(image.closest("a") ? "span" : "a");
    if (link instanceof HTMLAnchorElement) {
      link.href = image.getAttribute("src") ?? "";
      link.rel = "nofollow ugc noopener noreferrer";
    }
    link.textContent = image.alt ? `Image: ${image.alt}` : "Image";
    image.replaceWith(link);
  }
  // What scrolls sideways must be reachable by keyboard.
  for (const wide of template.content.querySelectorAll<HTMLElement>("pre, table"))
    wide.tabIndex = 0;
  return { __html: template.innerHTML };
}

/** For HTML that the server has sanitised, and nothing else. */
export function Prose({ html }: { html: string }) {
  const content = useMemo(() => prepare(html), [html]);
  return <div className="prose" dir="auto" dangerouslySetInnerHTML={content} />;
}

export const plainText = (html: string) => parse(html).content.textContent.trim().slice(0, 400);
