"""The order of training. It follows from the seed alone, so any process can take it up at any place."""

import math
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ape_engine.neural.batches import Batch, by_length
from ape_engine.neural.training.examples import read_examples
from ape_engine.neural.training.history import Place

_POOL = 30_000  # triplets that are fetched and sorted by length together
_PART = 6_250  # pieces; an update is made of parts that differ in their segments' length


class Update(NamedTuple):
    parts: list[Batch]
    next_place: Place


def updates(
    examples: Path, triplets: int, batch: int, seed: int, keep_order: bool, start: Place
) -> Iterator[Update]:
    """Endless. Each epoch draws its pools at random from the whole corpus."""
    parts = math.ceil(batch / _PART)
    for epoch in count(start.epoch):
        order = np.arange(triplets, dtype=np.uint32)
        if epoch or not keep_order:
            np.random.default_rng([seed, epoch]).shuffle(order)
        pools = np.array_split(order, math.ceil(triplets / _POOL))
        for pool in range(start.pool, len(pools)):
            fetched = read_examples(examples, pools[pool].tolist())
            groups = list(by_length(fetched, math.ceil(batch / parts)))
            if len(groups) > 1:
                groups[-2:] = [groups[-2] + groups[-1]]  # the last one is short of its size
            np.random.default_rng([seed, epoch, pool]).shuffle(groups)
            total = max(1, len(groups) // parts)
            for update in range(start.update, total):
                following = Place(epoch, pool, update + 1)
                if update + 1 == total:
                    following = Place(epoch, pool + 1) if pool + 1 < len(pools) else Place(epoch + 1)
                yield Update(
                    [Batch.of([fetched[n] for n in group]) for group in groups[update::total]], following
                )
            start = Place()
