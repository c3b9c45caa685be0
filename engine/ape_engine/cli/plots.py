"""The look that our plots share, and how one is saved."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SUFFIXES = (".svg", ".png", ".pdf")
OURS, THEIRS, _GRID = "#2c55c7", "#5f6778", "#e3e6ec"
# Tried in turn for each character of the title, where installed.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Nirmala UI", "Noto Sans Thai"),
)


def check_plot_path(path: Path) -> None:
    """Lets a command refuse a wrong name before it does long work."""
    if path.suffix.lower() not in _SUFFIXES:
        raise ApeError(f"{path}: cannot draw a curve in this format. End the name in .svg, .png or .pdf.")


def write_figure(path: Path, draw: Callable[[], "Figure"]) -> None:
    check_plot_path(path)
    from matplotlib import rc_context

    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "font.family": _fonts()}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw().savefig(image, format=path.suffix.lower()[1:], dpi=150)
    write_atomically(path, [image.getvalue()])


def two_panels(title: str) -> tuple["Figure", "Axes", "Axes"]:
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    figure = Figure(figsize=(8, 6), layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.15))
    upper, lower = figure.subplots(2, sharex=True)
    printable = "".join(character if character.isprintable() else " " for character in title)
    figure.suptitle(printable, x=0.02, ha="left", fontsize=13, weight="bold", parse_math=False)
    for axes in (upper, lower):
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.grid(axis="y", color=_GRID)
        axes.tick_params(axis="y", length=0)
        axes.set_axisbelow(True)
    return figure, upper, lower


def add_legend(axes: "Axes") -> None:
    axes.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, borderpad=0)


def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]
