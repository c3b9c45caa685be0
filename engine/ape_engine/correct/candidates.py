"""Gathers every proposer's edits for a segment, with all that the model and the memory know of each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ape_engine.correct.glossary import Glossary
from ape_engine.correct.memory.edit_memory import EditMemory, Offer
from ape_engine.correct.memory.traces import Novelty
from ape_engine.neural.proposal import Proposal
from ape_engine.text.edits import Edit, apply_edits

Pairs = Sequence[tuple[str, str]]
Weigh = Callable[[Pairs, Sequence[Sequence[Edit]]], list[list[Proposal]]]  # a model: its edits, then these

_MOST_REMEMBERED, _LEAST_CHANCE = 5, 0.08  # of the memory's offers, the model weighs only the likeliest


class Offers(NamedTuple):
    """For one segment."""

    terms: list[Edit]  # the glossary's
    learned: list[Offer]  # best first


class Candidate(NamedTuple):
    proposal: Proposal
    offer: Offer | None  # if the memory proposed it too
    term: Edit | None  # if the glossary did
    wording: list[float]


class Docket(NamedTuple):
    unweighed: Offers
    candidates: list[Candidate]
    novelty: Novelty


def dockets(
    pairs: Pairs,
    memory: EditMemory,
    glossary: Glossary,
    weigh: Weigh,
    is_familiar: Callable[[Novelty], bool] = lambda _: True,
) -> list[Docket]:
    """The model is not asked about a segment that is unfamiliar."""
    found = [
        Docket(Offers(glossary.propose(*pair), remembered), [], novelty)
        for pair, remembered, novelty in zip(
            pairs, memory.offers(pairs, every=True), memory.novelties(pairs), strict=True
        )
    ]
    asked = [(pair, docket) for pair, docket in zip(pairs, found, strict=True) if is_familiar(docket.novelty)]
    others = [[*docket.unweighed.terms, *_likeliest(docket.unweighed.learned)] for _, docket in asked]
    for (pair, docket), proposals in zip(asked, weigh([pair for pair, _ in asked], others), strict=True):
        docket.candidates.extend(_candidates(memory, *pair, docket.unweighed, proposals))
    return found


def _likeliest(offers: Sequence[Offer]) -> list[Edit]:
    edits = (offer.edit for offer in offers if offer.edit.confidence >= _LEAST_CHANCE)
    return sorted(edits, key=lambda edit: -edit.confidence)[:_MOST_REMEMBERED]


def _candidates(
    memory: EditMemory, source: str, mt: str, offers: Offers, proposals: list[Proposal]
) -> list[Candidate]:
    """Edits that lead to the same text are one candidate. One that the model cannot see is none."""
    distinct: dict[str, Proposal] = {}
    for proposal in proposals:
        if proposal.gain:
            distinct.setdefault(apply_edits(mt, [proposal.edit]), proposal)
    if not distinct:
        return []
    remembered = {apply_edits(mt, [offer.edit]): offer for offer in reversed(offers.learned)}
    terms = {apply_edits(mt, [edit]): edit for edit in offers.terms}
    wordings = memory.wordings(source, mt, [each.edit for each in distinct.values()])
    return [
        Candidate(proposal, remembered.get(text), terms.get(text), wording)
        for (text, proposal), wording in zip(distinct.items(), wordings, strict=True)
    ]
