import { t } from "@lingui/core/macro";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import type { PageFields } from "../api/fragments";
import type { ResultOf } from "../api/graphql";

export const PAGE_SIZE = 30;

/** The cursor of the page that the address names. */
export const useAfter = () => useSearchParams()[0].get("after");

type Props = {
  pageInfo: ResultOf<typeof PageFields>;
  /** The list takes `before` too. */
  bothWays?: boolean;
};

export function Pager({ pageInfo, bothWays }: Props) {
  const path = location.pathname;
  const [params] = useSearchParams();
  const href = (name?: string, cursor?: string | null) => {
    const next = new URLSearchParams(params);
    next.delete("after");
    next.delete("before");
    if (name && cursor) next.set(name, cursor);
    return next.size ? `${path}?${next}` : path;
  };
  const hasPrevious = pageInfo.hasPreviousPage || params.has("after");
  if (!hasPrevious && !pageInfo.hasNextPage) return null;
  return (
    <nav className="pager" aria-label={t`Pages`}>
      {hasPrevious && (
        <Link className="button" href={bothWays ? href("before", pageInfo.startCursor) : href()}>
          <ChevronLeft /> {bothWays ? t`Previous` : t`First page`}
        </Link>
      )}
      {pageInfo.hasNextPage && (
        <Link className="button next" href={href("after", pageInfo.endCursor)}>
          {t`Next`} <ChevronRight />
        </Link>
      )}
    </nav>
  );
}
