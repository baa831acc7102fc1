import { t } from "@lingui/core/macro";
import { Link } from "wouter";
import type { Author } from "../api/fragments";
import { nameOf } from "./names";
import { paths } from "./paths";

export function Avatar({
  author,
  size,
}: {
  author: Pick<Author, "name"> & Partial<Pick<Author, "avatarUrl" | "kind">>;
  size?: "small" | "large";
}) {
  if (author.avatarUrl)
    return <img className={`avatar ${size ?? ""}`} src={author.avatarUrl} alt="" loading="lazy" />;
  const letters = [...author.name];
  const hue = letters.reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 360, 7);
  const initials =
    nameOf(author)
      .match(/(?<=^|\s)[\p{L}\p{N}]/gu)
      ?.slice(0, 2)
      .join("") ?? "?";
  return (
    <span
      className={`avatar ${size ?? ""}`}
      style={{ "--hue": hue } as React.CSSProperties}
      data-initials={initials.toUpperCase()}
      aria-hidden
    />
  );
}

/** Only members' names are unique, so a guest's is always marked. */
export function PersonLink({ author }: { author: Author }) {
  return (
    <Link className="person" href={paths.person(author.id)}>
      <bdi>{nameOf(author)}</bdi>
      {author.kind === "GUEST" && <span className="guest"> {t`(guest)`}</span>}
    </Link>
  );
}
