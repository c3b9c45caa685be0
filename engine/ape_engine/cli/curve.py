"""The learning curve of a replayed job: the edits saved so far, and TER before and after."""

from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from ape_engine.cli.plots import OURS, THEIRS, add_legend, two_panels, write_figure
from ape_engine.text.scores import Comparison, ter_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_POINTS = 1000
_WINDOWS_PER_JOB = 10


def write_curve(path: Path, comparison: Comparison, title: str) -> None:
    write_figure(path, lambda: draw_curve(comparison, title))


def draw_curve(comparison: Comparison, title: str) -> "Figure":
    figure, saved, rates = two_panels(title)
    _draw_savings(saved, comparison)
    _draw_rates(rates, comparison)
    rates.set(xlabel="Segments post-edited", xlim=(0, max(comparison.segments, 1)))
    rates.locator_params(axis="x", integer=True)
    return figure


def _positions(first: int, last: int) -> list[int]:
    return [*range(first, last, last // _MAX_POINTS + 1), last]


def _draw_savings(axes: "Axes", comparison: Comparison) -> None:
    gains = (old - new for old, new in zip(comparison.edits_before, comparison.edits_after, strict=True))
    totals = list(accumulate(gains, initial=0))
    positions = _positions(0, comparison.segments)
    heights = [totals[position] for position in positions]
    axes.plot(positions, heights, color=OURS)
    axes.fill_between(positions, heights, color=OURS, alpha=0.1, linewidth=0)
    axes.locator_params(axis="y", integer=True, min_n_ticks=1)
    axes.set_ylabel("Edits saved so far")
    axes.set_title(
        f"{totals[-1]:,} of {sum(comparison.edits_before):,} edits saved; "
        f"segments better : worse = {comparison.better:,} : {comparison.worse:,}",
        loc="left",
        fontsize=10,
        color=THEIRS,
    )


def _draw_rates(axes: "Axes", comparison: Comparison) -> None:
    """A moving window shows what has been learned by now, which a running total would dilute."""
    window = max(comparison.segments // _WINDOWS_PER_JOB, min(comparison.segments, 5))
    positions = _positions(window, comparison.segments)
    words = list(accumulate(comparison.words, initial=0))
    for name, edits, overall, colour, dashes in (
        ("Raw MT", comparison.edits_before, comparison.ter_before, THEIRS, "--"),
        ("APE", comparison.edits_after, comparison.ter_after, OURS, "-"),
    ):
        totals = list(accumulate(edits, initial=0))
        rates = [ter_points(totals[n] - totals[n - window], words[n] - words[n - window]) for n in positions]
        label, marker = f"{name}: {overall:.2f} overall", "o" if len(positions) == 1 else ""
        axes.plot(positions, rates, color=colour, linestyle=dashes, marker=marker, label=label, linewidth=1.3)
    axes.set_ylabel(f"TER of the last {window:,} segments")
    add_legend(axes)
