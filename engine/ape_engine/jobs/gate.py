"""Fits the judge for a new adapter, and tries both against the profile's present set-up on held-back work."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ape_engine.correct.attached import AttachedModel, unaided
from ape_engine.correct.candidates import Docket, Offers, Pairs, Weigh, dockets
from ape_engine.correct.corrector import settled
from ape_engine.correct.decisions import Decisions
from ape_engine.correct.gain import Gain
from ape_engine.correct.glossary import Glossary
from ape_engine.correct.joint_judge import JointJudge, fit_judge
from ape_engine.correct.memory.edit_memory import EditMemory
from ape_engine.correct.memory.follower import CALIBRATING, Progress
from ape_engine.profile.index import Index
from ape_engine.profile.log import PairLog
from ape_engine.profile.records import Logged
from ape_engine.text.edits import apply_edits
from ape_engine.text.scores import Comparison, compare, looks_tokenised
from ape_engine.text.segment import Triplet
from ape_engine.text.ter import ter_edits

_FOLDS = 5
_STEP, _LEARNED_STEP = 250, 1_000  # segments between two reports of progress
_CHANCE = 0.1  # two-sided: one adapter in twenty that is of no use gets through
_BETTER_FOR_EACH_WORSE = 1.3

Found = TypeVar("Found")


@dataclass(frozen=True, slots=True)
class Trial:
    """Each comparison's "after" is the new adapter."""

    judge: JointJudge | None
    raw: Comparison  # against the MT as it came
    unaided: Comparison  # against the memory and the glossary
    present: Comparison  # against the set-up in use, on the segments that its model never saw

    @property
    def objection(self) -> str | None:
        """Between two adapters the better may win narrowly, but to be of use at all must be beyond doubt."""
        if max(self.raw.ter_delta, self.unaided.ter_delta, self.present.ter_delta) >= 0:
            return "it would not save you any work"
        if self.unaided.p_value >= _CHANCE:
            return "its gain is so small that it could be chance"
        if self.raw.better < _BETTER_FOR_EACH_WORSE * self.raw.worse:
            return "it makes too many segments worse"
        return None


def memory_of(entries: Sequence[Logged], progress: Progress) -> EditMemory:
    """An edit memory that has not seen the held-back segments either."""
    memory = EditMemory(Index(None))
    for start in range(0, len(entries), _LEARNED_STEP):
        progress(start, len(entries))
        with memory.learning():
            for number, entry in enumerate(entries[start : start + _LEARNED_STEP], start):
                memory.learn(entry, calibrate=len(entries) - number <= CALIBRATING)
    return memory


class Gate:
    def __init__(self, log: PairLog, memory: EditMemory, held_back: Sequence[Triplet]) -> None:
        self._log, self._memory, self._triplets = log, memory, held_back
        self._pairs = [(source, mt) for source, mt, _ in held_back]
        self._tokenised = looks_tokenised(triplet.pe for triplet in held_back)
        with log.reading():
            self._glossary = Glossary(log.terms())

    def dockets(self, weigh: Weigh, progress: Progress) -> list[Docket]:
        return list(
            self._in_steps(lambda pairs: dockets(pairs, self._memory, self._glossary, weigh), progress)
        )

    def texts_with(self, model: AttachedModel, progress: Progress) -> list[str]:
        def offers(pairs: Pairs) -> list[Offers]:
            with self._log.reading():
                return model.offers(pairs, self._memory, self._glossary)

        return self._texts(list(self._in_steps(offers, progress)))

    def trial(
        self, found: Sequence[Docket], present: Sequence[str], spoiled: Collection[int], last_entry: int
    ) -> Trial:
        """Each segment is corrected by a judge that was fitted on the others alone.

        `spoiled` are the positions of those that the present model was trained on.
        """
        savings = [self._savings(*row) for row in zip(self._triplets, found, strict=True)]
        offers = unaided(self._pairs, self._memory, self._glossary, 0)
        plain = self._texts(offers)
        for fold in range(_FOLDS):
            start, stop = (len(found) * part // _FOLDS for part in (fold, fold + 1))
            if judge := fit_judge(
                [*found[:start], *found[stop:]], savings[:start] + savings[stop:], last_entry
            ):
                offers[start:stop] = map(judge.offers, found[start:stop])
        new, (_, mt, pe) = self._texts(offers), zip(*self._triplets, strict=True)
        fair = [number for number in range(len(new)) if number not in spoiled]
        return Trial(
            fit_judge(found, savings, last_entry),
            compare(mt, new, pe, self._tokenised),
            compare(plain, new, pe, self._tokenised),
            compare(
                [present[n] for n in fair], [new[n] for n in fair], [pe[n] for n in fair], self._tokenised
            ),
        )

    def _savings(self, triplet: Triplet, docket: Docket) -> list[int]:
        """TER does not count spaces, but the translator has to mend them."""
        _, mt, pe = triplet
        texts = [apply_edits(mt, [candidate.proposal.edit]) for candidate in docket.candidates]
        before, squeezed = ter_edits(mt, pe, self._tokenised)[0], "".join(mt.split())
        return [
            before - ter_edits(text, pe, self._tokenised)[0]
            or (Gain(mt, pe).of(text) if "".join(text.split()) == squeezed else 0)
            for text in texts
        ]

    def _texts(self, offers: Sequence[Offers]) -> list[str]:
        with self._log.reading():
            decisions = Decisions(self._log)
            return [
                apply_edits(mt, settled(source, mt, (), own, self._glossary, decisions))
                for (source, mt), own in zip(self._pairs, offers, strict=True)
            ]

    def _in_steps(self, work: Callable[[Pairs], list[Found]], progress: Progress) -> Iterator[Found]:
        """Segments of one length go together, which spares padding."""
        order = sorted(range(len(self._pairs)), key=lambda number: len(self._pairs[number][1]))
        found: dict[int, Found] = {}
        for start in range(0, len(order), _STEP):
            progress(start, len(order))
            numbers = order[start : start + _STEP]
            found.update(zip(numbers, work([self._pairs[number] for number in numbers]), strict=True))
        return (found[number] for number in range(len(order)))
