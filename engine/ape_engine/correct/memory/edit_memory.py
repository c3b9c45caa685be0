"""The edit memory as the editor uses it: it learns segments, and offers the edits that the judge passes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ape_engine.correct.calibration import Calibration, Habits, Trial
from ape_engine.correct.gain import Gain
from ape_engine.correct.judge import Mask, observed, shipped_judge
from ape_engine.correct.memory import store, traces
from ape_engine.correct.memory.features import Weighing
from ape_engine.correct.memory.proposals import Proposal, propose
from ape_engine.correct.memory.support import Support
from ape_engine.profile.index import Index, State
from ape_engine.profile.records import Logged
from ape_engine.text.edits import Edit
from ape_engine.text.keys import Keyed
from ape_engine.text.segment import LONGEST_SEGMENT, Triplet

_MOST_PROPOSALS = 200  # a segment with more is a table or a list, and is left alone
# A rule that never failed clears any bar: after three segments unless the judge doubts it, and after five.
_STEADY, _DOUBT, _CERTAIN = 3, 0.35, 5
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Offer:
    edit: Edit
    margin: float  # expected edits saved, above the profile's bar; below 0 it only completes a pair of quotes
    gain: float = 0.0  # expected edits saved
    is_steady: bool = False
    middle_case: int = 0  # the median of the log entries in which its rule held

    def against(self, bar: float) -> "Offer":
        """Where the bar is higher by so much."""
        margin = max(self.margin - bar, 0.01) if self.is_steady else self.margin - bar
        return Offer(self.edit, margin, self.gain, self.is_steady, self.middle_case)


class EditMemory:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._row: object = None
        self._calibration: Calibration | None = None

    def offers(
        self, pairs: Sequence[tuple[str, str]], bar: float = 0, every: bool = False
    ) -> list[list[Offer]]:
        """For each source and MT, the edits worth making, best first. They may overlap.

        `bar` adds to the profile's own. With `every`, those below it come too.
        """
        with self.index.reading():
            if not store.totals(self.index).segments:
                return [[] for _ in pairs]
            calibration = self._calibrated()
            weighed = weigh(self.index, pairs, calibration.habits)
        found = [proposal for _, proposals, _ in weighed for proposal in proposals]
        features = np.array([row for _, _, rows in weighed for row in rows])
        verdicts = zip(*calibration.worth(features, _is_style(found)), strict=True) if found else iter(())
        return [
            _offers(mt, [(p, *next(verdicts)) for p in proposals], bar, every) for mt, proposals, _ in weighed
        ]

    def novelties(self, pairs: Sequence[tuple[str, str]]) -> list[traces.Novelty]:
        with self.index.reading():
            return [traces.novelty(self.index, *(text[:LONGEST_SEGMENT] for text in pair)) for pair in pairs]

    def wordings(self, source: str, mt: str, edits: Sequence[Edit]) -> list[list[float]]:
        with self.index.reading():
            return traces.wordings(self.index, source, mt, edits)

    @contextmanager
    def learning(self) -> Iterator[None]:
        """One transaction around any number of calls to `learn` and `unlearn`."""
        try:
            with self.index.writing():
                calibration = self._calibrated()
                yield
                self._row = calibration.as_row()
                self.index.state.put(State.CALIBRATION, self._row)
        except BaseException:
            self._calibration = None
            raise

    def learn(self, logged: Logged, calibrate: bool) -> None:
        _, source, mt, pe = logged
        if max(len(source), len(mt or ""), len(pe)) > LONGEST_SEGMENT:
            return
        if calibrate and mt and not self.index.twins[store.twin_key(source, mt, pe)]:
            calibration = self._calibrated()
            if trial := rehearse(self.index, Triplet(source, mt, pe), calibration.habits):
                calibration.observe(trial)
        store.add(self.index, *logged)

    def unlearn(self, entry: int) -> None:
        store.remove(self.index, entry)

    def examples(self, numbers: Sequence[int]) -> dict[int, Triplet]:
        with self.index.reading():
            self.index.segments.load(numbers)
            found = {number: store.Past(*row) for number in numbers if (row := self.index.segments[number])}
        return {number: Triplet(past.source, past.mt or "", past.pe) for number, past in found.items()}

    def _calibrated(self) -> Calibration:
        row = self.index.state[State.CALIBRATION]
        if self._calibration is None or row is not self._row:
            self._calibration, self._row = Calibration(shipped_judge(), row), row
        return self._calibration


def weigh(
    index: Index, pairs: Sequence[tuple[str, str]], habits: Habits
) -> list[tuple[str, list[Proposal], list[list[float]]]]:
    """Each MT with its proposals and their features."""
    keyed = [Keyed(mt if max(len(source), len(mt)) <= LONGEST_SEGMENT else "") for source, mt in pairs]
    weighed, ways = [], habits.features()
    for (source, _), mt, found in zip(pairs, keyed, store.find_windows(index, keyed), strict=True):
        proposals = propose(index, source, mt, found)
        if len(proposals) > _MOST_PROPOSALS:
            proposals = []
        rows = Weighing(index, source, mt).features(proposals) if proposals else []
        weighed.append((mt.text, proposals, [row + ways for row in rows]))
    return weighed


def rehearse(index: Index, triplet: Triplet, habits: Habits) -> Trial | None:
    """The proposals that a segment gets before it is learned, and what each would have done."""
    source, mt, pe = triplet
    [(_, proposals, features)] = weigh(index, [(source, mt)], habits)
    gain = Gain(mt, pe)
    gains = [gain.of(mt[: p.start] + p.replacement + mt[p.end :]) for p in proposals]
    rates = [p.supports[0].rate for p in proposals]
    habits.observe(mt.split() != pe.split(), rates, gains)
    return Trial(np.array(features), _is_style(proposals), observed(gains)) if proposals else None


def _is_style(proposals: list[Proposal]) -> Mask:
    return np.array([proposal.is_style for proposal in proposals])


def _offers(
    mt: str, verdicts: list[tuple[Proposal, float, float, float]], bar: float, every: bool
) -> list[Offer]:
    steady = [_is_steady(proposal.supports[0], chance) for proposal, _, chance, _ in verdicts]
    if not (every or any(steady) or any(margin > bar for _, margin, _, _ in verdicts)):
        return []
    offers = [
        Offer(_edit(mt, p, chance), margin, gain, is_steady, _middle_case(p)).against(bar)
        for (p, margin, chance, gain), is_steady in zip(verdicts, steady, strict=True)
        if every or is_steady or margin > bar or p.is_style
    ]
    return sorted(offers, key=lambda offer: -offer.margin)


def _middle_case(proposal: Proposal) -> int:
    held = proposal.supports[0].held
    return held[len(held) // 2][0]


def _is_steady(support: Support, confidence: float) -> bool:
    needed = _CERTAIN if confidence < _DOUBT else _STEADY
    return len(support.held) == len(support.cases) and len({case[0] for case in support.held}) >= needed


def _edit(mt: str, proposal: Proposal, confidence: float) -> Edit:
    support = max(proposal.supports, key=lambda support: support.rate)
    held, seen = len(support.held), len(support.cases)
    place = " in this context" if proposal.anchor(support) else ""
    if held < seen:
        reason = f"You made this change {held} of the last {seen} times{place}."
    else:
        reason = (
            f"You made this change {('once', 'twice')[held - 1] if held < 3 else f'{held} times'}{place}."
        )
    numbers = sorted({case[0] for each in proposal.supports for case in each.held}, reverse=True)
    start, end = proposal.start, proposal.end
    evidence = tuple(numbers[:_EXAMPLES])
    return Edit(start, end, mt[start:end], proposal.replacement, reason, "memory", confidence, evidence)
