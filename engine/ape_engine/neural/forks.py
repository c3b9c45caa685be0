"""Scores many variants of an output in one pass.

They are laid end to end behind the output, as branches of a tree: each reads the output up to where it parts
from it, and goes on only a few pieces beyond its change.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Postfix, Prefix

from ape_engine.neural.architecture import END, PAD
from ape_engine.neural.batches import Ids, padded, shifted
from ape_engine.neural.copy_head import Bearings
from ape_engine.neural.likelihood import rated
from ape_engine.neural.model import LONGEST_OUTPUT, Encoding, Layout
from ape_engine.neural.pointer import follow
from ape_engine.neural.proposal import Fork
from ape_engine.neural.reader import Ensemble

_PASS, _ROW = 1_500, 300  # pieces in one pass; and in one row's branches, beyond which a new row begins
_LEAST = math.log(1e-30)  # for a piece that the model cannot write


class Tree(NamedTuple):
    segment: int  # its row in the encodings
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


class _Row(NamedTuple):
    tree: int
    trunk: list[int]
    branches: list[_Branch]

    @property
    def size(self) -> int:
        return len(self.trunk) + sum(len(each.pieces) - each.start - 1 for each in self.branches)


@torch.inference_mode()
def weigh_trees(
    ensemble: Ensemble, encodings: Sequence[Encoding], trees: Sequence[Tree], reach: int = LONGEST_OUTPUT
) -> list[Weighed]:
    """`reach` is how many pieces are scored after each change."""
    rows = [row for number, tree in enumerate(trees) for row in _rows(number, tree, reach)]
    found: dict[int, Weighed] = {}
    for group in _passes([row.size for row in rows]):
        segments = torch.tensor([trees[rows[n].tree].segment for n in group], device=ensemble.device)
        chosen = [encoding.select(segments) for encoding in encodings]
        found.update(zip(group, _weigh(ensemble, chosen, [rows[n] for n in group]), strict=True))
    weighed: dict[int, Weighed] = {}
    for number, row in enumerate(rows):
        weighed.setdefault(row.tree, Weighed(found[number].total, [])).forks.extend(found[number].forks)
    return list(weighed.values())


def _rows(number: int, tree: Tree, reach: int) -> Iterator[_Row]:
    trunk = [*tree.output[:LONGEST_OUTPUT], END]
    row = _Row(number, trunk, [])
    for variant in tree.variants:
        pieces = [*variant[:LONGEST_OUTPUT], END]
        start = min(Prefix.similarity(trunk, pieces), len(trunk) - 1)
        same = Postfix.similarity(trunk[start:], pieces[start:])
        shared = min(same, reach)
        if row.size - len(trunk) > _ROW:
            yield row
            row = _Row(number, trunk, [])
        row.branches.append(_Branch(pieces[: len(pieces) - same + shared], start, len(trunk) - same, shared))
    yield row


def _passes(sizes: Sequence[int]) -> Iterator[list[int]]:
    group: list[int] = []
    for number in sorted(range(len(sizes)), key=sizes.__getitem__):
        if group and sizes[number] * len(group) > _PASS:
            yield group
            group = []
        group.append(number)
    if group:
        yield group


def _weigh(ensemble: Ensemble, encodings: Sequence[Encoding], rows: Sequence[_Row]) -> Iterator[Weighed]:
    layout = _Packing(rows)
    device, mt = ensemble.device, encodings[0].pieces.cpu().numpy()
    inputs, bearings = shifted(padded(layout.paths)), None
    if any(model.copy_head for model in ensemble.models):
        along_paths = Bearings.of(follow(mt[layout.owners], inputs), device)
        bearings = Bearings(*(part[layout.path, layout.position] for part in along_paths))
    pieces = torch.from_numpy(np.where(layout.is_real, inputs[layout.path, layout.position], PAD)).to(device)
    places, after, wanted = layout.on(device), np.array(layout.after), np.array(layout.wanted)
    scores = []
    for model, encoding in zip(ensemble.models, encodings, strict=True):
        right, _, blind = rated(
            model, encoding, model.decode(encoding, pieces, bearings, layout=places), after, wanted
        )
        scores.append(torch.stack([right, torch.zeros_like(right) if blind is None else blind]))
    joint = (
        (torch.stack(scores).logsumexp(0) - math.log(len(scores))).clamp(min=_LEAST).cpu().double().numpy()
    )
    lengths = [len(path) - start for path, start in zip(layout.paths, layout.starts, strict=True)]
    parts = iter(np.split(joint, np.cumsum(lengths)[:-1], axis=1))
    for row in rows:
        trunk = next(parts)
        yield Weighed(float(trunk[0].sum()), [_fork(trunk, next(parts), branch) for branch in row.branches])


class _Packing:
    """Each piece that is read is one `position` of one `path`: of a trunk, or of a variant."""

    def __init__(self, rows: Sequence[_Row]) -> None:
        shape = len(rows), max(row.size for row in rows)
        self.path, self.position, self._seen = np.zeros((3, *shape), np.int64)
        self.is_real = np.arange(shape[1]) < np.array([row.size for row in rows])[:, None]
        self.paths: list[list[int]] = []
        self.starts: list[int] = []  # of each path's scored pieces
        self.owners: list[int] = []
        self.after: list[int] = []
        self.wanted: list[int] = []
        for number, row in enumerate(rows):
            filled = self._add(number, 0, row.trunk, -1)
            for branch in row.branches:
                self.after.append(number * shape[1] + branch.start)
                filled = self._add(number, filled, branch.pieces, branch.start)

    def _add(self, row: int, filled: int, pieces: list[int], parting: int) -> int:
        """`parting` is the last position of the trunk that the path reads."""
        stop, width = filled + len(pieces) - parting - 1, self.path.shape[1]
        self.path[row, filled:stop], self._seen[row, filled:stop] = len(self.paths), parting
        self.position[row, filled:stop] = range(parting + 1, len(pieces))
        self.after += range(row * width + filled, row * width + stop)
        self.wanted += pieces[max(parting, 0) :]
        self.paths.append(pieces)
        self.starts.append(max(parting, 0))
        self.owners.append(row)
        return stop

    def on(self, device: torch.device) -> Layout:
        keys = np.arange(self.path.shape[1])
        same_path = (self.path[:, :, None] == self.path[:, None]) & (keys <= keys[:, None])
        visible = torch.from_numpy(same_path | (keys <= self._seen[:, :, None])).to(device)
        positions = torch.from_numpy(self.position).to(device)
        return Layout(positions, positions, torch.where(visible, 0.0, -math.inf)[:, None])


def _fork(trunk: np.ndarray, new: np.ndarray, branch: _Branch) -> Fork:
    """Each array is (2, pieces): the model's scores, and its translation's."""
    old, rest = trunk[:, branch.start : branch.stop + branch.shared], branch.shared - 1
    own_new, own_old = (float(side[0, : side.shape[1] - rest].sum()) for side in (new, old))
    gain, blind = (new.sum(1) - old.sum(1)).tolist()
    firsts = float(new[0, 0]), float(old[0, 0])
    return Fork(branch.start, branch.stop, own_new, own_old, *firsts, gain - own_new + own_old, blind)
