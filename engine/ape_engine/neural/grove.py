"""Reads any outputs for a batch of segments, and what they have in common only once.

A segment's outputs form a tree of slots. A slot reads one piece, sees only its ancestors, and rates the piece
that follows. Its keys and values are kept, so a later output costs only the pieces after it branches off.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ape_engine.neural.architecture import PAD
from ape_engine.neural.batches import Ids, padded, shifted
from ape_engine.neural.copy_head import Bearings
from ape_engine.neural.layers import Past
from ape_engine.neural.model import Encoding, Layout
from ape_engine.neural.pointer import Pieces, follow
from ape_engine.neural.reader import Ensemble, penalised

_ROW, _LARGEST = 300, 1_200  # slots: that a tree gains in one pass; from which it is forgotten
# Slots in one pass, which a processor's cache should hold; and of padding, that cost as much as another pass.
_CPU_PASS, _GPU_PASS = (300, 24), (8_000, 8_000)
_LEAST = 1e-30  # for a piece that the model cannot write


class Reading(NamedTuple):
    """One column for each piece of an output."""

    scores: np.ndarray  # (2, pieces): its log-probability by the model, and by the model's translation
    choices: list[int]  # the piece that the model would write there


class _Run(NamedTuple):
    """An output that has new slots, from `start` on."""

    pieces: Ids
    slots: list[int]
    start: int


class _Tree:
    def __init__(self) -> None:
        self._children: dict[tuple[int, int], int] = {}
        self.positions: list[int] = []
        self.waiting: list[_Run] = []
        self.ratings = np.zeros((3, 0))
        self.pairs: list[list[Tensor]] = []  # for each pass and model: (layers, 2, heads, slots, head width)

    @property
    def known(self) -> int:
        return self.ratings.shape[1]

    @property
    def new(self) -> int:
        return len(self.positions) - self.known

    def slots(self, pieces: Ids) -> list[int]:
        children, size, slot = self._children, len(self.positions), -1
        slots = [slot := children.setdefault((slot, piece), len(children)) for piece in pieces]
        if added := len(children) - size:
            self.positions += range(len(pieces) - added, len(pieces))
            self.waiting.append(_Run(pieces, slots, len(pieces) - added))
        return slots


class Grove:
    def __init__(
        self, ensemble: Ensemble, mt: Pieces, encodings: Sequence[Encoding], edit_penalty: float = 0.0
    ) -> None:
        """The penalty weighs on the choices alone."""
        self._ensemble, self.encodings, self._edit_penalty = ensemble, encodings, edit_penalty
        self._trees = [_Tree() for _ in mt]
        self._rooms: dict[int, Tensor] = {}
        self.mt, self.passes = mt, 0

    @torch.inference_mode()
    def read(self, outputs: Sequence[tuple[int, Ids]]) -> list[Reading]:
        """Each output comes with the row of its segment."""
        found: dict[int, Reading] = {}
        limits = _CPU_PASS if self._ensemble.device.type == "cpu" else _GPU_PASS
        while len(found) < len(outputs):
            taken = {}
            for number, (segment, pieces) in enumerate(outputs):
                if number not in found and self._trees[segment].new < _ROW:
                    taken[number] = self._trees[segment].slots(pieces)
            for group in _passes([tree.new for tree in self._trees], *limits):
                self._grow(group)
            for number, slots in taken.items():
                ratings = self._trees[outputs[number][0]].ratings[:, slots]
                found[number] = Reading(ratings[:2], ratings[2].astype(int).tolist())
            self._trees = [tree if tree.known < _LARGEST else _Tree() for tree in self._trees]
        return [found[number] for number in range(len(outputs))]

    def _grow(self, segments: list[int]) -> None:
        ensemble, trees = self._ensemble, [self._trees[segment] for segment in segments]
        packing, mt, device = _Packing(trees), self.mt[segments], ensemble.device
        outputs = padded([run.pieces for tree in trees for run in tree.waiting])
        inputs, at = shifted(outputs), (packing.run, packing.positions[:, packing.known :])
        trail = follow(mt[packing.owners], inputs) if self._edit_penalty or ensemble.points else None
        encodings = self.encodings
        if segments != list(range(len(self.mt))):
            encodings = [each.select(ensemble.tensor(np.array(segments))) for each in encodings]
        pasts = [self._pasts(trees, model, packing) for model in range(len(encodings))]
        wanted = ensemble.tensor(outputs[at])
        chances, blind = ensemble.rate(
            encodings,
            np.where(packing.is_real, inputs[at], PAD),
            trail and Bearings(*(part[at] for part in Bearings.of(trail, device))),
            pasts,
            packing.layout(device),
            wanted,
        )
        scores = chances.gather(2, wanted[:, :, None])[:, :, 0].clamp(min=_LEAST).log()
        if self._edit_penalty and trail:
            kept = np.take_along_axis(mt[packing.owners], trail.positions(), 1)
            chances = penalised(chances, kept[at], trail.in_step()[at], self._edit_penalty)
        choices = chances.max(2).indices
        ratings = torch.stack([scores, blind.clamp(min=math.log(_LEAST)), choices.float()]).cpu().numpy()
        for row, tree in enumerate(trees):
            tree.pairs.append(
                [torch.stack([past.added[:, row, :, : tree.new] for past in own]) for own in pasts]
            )
            tree.ratings, tree.waiting = np.concatenate([tree.ratings, ratings[:, row, : tree.new]], 1), []
        self.passes += 1

    def _pasts(self, trees: Sequence[_Tree], model: int, packing: "_Packing") -> list["_Gathered"]:
        layers = self._ensemble.models[model].past_layers
        if not packing.known:
            return [_Gathered(None) for _ in range(layers)]
        some = next(tree.pairs[0][model] for tree in trees if tree.pairs)
        shape = layers, 2, len(trees), some.shape[2], packing.known + packing.new, some.shape[4]
        # To fill fresh memory takes several times as long.
        if len(self._rooms.get(model, ())) < math.prod(shape):
            self._rooms[model] = some.new_empty(2 * math.prod(shape))
        room = self._rooms[model][: math.prod(shape)].view(shape)
        for row, tree in enumerate(trees):
            filled = 0
            for pairs in (each[model] for each in tree.pairs):
                room[:, :, row, :, filled : (filled := filled + pairs.shape[3])] = pairs
            room[:, :, row, :, filled : packing.known] = 0
        return list(map(_Gathered, room))


def _passes(sizes: Sequence[int], most: int, spare: int) -> Iterator[list[int]]:
    """Groups the rows that have new slots, so that little is padding."""
    group: list[int] = []
    total = 0
    for row in sorted(filter(sizes.__getitem__, range(len(sizes))), key=sizes.__getitem__):
        if sizes[row] * len(group) > min(most, total * 1.15 + spare):
            yield sorted(group)
            group, total = [], 0
        group.append(row)
        total += sizes[row]
    if group:
        yield sorted(group)


class _Packing:
    """A row for each tree. Its known slots stand first, and the new ones from the column `known` on."""

    def __init__(self, trees: Sequence[_Tree]) -> None:
        self.known, self.new = max(tree.known for tree in trees), max(tree.new for tree in trees)
        self.is_real = np.arange(self.new) < np.array([tree.new for tree in trees])[:, None]
        self.positions = np.zeros((len(trees), self.known + self.new), np.int64)
        self.run = np.zeros((len(trees), self.new), np.int64)
        self.owners: list[int] = []  # the row of each run
        self._mask = np.full((len(trees), self.new, self.known + self.new), -np.inf, np.float32)
        self._mask[:, range(self.new), range(self.known, self.known + self.new)] = 0  # padding too
        for row, tree in enumerate(trees):
            columns = np.concatenate([np.arange(tree.known), self.known + np.arange(tree.new)])
            self.positions[row, columns] = tree.positions
            for _, slots, start in tree.waiting:
                own = slice(slots[start] - tree.known, slots[-1] + 1 - tree.known)
                seen = np.tri(len(slots) - start, len(slots), start, bool)
                self._mask[row, own][:, columns[slots]] = np.where(seen, 0, -np.inf)
                self.run[row, own] = len(self.owners)
                self.owners.append(row)

    def layout(self, device: torch.device) -> Layout:
        positions, mask = (torch.from_numpy(array).to(device) for array in (self.positions, self._mask))
        return Layout(positions[:, self.known :], positions, mask[:, None])


class _Gathered(Past):
    """The keys and values of several trees, with room for their new slots."""

    added: Tensor

    def __init__(self, room: Tensor | None) -> None:
        self._room = room

    def extend(self, pairs: Tensor) -> Tensor:
        self.added = pairs
        if self._room is None:
            return pairs
        self._room[:, :, :, -pairs.shape[3] :] = pairs
        return self._room
