"""Line-aligned text files: one segment to a line, and STEM.src, STEM.mt and STEM.pe for triplets."""

import re
from collections.abc import Iterable
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.reading import read_text
from ape_engine.text.codes import show_codes
from ape_engine.text.segment import Triplet

# Not str.splitlines, which also splits on characters that segments hold, such as U+2028.
_LINE_END = re.compile(r"\r*\n|\r")


def read_lines(path: Path) -> list[str]:
    text = read_text(path)
    # Where lines end in LF, a lone CR is part of a segment, as it is for `wc -l`.
    lines = [line.rstrip("\r") for line in text.split("\n" if "\n" in text else "\r")]
    return lines if lines[-1] else lines[:-1]


def read_aligned(*paths: Path) -> list[tuple[str, ...]]:
    """The files' lines side by side. Blank lines that only some of them end with are dropped."""
    columns = [read_lines(path) for path in paths]
    shortest = min(map(len, columns), default=0)
    if any(line.strip() for lines in columns for line in lines[shortest:]):
        counts = ", ".join(f"{path} has {len(lines)}" for path, lines in zip(paths, columns, strict=True))
        raise ApeError(
            f"The files differ in their number of lines: {counts}.\nGive each one line per segment."
        )
    return list(zip(*columns, strict=False))


def read_triplets(stem: Path) -> list[Triplet]:
    return [Triplet(*row) for row in read_aligned(*_triplet_paths(stem))]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Writes UTF-8 with LF. A line break inside a text becomes a space, to keep files aligned."""
    write_atomically(path, (f"{_LINE_END.sub(' ', show_codes(line))}\n".encode() for line in lines))


def write_triplets(stem: Path, triplets: Iterable[Triplet]) -> None:
    rows = list(triplets)
    for column, path in enumerate(_triplet_paths(stem)):
        write_lines(path, (row[column] for row in rows))


def _triplet_paths(stem: Path) -> list[Path]:
    return [Path(f"{stem}.{suffix}") for suffix in ("src", "mt", "pe")]
