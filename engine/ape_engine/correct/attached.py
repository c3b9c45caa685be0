"""The neural model that is attached to a profile, and how it joins the other proposers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ape_engine.correct.candidates import Offers, Pairs, Weigh, dockets
from ape_engine.correct.glossary import Glossary
from ape_engine.correct.joint_judge import JointJudge, read_judge
from ape_engine.correct.memory.edit_memory import EditMemory, Offer
from ape_engine.errors import ApeError
from ape_engine.neural.proposal import Proposal
from ape_engine.profile.home import Profile
from ape_engine.profile.log import PairLog
from ape_engine.profile.models import Version, shelf_for
from ape_engine.text.edits import Edit

if TYPE_CHECKING:
    from ape_engine.neural.rewriter import Rewriter

# The model's bar rises by `_BRAKE` edits for each unit that the share of its edits which the translator keeps
# falls short of `_KEPT`. The record starts as if six of ten had been kept.
_KEPT, _BRAKE, _RECORD_PRIOR = 0.45, 6.0, (6, 10)
_REMEMBERED = 10_000  # segments


@dataclass(frozen=True, slots=True)
class _Adapted:
    """From `ape retrain`: its judge weighs every proposer's edits."""

    weigh: Weigh
    judge: JointJudge

    def offers(self, pairs: Pairs, memory: EditMemory, glossary: Glossary, bar: float) -> list[Offers]:
        found = dockets(pairs, memory, glossary, self.weigh, self.judge.is_familiar)
        return [self.judge.offers(docket, bar) for docket in found]


class _Remembering:
    """An editor asks again after each confirmed segment, and most of the time about the same edits."""

    def __init__(self, weigh: Weigh) -> None:
        self._weigh = weigh
        self._known: dict[tuple[tuple[str, str], frozenset[tuple[int, int, str]]], list[Proposal]] = {}

    def __call__(self, pairs: Pairs, others: Sequence[Sequence[Edit]]) -> list[list[Proposal]]:
        keys = [
            (pair, frozenset((edit.start, edit.end, edit.replacement) for edit in edits))
            for pair, edits in zip(pairs, others, strict=True)
        ]
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = {key: edits for key, edits in zip(keys, others, strict=True) if key not in self._known}
        self._known.update(zip(new, self._weigh([pair for pair, _ in new], list(new.values())), strict=True))
        return [self._known[key] for key in keys]


@dataclass(frozen=True, slots=True)
class _Installed:
    """From `ape model install`: it has a bar of its own, and where it clashes with the memory, it yields."""

    propose: Callable[[Pairs], list[list[Edit]]]

    def offers(self, pairs: Pairs, memory: EditMemory, glossary: Glossary, bar: float) -> list[Offers]:
        found = unaided(pairs, memory, glossary, bar)
        for offers, edits in zip(found, self.propose(pairs), strict=True):
            offers.learned.extend(Offer(edit, edit.confidence - bar) for edit in edits)
        return found


def unaided(pairs: Pairs, memory: EditMemory, glossary: Glossary, bar: float) -> list[Offers]:
    remembered = memory.offers(pairs, bar)
    return [Offers(glossary.propose(*pair), own) for pair, own in zip(pairs, remembered, strict=True)]


def weighing(rewriter: "Rewriter") -> Weigh:
    from ape_engine.neural.search import Search

    return lambda pairs, others: rewriter.propose(pairs, Search(beam=1), others=others)


class AttachedModel:
    """Follows what other processes adopt or roll back. Without a model, torch is never loaded."""

    def __init__(self, profile: Profile | None, log: PairLog) -> None:
        self._profile, self._log = profile, log
        self._loaded: tuple[object, _Adapted | _Installed] | None = None
        self._brake: tuple[object, float] = None, 0.0

    def offers(self, pairs: Pairs, memory: EditMemory, glossary: Glossary, bar: float = 0) -> list[Offers]:
        """Is called while the log is being read."""
        version = shelf_for(self._profile, self._log.variant).current() if self._profile and pairs else None
        if not version:
            self._loaded = None if pairs else self._loaded
            return unaided(pairs, memory, glossary, bar)
        found = self._model(version).offers(pairs, memory, glossary, bar)
        brake = partial(_braked, self._brake_for(version))
        return [Offers(terms, list(map(brake, learned))) for terms, learned in found]

    def _model(self, version: Version) -> _Adapted | _Installed:
        stamp = version, version.time  # a removed version's number is used again
        if not self._loaded or self._loaded[0] != stamp:
            self._loaded = None  # two need not be in memory at once
            try:
                self._loaded = stamp, _load(version)
            except ApeError as error:
                raise ApeError(f"{error}\n`ape model remove` lets the profile work without it.") from error
        return self._loaded[1]

    def _brake_for(self, version: Version) -> float:
        if (stamp := (self._log.position(), version.time)) != self._brake[0]:
            answers = self._log.latest_verdicts("model", since=version.time)
            kept = (sum(answers) + _RECORD_PRIOR[0]) / (len(answers) + _RECORD_PRIOR[1])
            self._brake = stamp, _BRAKE * max(0.0, _KEPT - kept)
        return self._brake[1]


def _braked(brake: float, offer: Offer) -> Offer:
    return replace(offer, margin=offer.margin - brake) if brake and offer.edit.proposer == "model" else offer


def _load(version: Version) -> _Adapted | _Installed:
    from ape_engine.neural.devices import find_device
    from ape_engine.neural.pretrained.adapter import load_adapter
    from ape_engine.neural.proposer import load_proposer

    if members := version.members():
        return _Installed(load_proposer(members).propose)
    return _Adapted(
        _Remembering(weighing(load_adapter(version.folder, find_device()))), read_judge(version.folder)
    )
