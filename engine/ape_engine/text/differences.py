"""The least stretches of characters in which two versions of a segment differ."""

from collections.abc import Iterator
from typing import NamedTuple

from ape_engine.text.alignment import Alignment


class Difference(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int


def changed_spans(alignment: Alignment) -> Iterator[Difference]:
    """Compares what lies between each two kept words, less the spaces that both sides share."""
    mt, pe = alignment.mt, alignment.pe
    position = pe_position = 0
    for kept, pe_kept in [*alignment.matches(), (len(mt), len(pe))]:
        start, end, new_start, new_end = (
            mt.gap_start(position),
            mt.start(kept),
            pe.gap_start(pe_position),
            pe.start(pe_kept),
        )
        if mt.text[start:end] != pe.text[new_start:new_end]:
            if mt.gaps[position] == pe.gaps[pe_position]:
                start, new_start = mt.start(position), pe.start(pe_position)
            if position < kept and pe_position < pe_kept and mt.gaps[kept] == pe.gaps[pe_kept]:
                end, new_end = mt.gap_start(kept), pe.gap_start(pe_kept)
            yield Difference(start, end, new_start, new_end)
        position, pe_position = kept + 1, pe_kept + 1
