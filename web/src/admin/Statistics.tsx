import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useEffect } from "react";
import { useQuery } from "urql";
import { Link, useSearchParams } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { bytes, list, number, rounded } from "../ui/format";
import { Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { Verbatim } from "../ui/Verbatim";
import { Chart } from "./Chart";
import { countOfRows, jobName } from "./serverWords";
import { Terms } from "./Terms";

const Query = graphql(`
  query Statistics($span: StatisticsSpan!) {
    statistics {
      markers {
        guests
        members
      }
      cursors {
        total
      }
      bytesOnDisk
      lastHour {
        flagComputationsPerMinute
        flagMeanMs
        flagP99Ms
        cacheHitRate
      }
      jobs {
        name
        lastRunAt
        durationMs
        failed
        isRunning
        removed {
          kind
          count
        }
      }
      history(span: $span) {
        at
        guestMarkers
        memberMarkers
        cursors
        bytesOnDisk
        flagComputationsPerMinute
        flagMeanMs
        flagP99Ms
        cacheHitRate
        cacheUpdateRate
      }
    }
  }
`);

type Figures = ResultOf<typeof Query>["statistics"];

const REFRESH_MS = 15_000;
const STEP_MS = { DAY: 5 * 60_000, MONTH: 120 * 60_000 };

const milliseconds = (value: number) => t`${rounded(value)} ms`;
const percent = (value: number) => `${Math.round(value * 100)}%`;
const orDash = (value: number | null, format: (value: number) => string) =>
  value === null ? "–" : format(value);

export function Statistics() {
  const span = useSearchParams()[0].get("span") === "month" ? "MONTH" : "DAY";
  const query = useQuery({ query: Query, variables: { span } });
  const [, refetch] = query;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refetch(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [refetch]);

  return (
    <Loaded query={query}>
      {({ statistics }) => {
        const plot = { points: statistics.history, stepMs: STEP_MS[span] };
        return (
          <>
            <p className="meta">
              {t`What it costs to know what is new for each visitor.`}{" "}
              <a href="#terms">{t`What the terms mean`}</a>
            </p>
            <Tiles {...statistics} />
            <nav className="segments" aria-label={t`Time span`}>
              <Link href="/admin/statistics" aria-current={span === "DAY"}>
                {t`Last day`}
              </Link>
              <Link href="/admin/statistics?span=month" aria-current={span === "MONTH"}>
                {t`Last month`}
              </Link>
            </nav>
            <div className="charts">
              <Chart
                {...plot}
                title={t`Read markers`}
                format={rounded}
                series={{ memberMarkers: t`Members`, guestMarkers: t`Guests` }}
              />
              <Chart {...plot} title={t`Cursors`} format={rounded} series={{ cursors: t`Rows` }} />
              <Chart
                {...plot}
                title={t`Size on disk`}
                format={bytes}
                series={{ bytesOnDisk: t`Markers and cursors` }}
              />
              <Chart
                {...plot}
                title={t`Flag computations`}
                format={rounded}
                series={{ flagComputationsPerMinute: t`Per minute` }}
              />
              <Chart
                {...plot}
                title={t`Time of a computation`}
                format={milliseconds}
                series={{ flagMeanMs: t`Mean`, flagP99Ms: t`99th percentile` }}
              />
              <Chart
                {...plot}
                title={t`Cache of counts`}
                format={percent}
                top={1}
                series={{ cacheHitRate: t`Hits`, cacheUpdateRate: t`Updates` }}
              />
            </div>
            <Jobs {...statistics} />
            <Terms />
          </>
        );
      }}
    </Loaded>
  );
}

function Tiles({ markers, cursors, bytesOnDisk, lastHour }: Figures) {
  const { members, guests } = markers;
  const tiles = [
    [
      t`Read markers`,
      number(guests + members),
      t`${plural(members, { one: "# member", other: "# members" })}, ${plural(guests, { one: "# guest", other: "# guests" })}`,
    ],
    [t`Cursors`, number(cursors.total), t`${orDash(bytesOnDisk, bytes)} with the markers`],
    [
      t`Computing flags`,
      orDash(lastHour.flagMeanMs, milliseconds),
      t`mean; 99% within ${orDash(lastHour.flagP99Ms, milliseconds)}`,
    ],
    [t`Cache hits`, orDash(lastHour.cacheHitRate, percent), t`in the last hour`],
  ];
  return (
    <dl className="tiles">
      {tiles.map(([label, value, note]) => (
        <div key={label} className="card padded">
          <dt className="meta">{label}</dt>
          <dd className="figure">{value}</dd>
          <dd className="meta">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

type RunProps = { at: string; took: string; removed: Figures["jobs"][number]["removed"] };

function LastRun({ at, took, removed }: RunProps) {
  const rows = list(removed.filter(({ count }) => count).map(countOfRows));
  return rows ? (
    <Trans>
      Ran <Time value={at} /> in <Verbatim text={took} />, and removed <Verbatim text={rows} />.
    </Trans>
  ) : (
    <Trans>
      Ran <Time value={at} /> in <Verbatim text={took} />, and removed nothing.
    </Trans>
  );
}

function Jobs({ jobs }: Figures) {
  return (
    <ul className="card rows" aria-label={t`Background jobs`}>
      {jobs.map(({ name, lastRunAt, durationMs, failed, isRunning, removed }) => (
        <li key={name}>
          <div className="row-main">
            <h2 className="row-title">
              {t`Job: ${jobName(name)}`} {isRunning && <span className="badge">{t`Running`}</span>}
              {failed && <span className="badge bad">{t`Failed: see the server's log`}</span>}
            </h2>
            {lastRunAt && (
              <p className="meta">
                <LastRun at={lastRunAt} took={orDash(durationMs, milliseconds)} removed={removed} />
              </p>
            )}
          </div>
        </li>
      ))}
      {!jobs.length && <li className="meta">{t`No background job has run yet.`}</li>}
    </ul>
  );
}
