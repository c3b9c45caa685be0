"""The learning curve of a replayed job: the edits saved so far, and TER before and after."""

import io
import warnings
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.text.scores import Comparison, ter_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SUFFIXES = (".svg", ".png", ".pdf")
_MAX_POINTS = 1000
_WINDOWS_PER_JOB = 10
_OURS, _THEIRS, _GRID = "#2c55c7", "#5f6778", "#e3e6ec"
# Tried in turn for each character of the title, where installed.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Nirmala UI", "Noto Sans Thai"),
)


def check_curve_path(path: Path) -> None:
    """Lets a command refuse a wrong name before it does long work."""
    if path.suffix.lower() not in _SUFFIXES:
        raise ApeError(f"{path}: cannot draw a curve in this format. End the name in .svg, .png or .pdf.")


def write_curve(path: Path, comparison: Comparison, title: str) -> None:
    check_curve_path(path)
    from matplotlib import rc_context

    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "font.family": _fonts()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw_curve(comparison, title).savefig(image, format=path.suffix.lower()[1:], dpi=150)
    write_atomically(path, [image.getvalue()])


def draw_curve(comparison: Comparison, title: str) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    figure = Figure(figsize=(8, 6), layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.15))
    saved, rates = figure.subplots(2, sharex=True)
    printable = "".join(character if character.isprintable() else " " for character in title)
    figure.suptitle(printable, x=0.02, ha="left", fontsize=13, weight="bold", parse_math=False)
    _draw_savings(saved, comparison)
    _draw_rates(rates, comparison)
    for axes in (saved, rates):
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.grid(axis="y", color=_GRID)
        axes.tick_params(axis="y", length=0)
        axes.set_axisbelow(True)
    rates.set(xlabel="Segments post-edited", xlim=(0, max(comparison.segments, 1)))
    rates.locator_params(axis="x", integer=True)
    return figure


def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]


def _positions(first: int, last: int) -> list[int]:
    return [*range(first, last, last // _MAX_POINTS + 1), last]


def _draw_savings(axes: "Axes", comparison: Comparison) -> None:
    gains = (old - new for old, new in zip(comparison.edits_before, comparison.edits_after, strict=True))
    totals = list(accumulate(gains, initial=0))
    positions = _positions(0, comparison.segments)
    heights = [totals[position] for position in positions]
    axes.plot(positions, heights, color=_OURS)
    axes.fill_between(positions, heights, color=_OURS, alpha=0.1, linewidth=0)
    axes.locator_params(axis="y", integer=True, min_n_ticks=1)
    axes.set_ylabel("Edits saved so far")
    axes.set_title(
        f"{totals[-1]:,} of {sum(comparison.edits_before):,} edits saved; "
        f"segments better : worse = {comparison.better:,} : {comparison.worse:,}",
        loc="left",
        fontsize=10,
        color=_THEIRS,
    )


def _draw_rates(axes: "Axes", comparison: Comparison) -> None:
    """A moving window shows what has been learned by now, which a running total would dilute."""
    window = max(comparison.segments // _WINDOWS_PER_JOB, min(comparison.segments, 5))
    positions = _positions(window, comparison.segments)
    words = list(accumulate(comparison.words, initial=0))
    for name, edits, overall, colour, dashes in (
        ("Raw MT", comparison.edits_before, comparison.ter_before, _THEIRS, "--"),
        ("APE", comparison.edits_after, comparison.ter_after, _OURS, "-"),
    ):
        totals = list(accumulate(edits, initial=0))
        rates = [ter_points(totals[n] - totals[n - window], words[n] - words[n - window]) for n in positions]
        label, marker = f"{name}: {overall:.2f} overall", "o" if len(positions) == 1 else ""
        axes.plot(positions, rates, color=colour, linestyle=dashes, marker=marker, label=label, linewidth=1.3)
    axes.set_ylabel(f"TER of the last {window:,} segments")
    axes.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, borderpad=0)
