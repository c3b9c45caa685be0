"""Finds the likeliest output: greedily, greedily with the mt as a draft, or with a beam."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import torch

from ape_engine.neural.architecture import END, PAD, START
from ape_engine.neural.batches import Ids, by_length, padded
from ape_engine.neural.grove import Grove
from ape_engine.neural.lanes import lanes_for, side_by_side
from ape_engine.neural.model import LONGEST_OUTPUT
from ape_engine.neural.pointer import Pieces, Trail, follow
from ape_engine.neural.reader import Ensemble, Reader

_BATCH_PIECES, _LANE_PIECES = 2000, 500
_FREE_PIECES = 24  # a pass with no more takes as long as its weights take to come from memory
_SHORT_DRAFT = 2

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Search:
    beam: int = 4
    length_penalty: float = 1.0  # the exponent of Wu et al. 2016; without it, a beam drops words
    edit_penalty: float = 0.0  # nats for each departure from the mt


def search(ensemble: Ensemble, segments: Sequence[tuple[Ids, Ids]], how: Search) -> list[list[int]]:
    """The output for each src and mt."""
    return searched(ensemble, segments, how, lambda _group, _grove, outputs: outputs)


def searched(
    ensemble: Ensemble,
    segments: Sequence[tuple[Ids, Ids]],
    how: Search,
    then: Callable[[list[int], Grove, list[list[int]]], Sequence[Result]],
) -> list[Result]:
    """What `then` makes of each segment, from its batch's positions, a grove to weigh in, and the outputs."""

    @torch.inference_mode()
    def work(group: list[int]) -> Sequence[Result]:
        source, mt = (padded([segments[position][column] for position in group]) for column in range(2))
        encodings, limits = ensemble.encode(source, mt), output_limits(source, mt)
        grove = Grove(ensemble, mt, encodings, how.edit_penalty)
        reader = Reader(ensemble, source, mt, how.edit_penalty, how.beam, encodings)
        if how.beam > 1:
            return then(group, grove, beam_search(reader, limits, how.beam, how.length_penalty))
        has_draft = mt.shape[1] > 1  # a translation has no mt
        return then(group, grove, drafted(grove, limits) if has_draft else greedy(reader, limits))

    lanes = lanes_for(ensemble.device, ensemble.models[0].shape.width)
    pieces = (_LANE_PIECES if lanes > 1 else _BATCH_PIECES) * 2 // (how.beam + 1)
    groups = list(by_length(segments, pieces))[::-1]  # the slowest first
    results = side_by_side(work, groups, lanes)
    found = dict(zip(chain.from_iterable(groups), chain.from_iterable(results), strict=True))
    return [found[position] for position in range(len(segments))]


def output_limits(source: Pieces, mt: Pieces) -> Pieces:
    """How many pieces each output may hold."""
    longer = np.maximum((source != PAD).sum(1), (mt != PAD).sum(1))
    limits: Pieces = np.minimum(longer * 3 // 2 + 10, LONGEST_OUTPUT)
    return limits


def greedy(reader: Reader, limits: Pieces) -> list[list[int]]:
    outputs: list[list[int]] = [[] for _ in limits]
    open_rows, last = np.arange(len(limits)), np.full(len(limits), START)
    while len(open_rows):
        last = reader.read(last[:, None])[:, 0].argmax(1).cpu().numpy()
        for row, piece in zip(open_rows.tolist(), last.tolist(), strict=True):
            if piece != END:
                outputs[row].append(piece)
        going = np.flatnonzero((last != END) & (reader.length < limits[open_rows]))
        if 0 < len(going) < len(open_rows):
            reader.select(going, going)
        open_rows, last = open_rows[going], last[going]
    return outputs


def drafted(grove: Grove, limits: Pieces) -> list[list[int]]:
    """What `greedy` finds, in one pass for each piece that departs from the mt (Sun et al. 2021)."""
    drafts = [_Draft(mt, limit) for mt, limit in zip(grove.mt, limits.tolist(), strict=True)]
    while rows := [row for row, draft in enumerate(drafts) if draft.is_open()]:
        guesses = [(row, drafts[row].guess(max(_FREE_PIECES // len(rows), _SHORT_DRAFT))) for row in rows]
        for (row, guess), reading in zip(guesses, grove.read(guesses), strict=True):
            drafts[row].take(guess, reading.choices)
    return [draft.output[: -1 if draft.output[-1] == END else None] for draft in drafts]


class _Draft:
    """One segment's output so far, and where in its mt that leaves us."""

    def __init__(self, mt: Pieces, limit: int) -> None:
        self._mt, self._limit = mt, limit
        self._trail: Trail | None = None
        self._followed, self._has_strayed = 0, False
        self._doubted: list[int] = []  # the places in the mt at which the first pass disagreed
        self.output: list[int] = []

    def is_open(self) -> bool:
        return self.output[-1:] != [END] and len(self.output) < self._limit

    def guess(self, ahead: int) -> list[int]:
        """The output, and then the mt. Inside an edit that is only `ahead` pieces, since most is wasted."""
        position = 0
        if self.output:
            unfollowed = [START, *self.output][self._followed :]
            self._trail = follow(self._mt[None], np.array([unfollowed]), self._trail)
            self._followed, position = len(self.output) + 1, self._trail.positions()[0, -1]
        rest = [piece for piece in self._mt[position:].tolist() if piece != PAD]
        if not self._has_strayed:
            doubted = next((place for place in self._doubted if place >= position), len(self._mt))
            ahead = max(ahead, doubted + 1 - position)
        return (self.output + rest[:ahead])[: self._limit]

    def take(self, guess: list[int], choices: list[int]) -> None:
        wrong = [place for place in range(len(self.output), len(guess)) if guess[place] != choices[place]]
        self._doubted, self._has_strayed = self._doubted if self.output else wrong, bool(wrong)
        self.output += choices[len(self.output) : wrong[0] + 1 if wrong else None]


def beam_search(reader: Reader, limits: Pieces, width: int, length_penalty: float) -> list[list[int]]:
    """A segment is finished once no open hypothesis can overtake its best closed one."""
    best: list[list[int]] = [[] for _ in limits]
    best_scores = np.full(len(limits), -math.inf)
    segments = np.arange(len(limits))
    outputs = np.full((len(limits) * width, 1), START)
    scores = np.tile(np.array([0] + [-math.inf] * (width - 1)), (len(limits), 1))  # the rows start alike
    while len(segments):
        closed, scores, rows, pieces = _extend(reader.read(outputs[:, -1:])[:, 0], scores)
        # Only an end that is among the best next steps counts, or a cut-off segment would often win.
        closed[(closed < scores[:, -1:]) & (reader.length <= limits[segments])[:, None]] = -math.inf
        closed = closed / _length_factor(reader.length, length_penalty)
        for number in np.flatnonzero(closed.max(1) > best_scores[segments]):
            best_scores[segments[number]] = closed[number].max()
            best[segments[number]] = outputs[number * width + closed[number].argmax(), 1:].tolist()
        hope = scores[:, 0] / _length_factor(limits[segments] + 1, length_penalty)
        going = np.flatnonzero((hope > best_scores[segments]) & (reader.length <= limits[segments]))
        rows = rows[going].ravel()
        reader.select(rows, going if len(going) < len(segments) else None)
        outputs = np.concatenate([outputs[rows], pieces[going].reshape(-1, 1)], 1)
        segments, scores = segments[going], scores[going]
    return best


def _extend(rated: torch.Tensor, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, Pieces, Pieces]:
    """Each hypothesis's score if it ends here; then the best that go on, with their rows and new pieces."""
    segments, width = scores.shape
    closed = scores + rated[:, END].log().cpu().numpy().reshape(segments, width)
    rated[:, END] = -1
    chances, best = rated.topk(width)
    gains, pieces = (part.cpu().numpy().reshape(segments, -1) for part in (chances.clamp(min=0).log(), best))
    totals = scores.repeat(width, 1) + gains
    order = np.argsort(-totals, 1, kind="stable")[:, :width]
    rows = np.arange(segments)[:, None] * width + order // width
    return closed, np.take_along_axis(totals, order, 1), rows, np.take_along_axis(pieces, order, 1)


def _length_factor(length: int | Pieces, exponent: float) -> np.ndarray:
    return np.power((5 + length) / 6, exponent)
