"""Lets the decoder take a piece from the mt by its position, so that a model starts out as a copier."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ape_engine.neural.layers import States
from ape_engine.neural.pointer import Trail

_BEHIND, _AHEAD, _RUNS = 3, 8, 4  # farther offsets and longer runs count as the last one
_OFFSETS = _BEHIND + 1 + _AHEAD
_KINDS = _OFFSETS * _RUNS * 2
_HEAD_START = 9.0  # nats: enough to outweigh the whole of an untrained vocabulary


class Bearings(NamedTuple):
    """Where each mt position lies, seen from each output piece."""

    pointer: Tensor  # (rows, pieces)
    kinds: Tensor  # (rows, pieces, mt positions): offset, length of the matching run, and whether it is used

    @classmethod
    def of(cls, trail: Trail, device: torch.device) -> "Bearings":
        pointer = trail.positions()
        offsets = np.clip(np.arange(trail.run.shape[2]) - pointer[:, :, None], -_BEHIND, _AHEAD) + _BEHIND
        rest = np.minimum(trail.run, _RUNS - 1) * 2 + (trail.left <= 0)
        kinds = rest.transpose(1, 0, 2) * _OFFSETS + offsets
        return cls(torch.from_numpy(pointer).to(device), torch.from_numpy(kinds).to(device))


class CopyHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.pointed = nn.Linear(width, width, bias=False)
        self.kind = nn.Embedding(_KINDS, width, _weight=torch.zeros(_KINDS, width))
        self.queries = nn.Linear(width, width)
        self.biases = nn.Linear(width, _KINDS)

    def start_as_copier(self, keeping: float = _HEAD_START, jumping: float = 0.0) -> None:
        """With these logits for the piece at the pointer, and for the others."""
        for weight in (self.queries.weight, self.biases.weight, self.kind.weight):
            nn.init.zeros_(weight)
        nn.init.constant_(self.biases.bias, jumping)
        nn.init.constant_(self.biases.bias[_BEHIND::_OFFSETS], keeping)

    def hint(self, mt: States, bearings: Bearings) -> Tensor:
        """What the decoder is told with each piece: the mt's state at the pointer, and how we got there."""
        segments, _, width = mt.vectors.shape
        places = bearings.pointer.reshape(segments, -1, 1).expand(-1, -1, width)
        pointed = self.pointed(mt.vectors.gather(1, places)).view(*bearings.pointer.shape, width)
        hint: Tensor = pointed + self.kind(bearings.kinds.gather(2, bearings.pointer[:, :, None])[:, :, 0])
        return hint

    def forward(self, x: Tensor, mt: States, bearings: Bearings) -> Tensor:
        """(rows, pieces, mt positions): logits that share one softmax with the vocabulary's."""
        segments, _, width = mt.vectors.shape
        queries = self.queries(x).view(segments, -1, width)
        content = torch.baddbmm(mt.mask[:, 0], queries, mt.vectors.mT, alpha=width**-0.5)
        logits: Tensor = content.view(bearings.kinds.shape) + self.biases(x).gather(2, bearings.kinds)
        return logits.float()
