import { t } from "@lingui/core/macro";
import { useState, type KeyboardEvent, type PointerEvent } from "react";
import { fullTime } from "../ui/format";

type Props<Key extends string> = {
  title: string;
  /** The fields to plot, with their labels. */
  series: Record<Key, string>;
  points: ({ at: string } & Record<NoInfer<Key>, number | null>)[];
  /** Points further apart than this are not joined. */
  stepMs: number;
  format: (value: number) => string;
  top?: number;
};

/** The next of 2, 4, 6, 8, 10, 20 and so on. */
function roundUp(value: number) {
  const unit = 2 * 10 ** Math.floor(Math.log10(value || 1));
  return Math.max(1, Math.ceil(value / unit)) * unit;
}

/** Lines over time. The legend gives the latest values, or those that the pointer or the arrow keys pick. */
export function Chart<Key extends string>({
  title,
  series,
  points,
  stepMs,
  format,
  top: given,
}: Props<Key>) {
  const [picked, setPicked] = useState<number>();
  const keys = Object.keys(series) as Key[];
  const times = points.map(({ at }) => Date.parse(at));
  const end = times.at(-1) ?? 0;
  const start = Math.min(times[0] ?? 0, end - 12 * stepMs);
  const top =
    given ?? roundUp(Math.max(0, ...points.flatMap((point) => keys.map((key) => point[key] ?? 0))));
  const x = (index: number) => ((times[index]! - start) / (end - start)) * 100;
  const y = (value: number) => 100 - (value / top) * 100;
  const shown = Math.min(picked ?? Infinity, points.length - 1);

  const line = (key: Key) =>
    points
      .map((point, index) => {
        const value: number | null = point[key];
        if (value === null) return "";
        const isJoined =
          points[index - 1]?.[key] != null && times[index]! - times[index - 1]! <= stepMs;
        // "h0" draws a point that stands alone as a dot.
        return `${isJoined ? "L" : "M"}${x(index)},${y(value)}h0`;
      })
      .join("");

  function dot(key: Key) {
    const value: number | null = points[shown]![key];
    return value === null ? "" : `M${x(shown)},${y(value)}h0`;
  }

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = points.map((_, index) =>
      Math.abs(x(index) - ((clientX - left) / width) * 100),
    );
    setPicked(distances.indexOf(Math.min(...distances)));
  }
  function step({ key }: KeyboardEvent) {
    if (key === "ArrowLeft") setPicked(Math.max(0, shown - 1));
    if (key === "ArrowRight") setPicked(Math.min(points.length - 1, shown + 1));
  }

  return (
    <figure className="card padded chart">
      <figcaption>
        <h2>{title}</h2>
        <ul className="legend">
          {keys.map((key) => {
            const value = points[shown]?.[key];
            return (
              <li key={key}>
                {series[key]} <strong>{value == null ? "–" : format(value)}</strong>
              </li>
            );
          })}
        </ul>
      </figcaption>
      {points.length ? (
        <div className="plot meta">
          <div className="y-axis">
            {[top, top / 2, 0].map((value) => (
              <span key={value}>{format(value)}</span>
            ))}
          </div>
          <svg
            viewBox="0 0 100 100"
            preserveAspectRatio="none"
            role="img"
            aria-label={t`${title} over time`}
            tabIndex={0}
            onPointerMove={point}
            onPointerLeave={() => setPicked(undefined)}
            onKeyDown={step}
          >
            <path className="grid" d="M0,0h100M0,50h100M0,100h100" />
            {picked !== undefined && <path className="cursor" d={`M${x(shown)},0v100`} />}
            <g>
              {keys.map((key) => (
                <g key={key}>
                  <path d={line(key)} />
                  <path className="dot" d={dot(key)} />
                </g>
              ))}
            </g>
          </svg>
          <div className="x-axis">
            <span>{fullTime(start)}</span>
            <span>{fullTime(times[shown]!)}</span>
          </div>
        </div>
      ) : (
        <p className="meta">{t`The first point comes 15 seconds after the server starts.`}</p>
      )}
    </figure>
  );
}
