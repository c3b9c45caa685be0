"""Dropout whose masks follow from a seed alone, so that a resumed or shared run repeats an unbroken one."""

import random
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

_OFFSETS = 1 << 20


class Dropout:
    """Drawing a mask costs a CPU more than a small layer does. So each is cut from one long random mask."""

    def __init__(self, rate: float = 0.0, seed: int = 0, first_row: int = 0) -> None:
        """With `first_row`, some rows of a batch get the masks that they would get within all of it."""
        self._rate, self._random, self._first_row = rate, random.Random(seed), first_row

    def __call__(self, x: Tensor) -> Tensor:
        return x * self._mask(x) if self._rate else x

    def add(self, residual: Tensor, x: Tensor) -> Tensor:
        return torch.addcmul(residual, x, self._mask(x)) if self._rate else residual + x

    def _mask(self, x: Tensor) -> Tensor:
        skipped = self._first_row * x.shape[1:].numel()
        start = self._random.randrange(_OFFSETS) + skipped
        mask = _long_mask(self._rate, (_OFFSETS + skipped + x.numel()).bit_length(), x.device)
        return mask[start : start + x.numel()].view(x.shape)


NO_DROPOUT = Dropout()


@lru_cache(maxsize=4)
def _long_mask(rate: float, bits: int, device: torch.device) -> Tensor:
    kept = np.random.default_rng(0).random(1 << bits, np.float32) >= rate
    return torch.from_numpy(kept).to(device, torch.float32) / (1 - rate)
