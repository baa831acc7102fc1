import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { MailCheck } from "lucide-react";
import { useEffect } from "react";
import { useQuery } from "urql";
import { Link, useSearchParams } from "wouter";
import { AuthorFields, PageFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { fullTime } from "../ui/format";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { PersonLink } from "../ui/Person";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { Verbatim } from "../ui/Verbatim";
import { errandName, wordFailure } from "./serverWords";

const Entries = graphql(
  `
    query Outbox($after: String, $failed: Boolean!) {
      outbox(after: $after, failed: $failed) {
        nodes {
          id
          kind
          createdAt
          tries
          nextTryAt
          lastError
          member {
            ...AuthorFields
          }
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [AuthorFields, PageFields],
);

// No event tells of the outbox.
const REFRESH_MS = 10_000;

export function Outbox() {
  const failed = useSearchParams()[0].has("failed");
  const query = useQuery({ query: Entries, variables: { after: useAfter(), failed } });
  const refetch = query[1];
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refetch(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [refetch]);
  const empty = (
    <Empty icon={MailCheck} title={failed ? t`Nothing has failed` : t`Nothing waits to be sent`}>
      <p>{t`What cannot be sent is tried for a day, and then listed as failed for 30 days.`}</p>
    </Empty>
  );
  return (
    <>
      <nav className="segments" aria-label={t`Outbox`}>
        <Link href="/admin/outbox" aria-current={!failed}>
          {t`Waiting`}
        </Link>
        <Link href="/admin/outbox?failed" aria-current={failed}>
          {t`Failed`}
        </Link>
      </nav>
      <Loaded query={query}>
        {({ outbox }) => (
          <PagedList page={outbox} empty={empty}>
            {({ id, kind, member, createdAt, tries, nextTryAt, lastError }) => (
              <li key={id}>
                <div className="row-main">
                  <h2 className="row-title">
                    {member ? (
                      <Trans>
                        <Verbatim text={errandName(kind)} /> for <PersonLink author={member} />
                      </Trans>
                    ) : (
                      errandName(kind)
                    )}
                  </h2>
                  {lastError && <p>{wordFailure(lastError)}</p>}
                  <p className="meta">
                    <Trans>
                      Queued <Time value={createdAt} />
                    </Trans>{" "}
                    · {plural(tries, { one: "# try", other: "# tries" })} ·{" "}
                    {nextTryAt ? t`Next try ${fullTime(nextTryAt)}` : t`Given up`}
                  </p>
                </div>
              </li>
            )}
          </PagedList>
        )}
      </Loaded>
    </>
  );
}
