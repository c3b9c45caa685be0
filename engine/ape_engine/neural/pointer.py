"""Follows an output through the mt that it corrects: where in the mt are we, and what is used up?

The pointer is the end of the mt prefix that aligns best with the output so far. It steers the copy head,
drafts what comes next, and tells an edit's start from its middle.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ape_engine.neural.architecture import START

Pieces = NDArray[np.int64]
Counts = NDArray[np.int16]

_INSERT = 3  # against 1 for each mt piece passed over, so one match is enough to jump a short word
_UNREACHED = 10_000


class Trail(NamedTuple):
    """The alignment after each output piece. Each part is (pieces, rows, mt positions)."""

    cost: Counts  # of aligning the output with the mt before that position
    run: Counts  # how many of the output's last pieces equal those before that position
    left: Counts  # how many more times the output must hold that position's piece to use it up

    @classmethod
    def before(cls, mt: Pieces) -> Self:
        """The state ahead of `START`."""
        occurrence = np.tril(mt[:, :, None] == mt[:, None, :]).sum(2, dtype=np.int16)[None]
        return cls(np.full_like(occurrence, _UNREACHED), np.zeros_like(occurrence), occurrence)

    def positions(self) -> Pieces:
        """(rows, pieces): the mt position that would be copied next."""
        positions: Pieces = self.cost.argmin(2).T
        return positions

    def in_step(self) -> NDArray[np.bool_]:
        """(rows, pieces): whether the piece just written is the one before the pointer."""
        return np.take_along_axis(self.run, self.cost.argmin(2)[:, :, None], 2)[:, :, 0].T > 0


def follow(mt: Pieces, output: Pieces, last: Trail | None = None) -> Trail:
    """The trail of `output` (rows, pieces), which goes on from `last` or else begins with `START`."""
    cost, run, left = (part[-1] for part in last or Trail.before(mt))
    rows, length = mt.shape
    same = output.T[:, :, None] == mt
    follows = np.concatenate([(output.T == START)[:, :, None], same[:, :, :-1]], 2)
    # Costs are kept less their position, which turns passing over mt pieces into a running minimum.
    # A spare first column stands for the place before the mt.
    places = np.arange(length, dtype=np.int16)
    steps = np.where(follows, np.int16(-1), np.int16(_UNREACHED))
    costs, runs = np.zeros((2, len(same) + 1, rows, length + 1), np.int16)
    costs[:, :, 0], costs[0, :, 1:], runs[0, :, 1:] = 1, cost - places, run
    for piece in range(len(same)):
        best = np.minimum(costs[piece, :, 1:] + _INSERT, costs[piece, :, :-1] + steps[piece])
        np.minimum.accumulate(best, 1, out=costs[piece + 1, :, 1:])
        np.multiply(runs[piece, :, :-1] + 1, follows[piece], out=runs[piece + 1, :, 1:])
    return Trail(costs[1:, :, 1:] + places, runs[1:, :, 1:], left - same.cumsum(0, dtype=np.int16))
