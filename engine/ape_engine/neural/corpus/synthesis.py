"""Triplets from a parallel corpus, as eSCAPE was made: the reference stands in for the post-edit."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.reading import stream_lines
from ape_engine.neural.corpus.streams import batches
from ape_engine.text.segment import Triplet

Pair = tuple[str, str]  # a source and its reference
Translate = Callable[[list[str]], list[str]]


def translated(pairs: Iterable[Pair], translate: Translate, batch_size: int = 256) -> Iterator[Triplet]:
    for batch in batches(pairs, batch_size):
        for (source, reference), mt in zip(batch, translate([source for source, _ in batch]), strict=True):
            yield Triplet(source, mt, reference)


def with_mt(pairs: Iterable[Pair], mt: Path) -> Iterator[Triplet]:
    """`mt` holds a ready translation of each source, one to a line."""
    for number, (pair, line) in enumerate(zip_longest(pairs, stream_lines(mt)), 1):
        if pair is not None and line is not None:
            yield Triplet(pair[0], line, pair[1])
        elif "".join(pair or line).strip():
            cause = "has no source" if pair is None else "is missing"
            raise ApeError(f"{mt}, line {number}: {cause}. Give one line of MT for each source.")


def blank(pairs: Iterable[Pair]) -> Iterator[Triplet]:
    """A model that is trained on these translates."""
    return (Triplet(source, "", reference) for source, reference in pairs)
