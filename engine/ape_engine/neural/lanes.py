"""Gives each of a processor's cores a batch of its own, which is quicker than sharing each product."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

_MOST_LANES, _LEAST_WIDTH = 4, 512  # more lanes, or a narrower model's, would wait for Python's lock

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def lanes_for(device: torch.device, width: int) -> int:
    return min(torch.get_num_threads(), _MOST_LANES) if device.type == "cpu" and width >= _LEAST_WIDTH else 1


def side_by_side(work: Callable[[Batch], Result], batches: Sequence[Batch], lanes: int) -> list[Result]:
    threads, count = torch.get_num_threads(), min(lanes, len(batches))
    if count < 2:
        return list(map(work, batches))
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(threads // count,))
    try:
        return list(pool.map(work, batches))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # which is also what a new thread starts with
