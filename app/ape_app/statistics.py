"""How far a job has come and what APE has saved, as figures, as a chart, and as files."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from itertools import accumulate
from pathlib import Path

from ape_app.job import Job
from ape_app.journal import Effort
from ape_app.theme import LIGHT, Colours
from ape_engine.formats.atomic import write_atomically
from ape_engine.text.codes import show_codes
from ape_engine.text.work import Stage

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 640, 280, 56, 20, 40, 44
_POINTS = 400  # on a line of the chart
_STYLE = """
body { font: 15px sans-serif; max-width: 44em; margin: 2em auto }
th { text-align: left; font-weight: 400; padding: .2em 2em .2em 0 }
"""
_TITLES = "Segment,Status,Confirmed at,Seconds,Words,Edits from MT,Edits from APE,Source,MT,APE,Final"
_FORMULA = "=", "+", "-", "@", "\t", "\r"


@dataclass(frozen=True, slots=True)
class Statistics:
    figures: dict[str, str]
    confirmed: list[Effort]  # in the order of confirming

    @classmethod
    def of(cls, job: Job) -> "Statistics":
        done = [
            each
            for n, each in job.efforts.items()
            if each.confirmed_at and job.work(n).stage is Stage.CONFIRMED
        ]
        from_mt, from_ape = sum(each.from_mt for each in done), sum(each.from_ape for each in done)
        seconds, open_ones = sum(each.seconds for each in job.efforts.values()), job.size - job.locked
        words, share = sum(each.words for each in done), job.finished / max(open_ones, 1)
        figures = {
            "Confirmed": f"{job.finished:,} of {open_ones:,} segments ({share:.0%})",
            "Locked": f"{job.locked:,}",
            "Editing time": duration(seconds),
            "Words confirmed here": f"{words:,}"
            + (f" ({3600 * words / seconds:,.0f} an hour)" if seconds >= 60 else ""),
            "Edits that the raw MT needed": f"{from_mt:,}",
            "Edits left after APE": f"{from_ape:,}",
            "Edits saved": f"{from_mt - from_ape:,}"
            + (f" ({1 - from_ape / from_mt:.0%})" if from_mt else ""),
        }
        return cls(figures, sorted(done, key=lambda each: each.confirmed_at))

    def chart(self, theme: Colours) -> str:
        """SVG. The two lines differ in their dashes too."""
        minutes = list(accumulate((each.seconds / 60 for each in self.confirmed), initial=0.0))
        lines = {
            "needed by the raw MT": (theme.faint, "6 4", [each.from_mt for each in self.confirmed]),
            "left after APE": (theme.accent, "none", [each.from_ape for each in self.confirmed]),
        }
        right, top = (
            _rounded(minutes[-1] or 1),
            _rounded(max(4, *(sum(edits) for *_, edits in lines.values()))),
        )

        def at(minute: float, edits: float) -> tuple[float, float]:
            x = _LEFT + minute / right * (_WIDTH - _LEFT - _RIGHT)
            return round(x, 1), round(_HEIGHT - _BOTTOM - edits / top * (_HEIGHT - _TOP - _BOTTOM), 1)

        def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
            return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{theme.text}">{words}</text>'

        def line(
            points: Sequence[tuple[float, float]], colour: str, dashes: str = "none", width: int = 2
        ) -> str:
            course = " ".join(f"{x},{y}" for x, y in points)
            stroke = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
            return f'<polyline points="{course}" fill="none" {stroke}/>'

        parts = [text(_WIDTH / 2, _HEIGHT - 6, "Minutes of editing"), text(8, 20, "Edits so far", "start")]
        for quarter in range(5):
            (x, bottom), (left, y) = at(right * quarter / 4, 0), at(0, top * quarter / 4)
            parts.append(line([(left, y), (_WIDTH - _RIGHT, y)], theme.line, width=1))
            parts += (
                text(left - 8, y + 4, f"{top * quarter / 4:,g}", "end"),
                text(x, bottom + 18, f"{right * quarter / 4:g}"),
            )
        for number, (name, (colour, dashes, edits)) in enumerate(lines.items()):
            points, key = list(map(at, minutes, accumulate(edits, initial=0))), 230 + 210 * number
            parts.append(line([*points[:: len(points) // _POINTS + 1], points[-1]], colour, dashes))
            parts += line([(key, 16), (key + 28, 16)], colour, dashes), text(key + 34, 20, name, "start")
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
            f'aria-label="Edits over time" '
            f'font-family="sans-serif" font-size="12">{"".join(parts)}</svg>'
        )


def _rounded(most: float) -> float:
    """The least number from `most` up whose quarters are round."""
    return next(
        4 * step * 10.0**power
        for power in range(-2, 12)
        for step in (1, 2, 5)
        if 4 * step * 10.0**power >= most
    )


def duration(seconds: float) -> str:
    minutes = int(seconds // 60)
    return (
        f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min {int(seconds % 60)} s"
    )


def write_html(path: Path, job: Job) -> None:
    statistics, title = Statistics.of(job), escape(f"{job.path.name}: post-editing statistics")
    rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in statistics.figures.items())
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        f"<h2>{title}</h2><table>{rows}</table><p>{statistics.chart(LIGHT)}</p>"
        "<p>An edit is a word inserted, deleted or substituted, or a phrase moved.</p></html>"
    )
    write_atomically(path, [page.encode(errors="replace")])


def csv_chunks(job: Job, rows: int = 1_000) -> Iterator[bytes]:
    """With a byte-order mark, by which Excel knows UTF-8."""
    yield f"\ufeff{_TITLES}\r\n".encode()
    for start in range(0, len(job.lines), rows):
        writer = csv.writer(text := io.StringIO())
        for index, line in enumerate(job.lines[start : start + rows], start):
            work, effort = job.work(index), job.efforts.get(index, Effort())
            counts = effort[2:] if effort.confirmed_at else ("", "", "")
            when = (
                datetime.fromtimestamp(effort.confirmed_at).isoformat(" ", "seconds")
                if effort.confirmed_at
                else ""
            )
            texts = map(_inert, (line.source, line.mt, job.ape(index), work.text))
            writer.writerow([index + 1, work.stage, when, round(effort.seconds), *counts, *texts])
        yield text.getvalue().encode(errors="replace")


def _inert(text: str) -> str:
    """A spreadsheet must not take a segment for a formula."""
    return "'" * text.lstrip(" ").startswith(_FORMULA) + show_codes(text)
