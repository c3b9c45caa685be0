"""Adapts the judge to one profile, from what its proposals really saved.

Each confirmed segment tells the worth of every proposal for it, withheld ones too. A ridge regression on
the judge's errors corrects its verdicts, and brakes raise the bar until its picks have proved useful, and
while the translator leaves much of the MT as it came.
"""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ape_engine.correct.judge import GAIN, HELPS, LOSS, Judge, Matrix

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


class Calibration:
    def __init__(self, judge: Judge, row: Any = None) -> None:
        """`row` is what `as_row` gave. One that was made for other weights is of no use."""
        self._judge = judge
        self._prior = np.diag([_BAND_PRIOR] * (len(_BANDS) + 1) + [_FEATURE_PRIOR] * len(judge.mean))
        size = len(self._prior)
        self.habits, self._record = Habits(), (0.0, 0.0)
        self._moments = np.zeros((size, size + 3))  # the inputs times themselves, then times the errors
        self._weights: Matrix | None = None
        if row and row[0] == judge.stamp:
            self.habits, self._record = Habits(*row[1]), row[2]
            self._moments = np.frombuffer(row[3]).reshape(self._moments.shape)

    def as_row(self) -> Any:
        return self._judge.stamp, astuple(self.habits), self._record, self._moments.tobytes()

    def worth(self, features: Matrix) -> tuple[list[float], list[float]]:
        """For each proposal, how far it clears the bar, in edits, and the chance that it helps."""
        inputs, verdicts = self._weigh(features)
        verdicts += inputs @ self._corrections()
        margins = verdicts[:, GAIN] - _RISK * np.maximum(verdicts[:, LOSS], 0) - self._bar()
        return margins.tolist(), np.clip(verdicts[:, HELPS], 0.01, 0.99).tolist()

    def observe(self, features: Matrix, outcomes: Matrix) -> None:
        """Takes one segment's proposals, and what each would have done."""
        inputs, verdicts = self._weigh(features)
        picks = verdicts[:, GAIN] + inputs @ self._corrections()[:, GAIN] > _PICK
        if picks.any():
            gain, count = self._record
            self._record = (
                _RECORD_DECAY * gain + float(outcomes[picks, GAIN].mean()),
                _RECORD_DECAY * count + 1,
            )
        self._moments = _DECAY * self._moments + inputs.T @ np.hstack([inputs, outcomes - verdicts])
        self._weights = None

    def _bar(self) -> float:
        mean_gain = (self._record[0] + _RECORD_PRIOR[0]) / (self._record[1] + _RECORD_PRIOR[1])
        unproven, unedited = _PROVEN_GAIN - mean_gain, _BUSY_RATE - self.habits.edits_usually
        return _BAR + _UNPROVEN_BRAKE * max(0.0, unproven) + _GOOD_MT_BRAKE * max(0.0, unedited)

    def _weigh(self, features: Matrix) -> tuple[Matrix, Matrix]:
        inputs, verdicts = self._judge.weigh(features)
        place = np.interp(verdicts[:, GAIN], _BANDS, np.arange(len(_BANDS)))
        bands = np.maximum(1 - np.abs(place[:, None] - np.arange(len(_BANDS))), 0)
        return np.hstack([bands, np.ones((len(inputs), 1)), inputs]), verdicts

    def _corrections(self) -> Matrix:
        if self._weights is None:
            solved = np.linalg.solve(self._moments[:, :-3] + self._prior, self._moments[:, -3:])
            self._weights = solved.astype(np.float64, copy=False)
        return self._weights
