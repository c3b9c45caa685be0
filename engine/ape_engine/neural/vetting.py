"""Decides which of a model's edits are made: those of a kind that helped on its validation set."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from ape_engine.neural.proposal import Proposal
from ape_engine.neural.regression import logistic, ridge
from ape_engine.text.edits import Edit
from ape_engine.text.tokens import Tokens, shortest_word

# A model that is out of its depth drops or repeats whole clauses, and is sure of it. So an edit may be no
# larger, and its segment no stranger, than is usual among the edits that helped.
_USUAL = 0.95  # a quantile
_SMALL_EDIT = 4.0  # words; this many are always allowed
_FAMILIAR = 1.35  # times the median strangeness is always allowed
_CAUTION = 1.0  # standard deviations by which the edits above a bar must have helped
_RIDGE, _MOST_SAVED = 3.0, 3


@dataclass(frozen=True, slots=True)
class Bar:
    weights: Sequence[float]  # from an edit's features to its worth: the TER edits that it should save
    least_worth: float
    most_words: float
    most_strangeness: float
    slope: float  # of the log-odds that an edit helps, in its worth
    intercept: float

    def __post_init__(self) -> None:
        if len(self.weights) != len(_features(Proposal(Edit(0, 0, "", "", "", ""), 0, 0, 0))):
            raise ValueError("its bar has other features")

    def passing(self, proposals: Sequence[Proposal]) -> list[Edit]:
        return [
            replace(proposal.edit, confidence=self._confidence(worth))
            for proposal in proposals
            if (worth := self.worth(proposal)) >= self.least_worth
        ]

    def worth(self, proposal: Proposal) -> float:
        if proposal.strangeness > self.most_strangeness or _size(proposal.edit) > self.most_words:
            return -math.inf
        return float(np.dot(self.weights, _features(proposal)))

    def _confidence(self, worth: float) -> float:
        return min(max(0.5 + 0.5 * math.tanh((self.slope * worth + self.intercept) / 2), 0.01), 0.99)


def fit_bar(proposals: Sequence[Proposal], savings: Sequence[int]) -> Bar | None:
    """`savings` are the TER edits that each proposal saved. None if no bar is clearly of use."""
    helpful = [proposal for proposal, saving in zip(proposals, savings, strict=True) if saving > 0]
    if not helpful:
        return None
    most_words = max(_SMALL_EDIT, float(np.quantile([_size(each.edit) for each in helpful], _USUAL)))
    middling, strange = np.quantile([each.strangeness for each in helpful], [0.5, _USUAL]).tolist()
    modest = [number for number, proposal in enumerate(proposals) if _size(proposal.edit) <= most_words]
    inputs, saved = np.array([_features(proposals[n]) for n in modest]), np.array(savings)[modest]
    weights = ridge(inputs, saved.clip(-_MOST_SAVED, _MOST_SAVED), _RIDGE)
    odds = logistic(np.column_stack([inputs @ weights, np.ones(len(inputs))]), saved > 0, pull=1)
    limits = 0.0, most_words, max(_FAMILIAR * middling, strange)
    bar = Bar(weights.tolist(), *limits, *odds.tolist())
    return raised(bar, proposals, savings)


def raised(bar: Bar, proposals: Sequence[Proposal], savings: Sequence[int]) -> Bar | None:
    """`bar` or a higher one, whichever most surely saves edits among these. None if neither does."""
    rated = zip(map(bar.worth, proposals), savings, strict=True)
    rated_above = sorted((row for row in rated if row[0] >= bar.least_worth), key=lambda row: -row[0])
    saved = np.array([saving for _, saving in rated_above])
    sure = saved.cumsum() - _CAUTION * np.sqrt((saved**2).cumsum())
    if not len(sure) or sure.max() <= 0:
        return None
    last = int(sure.argmax())
    return replace(bar, least_worth=rated_above[last][0]) if last + 1 < len(sure) else bar


def joint_bar(bars: Sequence[Bar | None]) -> Bar | None:
    """An ensemble's is the mean of its members', if at least half of them have one."""
    rows = [astuple(bar) for bar in bars if bar]
    if 2 * len(rows) < len(bars):
        return None
    return Bar(*(np.mean(column, 0).tolist() for column in zip(*rows, strict=True)))


def _features(proposal: Proposal) -> list[float]:
    old, new = Tokens(proposal.edit.original).words, Tokens(proposal.edit.replacement).words
    growth, moved = len(new) - len(old), sum(word in old for word in new)
    return [
        1.0,
        math.asinh(proposal.gain),
        math.asinh(max(proposal.gain, 0)),
        min(max(proposal.gain, 0), 10) / 4,
        min(proposal.doubt, 2.0),
        min(max(growth, 0), 4),
        min(max(-growth, 0), 4),
        math.log1p(len(new) - moved),
        moved > 0,
    ]


def _size(edit: Edit) -> float:
    """The words that it takes away or that it brings in, whichever are more. Moved words do not count."""
    old, new = Tokens(edit.original).words, Tokens(edit.replacement).words
    lost, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    return max(_words(lost), _words(added))


def _words(tokens: Counter[str]) -> float:
    return sum(count / shortest_word(token) for token, count in tokens.items())
