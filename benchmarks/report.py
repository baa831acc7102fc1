"""The tables and the chart of a run."""

from dataclasses import dataclass, field
from html import escape

from benchmarks.load import Work


@dataclass
class Report:
    works: dict[str, Work] = field(default_factory=dict)
    # What is compared, the limit, what was measured, and whether that is within the limit.
    targets: list[tuple[str, str, str, bool]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def at_most(self, what: str, measured: float, limit: float, unit: str = "×", of: str = ""):
        shown = f"{measured:.2f}".rstrip("0").rstrip(".") + unit + (f" ({of})" if of else "")
        self.targets.append((what, f"≤ {limit:g}{unit}", shown, measured <= limit))

    def ratio(self, what: str, ours: float, base: float, limit: float, unit: str = "ms"):
        # CPU time comes in ticks, of which a tiny run may use none.
        measured = ours / base if base else float("nan")
        self.at_most(what, measured, limit, of=f"{ours:.2f} / {base:.2f} {unit}")

    def text(self) -> str:
        lines = table(
            ["Work", "Target", "Measured", ""],
            [(*row, "met" if is_met else "**missed**") for *row, is_met in self.targets],
        )
        lines += table(
            ["Request", "Server CPU", "Database CPU", "Median", "99th", "A second", "Statements"],
            [
                (
                    name,
                    f"{work.cpu:.2f}",
                    f"{work.database_cpu:.2f}" if work.target.database_pid else "",
                    f"{work.median:.2f}",
                    f"{work.p99:.2f}",
                    f"{work.per_second:,.0f}" if work.per_second else "",
                    "" if work.statements is None else f"{work.statements:.3g}",
                )
                for name, work in self.works.items()
            ],
        )
        return "\n".join([*lines, "Times are in milliseconds.", "", *self.notes])

    def chart(self) -> str:
        """Server and database CPU for each request, as an SVG."""
        left, width, step = 300, 380, 26
        scale = width / max(0.01, *(work.cpu + work.database_cpu for work in self.works.values()))
        height = step * (len(self.works) + 2)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {height}" '
            'font-family="sans-serif" font-size="13">',
            f'<rect width="760" height="{height}" fill="white"/>',
            f'<text x="{left}" y="22">CPU a request, in ms: '
            '<tspan fill="#2458a6" font-weight="bold">server</tspan> and '
            '<tspan fill="#b06a00" font-weight="bold">PostgreSQL</tspan></text>',
        ]
        for row, (name, work) in enumerate(self.works.items(), 1):
            y, server, database = row * step + 14, work.cpu * scale, work.database_cpu * scale
            parts += [
                f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{left}" y="{y}" width="{server:.1f}" height="17" fill="#2458a6"/>',
                f'<rect x="{left + server:.1f}" y="{y}" width="{database:.1f}" height="17" '
                'fill="#e09a2d"/>',
                f'<text x="{left + server + database + 6:.1f}" y="{y + 13}">'
                f"{work.cpu:.1f} + {work.database_cpu:.1f}</text>",
            ]
        return "\n".join([*parts, "</svg>\n"])


def table(header: list[str], rows: list[tuple[str, ...]]) -> list[str]:
    return [*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), ""]
