import { t } from "@lingui/core/macro";
import { useMemo, type MouseEvent } from "react";
import { copyCode } from "./copyCode";
import { Dialog, openDialog } from "./Dialog";
import { parse, preparePost } from "./postHtml";
import { postWords } from "./postWords";
import { attempt } from "./toasts";

/** For HTML that the server has sanitised, and nothing else. */
export function Prose({ html }: { html: string }) {
  const content = useMemo(() => ({ __html: preparePost(html).innerHTML }), [html]);
  const onClick = (event: MouseEvent) => {
    openLarge(event);
    void attempt(() => copyCode(event));
  };
  return <div className="prose" dir="auto" onClick={onClick} dangerouslySetInnerHTML={content} />;
}

/** With a modifier, or from another dialog, the link opens as any other. */
function openLarge(event: MouseEvent) {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a.picture:not(dialog *)");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { alt } = link.querySelector("img")!;
  openDialog(
    <Dialog title={alt || postWords.image("")}>
      <a
        className="large-picture"
        href={link.href}
        target="_blank"
        aria-label={t`Open at full size`}
      >
        <img src={link.href} alt="" />
      </a>
    </Dialog>,
  );
}

export function plainText(html: string) {
  const { content } = parse(html);
  for (const image of content.querySelectorAll("img"))
    image.replaceWith(postWords.image(image.alt));
  return content.textContent.trim().slice(0, 400);
}
