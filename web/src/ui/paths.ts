/** Without the title an address still leads there, and the view adds it. */
type Titled = { id: string; title?: string | null };

const numberOf = (id: string) => atob(id.replace(/-/g, "+").replace(/_/g, "/")).split(":")[1]!;

/** The API's id for a part of an address, which has a number or that id. */
function idOf(type: string, part: string) {
  const number = /^\d+(?=-|$)/.exec(part)?.[0];
  return number ? btoa(`${type}:${number}`).replace(/=/g, "") : part;
}

/** As in `readmark/core/paths.py`. */
function titled({ id, title }: Titled) {
  const plain = (title ?? "").normalize("NFKC").toLowerCase().replace(/['’]/g, "");
  const words = plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
  const slug = /.{1,60}(?=-|$)|.{0,60}/u.exec(words.join("-"))![0];
  return numberOf(id) + (slug && `-${encodeURIComponent(slug)}`);
}

export const withApiId = (path: string) =>
  path.replace(
    /^\/(forum|topic)s\/([^/]+)/,
    (_, kind: string, part: string) =>
      `/${kind}s/${idOf(kind === "forum" ? "Forum" : "Topic", part)}`,
  );

/** What `?post=` names: a post's id, `first` or `last`. */
export const postIn = (params: URLSearchParams) => idOf("Post", params.get("post") ?? "") || null;

export const paths = {
  forum: (forum: Titled) => `/forums/${titled(forum)}`,
  newTopic: (forum: Titled) => `${paths.forum(forum)}/new-topic`,
  topic: (topic: Titled) => `/topics/${titled(topic)}`,
  post: (topic: Titled, postId: string) => `${paths.topic(topic)}?post=${numberOf(postId)}`,
  end: (topic: Titled, end: "first" | "last") => `${paths.topic(topic)}?post=${end}`,
  person: (id: string) => `/people/${id}`,
  conversation: (id: string) => `/messages/${id}`,
  /** The path, if it is on this site and no step of logging in. */
  own: (path: string) => (/^\/(?!log-in)\w/.test(path) ? path : "/"),
  /** It leads back to the present page. */
  logIn: (page: "log-in" | "register" = "log-in") => {
    const next = new URLSearchParams(location.search).get("next");
    return `/${page}?next=${encodeURIComponent(next ?? location.pathname + location.search)}`;
  },
};
