"""Ways through a corpus that hold only a bounded part of it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import TypeVar

from ape_engine.formats.plain import stream_triplets
from ape_engine.text.segment import Triplet

Item = TypeVar("Item")
Progress = Callable[[int, int], None]  # triplets done, and in all

_STEP = 500  # items between two reports
_AHEAD = 2000  # items that are enough to tell what kind of text a corpus is


def count_triplets(stem: Path) -> int:
    return sum(1 for _ in stream_triplets(stem))


def read_corpus(stem: Path, progress: Progress | None = None) -> Iterator[Triplet]:
    """With `progress` it counts first, so files that do not line up are refused before any long work."""
    return tracked(stream_triplets(stem), count_triplets(stem) if progress else 0, progress)


def tracked(items: Iterable[Item], total: int, progress: Progress | None) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        if progress and (done % _STEP == 0 or done == total):
            progress(done, total)


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def look_ahead(items: Iterable[Item]) -> tuple[list[Item], Iterator[Item]]:
    """The first items, and then all of them from the start."""
    rest = iter(items)
    head = list(islice(rest, _AHEAD))
    return head, chain(head, rest)


def sample(items: Iterable[Item], size: int, seed: int = 0) -> list[Item]:
    """Up to `size` items, each as likely as any other, in one pass."""
    rest, random = iter(items), Random(seed)
    chosen = list(islice(rest, size))
    for seen, item in enumerate(rest, size + 1):
        if (place := int(random.random() * seen)) < size:
            chosen[place] = item
    return chosen
