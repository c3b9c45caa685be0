"""Scores many variants of an output, each from where it parts from it to a few pieces beyond its change."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from ape_engine.neural.architecture import END
from ape_engine.neural.batches import Ids
from ape_engine.neural.grove import Grove
from ape_engine.neural.model import LONGEST_OUTPUT
from ape_engine.neural.proposal import Fork


class Tree(NamedTuple):
    segment: int  # its row in the grove
    output: Ids
    variants: Sequence[Ids]


class Weighed(NamedTuple):
    total: float  # the log-probability of the whole output
    forks: list[Fork]


class _Branch(NamedTuple):
    pieces: list[int]  # the variant, up to the last piece that is scored
    start: int
    stop: int  # in the output
    shared: int  # how many of its last pieces follow `stop` in the output too


def weigh_trees(grove: Grove, trees: Sequence[Tree], reach: int = LONGEST_OUTPUT) -> list[Weighed]:
    """`reach` is how many pieces are scored after each change."""
    outputs, branches = [], []
    for segment, output, variants in trees:
        trunk = [*output[:LONGEST_OUTPUT], END]
        branches.append([_branch(trunk, variant, reach) for variant in variants])
        outputs += [(segment, pieces) for pieces in (trunk, *(branch.pieces for branch in branches[-1]))]
    scores, weighed = (reading.scores for reading in grove.read(outputs)), []
    for own in branches:
        old = next(scores)
        weighed.append(Weighed(float(old[0].sum()), [_fork(old, next(scores), branch) for branch in own]))
    return weighed


def _branch(trunk: list[int], variant: Ids, reach: int) -> _Branch:
    pieces = [*variant[:LONGEST_OUTPUT], END]
    start = min(Prefix.similarity(trunk, pieces), len(trunk) - 1)
    same = Postfix.similarity(trunk[start:], pieces[start:])
    shared = min(same, reach)
    return _Branch(pieces[: len(pieces) - same + shared], start, len(trunk) - same, shared)


def _fork(trunk: np.ndarray, variant: np.ndarray, branch: _Branch) -> Fork:
    """Each array is (2, pieces): the model's scores, and its translation's."""
    old, new = trunk[:, branch.start : branch.stop + branch.shared], variant[:, branch.start :]
    own_new, own_old = (float(side[0, : side.shape[1] - branch.shared + 1].sum()) for side in (new, old))
    gain, blind = (new.sum(1) - old.sum(1)).tolist()
    firsts = float(new[0, 0]), float(old[0, 0])
    return Fork(branch.start, branch.stop, own_new, own_old, *firsts, gain - own_new + own_old, blind)
