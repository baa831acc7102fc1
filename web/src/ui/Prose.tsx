import { t } from "@lingui/core/macro";
import { useMemo, type MouseEvent } from "react";
import { navigate } from "wouter/use-browser-location";
import { copyCode } from "./copyCode";
import { Dialog, openDialog } from "./Dialog";
import { parse, preparePost } from "./postHtml";
import { postWords } from "./postWords";
import { attempt } from "./toasts";

/** For HTML that the server has sanitised, and nothing else. */
export function Prose({ html }: { html: string }) {
  const content = useMemo(() => ({ __html: preparePost(html).innerHTML }), [html]);
  const onClick = (event: MouseEvent) => {
    follow(event);
    void attempt(() => copyCode(event));
  };
  return <div className="prose" dir="auto" onClick={onClick} dangerouslySetInnerHTML={content} />;
}

/** With a modifier, or from another dialog, the link opens as any other. */
function follow(event: MouseEvent) {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a:not(dialog *)");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const open = link.matches(".picture") ? openLarge : leadsToView(link) && openView;
  if (!open) return;
  event.preventDefault();
  open(link);
}

/** Only the server's page knows where `?page=` and a fragment lead. */
const leadsToView = ({ origin, pathname, search, hash }: HTMLAnchorElement) =>
  origin === location.origin &&
  /^\/(topics|forums|people)\/[^/]+$/.test(pathname) &&
  !new URLSearchParams(search).has("page") &&
  !hash;

const openView = ({ pathname, search }: HTMLAnchorElement) => navigate(pathname + search);

function openLarge(link: HTMLAnchorElement) {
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
