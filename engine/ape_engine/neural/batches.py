"""Segments as padded arrays of piece ids."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ape_engine.neural.architecture import END, PAD, START
from ape_engine.neural.pointer import Pieces

Ids = Sequence[int]
Example = tuple[Ids, Ids, Ids]  # src, mt and pe


class Batch(NamedTuple):
    source: Pieces
    mt: Pieces
    pe: Pieces

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Batch":
        return cls(*map(padded, zip(*examples, strict=True)))


def padded(segments: Sequence[Ids]) -> Pieces:
    """Each segment with its `END`."""
    rows = np.full((len(segments), max(map(len, segments)) + 1), PAD, np.int64)
    for row, segment in zip(rows, segments, strict=True):
        row[: len(segment)], row[len(segment)] = segment, END
    return rows


def shifted(rows: Pieces) -> Pieces:
    return np.concatenate([np.full((len(rows), 1), START), rows[:, :-1]], 1)


def by_length(segments: Sequence[Sequence[Ids]], pieces: int) -> Iterator[list[int]]:
    """Groups positions so that little is padding. A group's last column holds at least `pieces` pieces."""

    def size(position: int) -> tuple[int, int]:
        source, *targets = map(len, segments[position])
        band = max(targets) // 2
        return band, source if band % 2 else -source  # a group that straddles two bands stays alike

    group: list[int] = []
    total = 0
    for position in sorted(range(len(segments)), key=size):
        group.append(position)
        # The other columns count too, or short targets with long sources would fill the memory.
        total += max(len(segments[position][-1]), max(map(len, segments[position])) // 2) + 1
        if total >= pieces:
            yield group
            group, total = [], 0
    if group:
        yield group
