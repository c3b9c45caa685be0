"""Joins corpora and cuts parts off them."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.plain import stream_triplets
from ape_engine.neural.corpus.streams import Progress, count_triplets, tracked
from ape_engine.text.segment import Triplet

UPSAMPLING = 20


def mixed(
    real: Sequence[Path], synthetic: Sequence[Path], times: int = UPSAMPLING, progress: Progress | None = None
) -> Iterator[Triplet]:
    """The real stems `times` over, then the synthetic ones once. Shuffling is left to training."""
    total = times * sum(map(count_triplets, real)) + sum(map(count_triplets, synthetic)) if progress else 0
    stems = chain((stem for _ in range(times) for stem in real), synthetic)
    return tracked(chain.from_iterable(map(stream_triplets, stems)), total, progress)


def first(stem: Path, count: int) -> Iterator[Triplet]:
    _checked_size(stem, count)
    return _between(stem, 0, count)


def last(stem: Path, count: int) -> Iterator[Triplet]:
    size = _checked_size(stem, count)
    return _between(stem, size - count, size)


def _between(stem: Path, start: int, stop: int) -> Iterator[Triplet]:
    """A generator, so that the files are closed at its end: Windows cannot replace an open one."""
    yield from islice(stream_triplets(stem), start, stop)


def _checked_size(stem: Path, least: int) -> int:
    size = count_triplets(stem)
    if size < least:
        raise ApeError(f"{stem}.src: has {size:,} lines, fewer than the {least:,} asked for. Ask for fewer.")
    return size
