"""Line-aligned text files: one segment to a line, and STEM.src, STEM.mt and STEM.pe for triplets."""

import re
from collections.abc import Iterable, Iterator
from itertools import starmap, zip_longest
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically, write_together
from ape_engine.formats.reading import check_size, stream_lines
from ape_engine.text.codes import show_codes
from ape_engine.text.segment import Triplet

# Not str.splitlines, which also splits on characters that segments hold, such as U+2028.
_LINE_END = re.compile(r"\r*\n|\r")


def read_lines(path: Path) -> list[str]:
    check_size(path)
    return list(stream_lines(path))


def stream_aligned(*paths: Path) -> Iterator[tuple[str, ...]]:
    """The files' lines side by side. Blank lines that only some of them end with are dropped."""
    for row in zip_longest(*map(stream_lines, paths)):
        if None not in row:
            yield row
        elif any(line and line.strip() for line in row):
            counts = ", ".join(f"{path} has {sum(1 for _ in stream_lines(path))}" for path in paths)
            raise ApeError(
                f"The files differ in their number of lines: {counts}.\nGive each one line per segment."
            )


def read_aligned(*paths: Path) -> list[tuple[str, ...]]:
    for path in paths:
        check_size(path)
    return list(stream_aligned(*paths))


def stream_triplets(stem: Path) -> Iterator[Triplet]:
    return starmap(Triplet, stream_aligned(*triplet_paths(stem)))


def read_triplets(stem: Path) -> list[Triplet]:
    return list(starmap(Triplet, read_aligned(*triplet_paths(stem))))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Writes UTF-8 with LF. A line break inside a text becomes a space, to keep files aligned."""
    write_atomically(path, map(_encoded, lines))


def write_triplets(stem: Path, triplets: Iterable[Triplet]) -> None:
    """Writes all three files or none, in one pass, so `triplets` may be streaming from the same stem."""
    write_together(triplet_paths(stem), (list(map(_encoded, triplet)) for triplet in triplets))


def triplet_paths(stem: Path) -> list[Path]:
    return [Path(f"{stem}.{suffix}") for suffix in ("src", "mt", "pe")]


def _encoded(line: str) -> bytes:
    return f"{_LINE_END.sub(' ', show_codes(line))}\n".encode()
