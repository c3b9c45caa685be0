"""Adapts the judge to one profile, from what its proposals really saved.

Each confirmed segment tells the worth of every proposal for it, withheld ones too. A ridge regression on
the judge's errors corrects its verdicts, and brakes raise the bar until its picks have proved useful, and
while the translator leaves much of the MT as it came.
"""

from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

import numpy as np

from ape_engine.correct.judge import GAIN, HELPS, LOSS, Judge, Mask, Matrix, product

_BANDS = np.array([-0.5, 0.0, 0.3, 0.7, 1.5])  # of predicted gain; each has its own correction
_BAND_PRIOR, _FEATURE_PRIOR = 20.0, 600.0  # how many proposals it takes to move each kind of weight halfway
_DECAY = 0.9995  # of a segment's weight, with each newer one

_RISK = 0.4  # an edit that we add costs this much more than one that we save is worth
_BAR = 0.27  # edits
_PICK = 0.2  # the predicted gain from which a proposal counts towards the track record
_RECORD_PRIOR, _RECORD_DECAY = (2.1, 6.0), 0.99  # as if six picks had saved 2.1 edits between them
# The bar rises by the second figure for each unit that the profile falls short of the first.
_PROVEN_GAIN, _UNPROVEN_BRAKE = 0.45, 2.5  # the mean gain of picks
_BUSY_RATE, _GOOD_MT_BRAKE = 0.8, 1.5  # the share of segments that the translator changes


@dataclass(slots=True)
class Habits:
    """The translator's ways, lately and over a longer time. They are features of every proposal."""

    edits_lately: float = 0.7  # the share of segments that get changed
    edits_usually: float = 0.7
    surprise_lately: float = 0.0  # how much more often rules hold than their own records promise
    weight_lately: float = 0.0
    surprise_usually: float = 0.0
    weight_usually: float = 0.0

    def features(self) -> list[float]:
        lately = self.surprise_lately / (self.weight_lately + 2)
        return [
            self.edits_lately,
            self.edits_usually,
            lately,
            self.surprise_usually / (self.weight_usually + 2),
        ]

    def observe(self, edited: bool, rates: list[float], gains: list[int]) -> None:
        self.edits_lately += 0.1 * (edited - self.edits_lately)
        self.edits_usually += 0.03 * (edited - self.edits_usually)
        if rates:
            signs = [(gain > 0) - (gain < 0) for gain in gains]
            surprise = sum(rate * (sign - (2 * rate - 1)) for rate, sign in zip(rates, signs, strict=True))
            self.surprise_lately = 0.8 * self.surprise_lately + surprise
            self.weight_lately = 0.8 * self.weight_lately + sum(rates)
            self.surprise_usually = 0.98 * self.surprise_usually + surprise
            self.weight_usually = 0.98 * self.weight_usually + sum(rates)


class Trial(NamedTuple):
    """One segment's proposals, and what each would have done."""

    features: Matrix  # (proposals, features)
    is_style: Mask  # (proposals,)
    outcomes: Matrix  # (proposals, 3)


class Calibration:
    """Edits of style and of wording are followed apart: a steady hand with spaces says nothing of terms."""

    def __init__(self, judge: Judge, row: Any = None) -> None:
        """`row` is what `as_row` gave. One that was made for other weights is of no use."""
        self._judge = judge
        _, habits, *tracks = row if row and row[0] == judge.stamp else (0, (), None, None)
        self.habits = Habits(*habits)
        self._wording, self._style = (_Track(len(judge.mean), track) for track in tracks)

    def as_row(self) -> Any:
        return self._judge.stamp, astuple(self.habits), self._wording.as_row(), self._style.as_row()

    def worth(self, features: Matrix, is_style: Mask) -> tuple[list[float], list[float], list[float]]:
        """For each proposal: how far it clears the bar, the chance that it helps, and the edits it saves."""
        inputs, verdicts = self._weigh(features)
        bars = np.full(len(inputs), _BAR + _GOOD_MT_BRAKE * max(0.0, _BUSY_RATE - self.habits.edits_usually))
        for track, own in self._tracks(is_style):
            verdicts[own] += track.corrections(inputs[own])
            bars[own] += track.brake()
        margins = verdicts[:, GAIN] - _RISK * np.maximum(verdicts[:, LOSS], 0) - bars
        return margins.tolist(), np.clip(verdicts[:, HELPS], 0.01, 0.99).tolist(), verdicts[:, GAIN].tolist()

    def observe(self, trial: Trial) -> None:
        inputs, verdicts = self._weigh(trial.features)
        for track, own in self._tracks(trial.is_style):
            track.observe(inputs[own], verdicts[own], trial.outcomes[own])

    def _tracks(self, is_style: Mask) -> list[tuple["_Track", Mask]]:
        return [
            (track, own) for track, own in ((self._wording, ~is_style), (self._style, is_style)) if own.any()
        ]

    def _weigh(self, features: Matrix) -> tuple[Matrix, Matrix]:
        inputs, verdicts = self._judge.weigh(features)
        place = np.interp(verdicts[:, GAIN], _BANDS, np.arange(len(_BANDS)))
        bands = np.maximum(1 - np.abs(place[:, None] - np.arange(len(_BANDS))), 0)
        return np.hstack([bands, np.ones((len(inputs), 1)), inputs]), verdicts


class _Track:
    """The regression and the track record for one kind of edit."""

    def __init__(self, features: int, row: Any) -> None:
        self._prior = np.diag([_BAND_PRIOR] * (len(_BANDS) + 1) + [_FEATURE_PRIOR] * features)
        shape = len(self._prior), len(self._prior) + 3  # the inputs times themselves, then times the errors
        self._gained: float = row[0] if row else 0.0
        self._picks: float = row[1] if row else 0.0
        self._moments = np.frombuffer(row[2]).reshape(shape) if row else np.zeros(shape)
        self._weights = self._solved()

    def as_row(self) -> Any:
        return self._gained, self._picks, self._moments.tobytes()

    def corrections(self, inputs: Matrix) -> Matrix:
        return product(inputs, self._weights)

    def _solved(self) -> Matrix:
        solved = np.linalg.solve(self._moments[:, :-3] + self._prior, self._moments[:, -3:])
        return solved.astype(np.float64, copy=False)

    def brake(self) -> float:
        mean_gain = (self._gained + _RECORD_PRIOR[0]) / (self._picks + _RECORD_PRIOR[1])
        return _UNPROVEN_BRAKE * max(0.0, _PROVEN_GAIN - mean_gain)

    def observe(self, inputs: Matrix, verdicts: Matrix, outcomes: Matrix) -> None:
        picks = (verdicts + self.corrections(inputs))[:, GAIN] > _PICK
        if picks.any():
            self._gained = _RECORD_DECAY * self._gained + float(outcomes[picks, GAIN].mean())
            self._picks = _RECORD_DECAY * self._picks + 1
        self._moments = _DECAY * self._moments + inputs.T @ np.hstack([inputs, outcomes - verdicts])
        self._weights = self._solved()
