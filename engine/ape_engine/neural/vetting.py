"""Decides which of a model's edits are made: those of a kind that helped on its validation set."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ape_engine.text.edits import Edit

_CAUTION = 1.0  # standard deviations by which the edits above a bar must have helped


class Proposal(NamedTuple):
    edit: Edit
    gain: float  # nats by which the model prefers the mt with this one edit to the mt as it is
    doubt: float  # nats for each piece of that edited mt: high in a domain that the model does not know


@dataclass(frozen=True, slots=True)
class Bar:
    least_gain: float
    most_doubt: float
    slope: float  # of the log-odds that an edit helps, in its gain
    intercept: float

    def passing(self, proposals: Iterable[Proposal]) -> list[Edit]:
        return [
            replace(edit, confidence=self._confidence(gain))
            for edit, gain, doubt in proposals
            if gain >= self.least_gain and doubt <= self.most_doubt
        ]

    def _confidence(self, gain: float) -> float:
        return min(max(0.5 + 0.5 * math.tanh((self.slope * _tamed(gain) + self.intercept) / 2), 0.01), 0.99)


def fit_bar(proposals: Sequence[Proposal], savings: Sequence[int], least: Bar | None = None) -> Bar | None:
    """`savings` are the TER edits that each proposal saved. None if no bar is clearly of use."""
    order = sorted(range(len(proposals)), key=lambda number: -proposals[number].gain)
    gains, saved = np.array([proposals[n].gain for n in order]), np.array([savings[n] for n in order])
    sure = saved.cumsum() - _CAUTION * np.sqrt((saved**2).cumsum())
    if not len(sure) or sure.max() <= 0:
        return None
    last = int(sure.argmax())
    lowest = gains[last : last + 2].mean() if last + 1 < len(gains) else min(gains[last], 0.0)
    return Bar(float(lowest), math.inf, *_logistic([_tamed(gain) for gain in gains], saved > 0))


def _tamed(gain: float) -> float:
    return math.asinh(gain)


def _logistic(values: Sequence[float], helped: np.ndarray) -> tuple[float, float]:
    """Newton's method, with a weak pull towards zero that keeps a clean split finite."""
    inputs, weights = np.column_stack([values, np.ones(len(values))]), np.zeros(2)
    for _ in range(25):
        chances = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (helped - chances) - weights)
    return float(weights[0]), float(weights[1])
