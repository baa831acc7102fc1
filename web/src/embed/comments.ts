import type { Client, SentPost } from "@readmark/client";
import { copyCode } from "../ui/copyCode";
import { nameOf } from "../ui/names";
import { preparePost } from "../ui/postHtml";
import { attempt, button, make, problemLine, setChildren } from "./dom";
import { forumUrl } from "./session";
import { words } from "./words";

const DELETE = `mutation DeleteComment($postId: ID!) {
  deletePost(input: { postId: $postId, keepReplies: true }) { deletedId }
}`;

type Comment = SentPost & { isNew?: boolean; viewerCanDelete?: boolean; author: { kind?: string } };

/** The list of comments. One is drawn again only if it looks different. */
export function commentList(client: Client, onDeleted: (comment: Comment) => void) {
  const element = make("div", { className: "comments" });
  let drawn = new Map<string, HTMLElement>();

  function draw(comment: Comment) {
    const { id, author, createdAt, isWaiting } = comment;
    const problem = problemLine();
    const remove = attempt(problem, async () => {
      if (!confirm(words.confirmDelete())) return;
      await client.request(DELETE, { postId: id });
      onDeleted(comment);
    });
    const head = make(
      "header",
      {},
      make("bdi", { className: "author" }, nameOf(author)),
      // Only members' names are unique.
      author.kind === "GUEST" && make("span", {}, words.guest()),
      make("time", { dateTime: createdAt }, words.time(createdAt)),
      comment.editedAt && make("span", {}, words.edited()),
      make("span", { className: "badge new" }, words.isNew()),
      isWaiting && make("span", { className: "waiting" }, words.isWaiting()),
      comment.viewerCanDelete && button(words.delete(), remove),
    );
    const text = textOf(comment);
    const body = author.isIgnored
      ? make("details", {}, make("summary", {}, words.ignored()), text)
      : text;
    const article = make("article", {}, head, body, problem);
    if (!isWaiting && !author.isIgnored) article.dataset.item = id;
    return article;
  }

  function show(comments: Comment[]) {
    const before = drawn;
    drawn = new Map();
    for (const comment of comments) {
      const { id, author, bodyHtml, isWaiting, viewerCanDelete } = comment;
      const looks = JSON.stringify([id, author, bodyHtml, isWaiting, viewerCanDelete]);
      const article = before.get(looks) ?? draw(comment);
      article.classList.toggle("is-new", !!comment.isNew);
      // So that the reader still finds it once it has counted as read.
      if (comment.isNew) article.classList.add("was-new");
      drawn.set(looks, article);
    }
    setChildren(element, [...drawn.values()]);
  }

  return { element, show };
}

function textOf({ bodyHtml }: Comment) {
  const { content } = preparePost(bodyHtml);
  // A relative address was written for the forum.
  for (const link of content.querySelectorAll("a")) {
    try {
      link.href = new URL(link.getAttribute("href") ?? "", forumUrl).href;
    } catch {
      link.removeAttribute("href");
    }
  }
  const absolute = (addresses: string) =>
    addresses.replaceAll("/uploads/", new URL("/uploads/", forumUrl).href);
  for (const image of content.querySelectorAll<HTMLImageElement>("img[data-upload]")) {
    for (const name of ["src", "srcset"].filter((name) => image.hasAttribute(name)))
      image.setAttribute(name, absolute(image.getAttribute(name)!));
    // A private picture's address ends soon, and another site sends no cookie.
    if (image.src.includes("?")) image.loading = "eager";
  }
  return make("div", { className: "text", dir: "auto", onclick: copyCode }, content);
}
