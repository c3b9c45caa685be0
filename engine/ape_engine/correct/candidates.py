"""Gathers every proposer's edits for a segment, with all that the model and the memory know of each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ape_engine.correct.glossary import Glossary
from ape_engine.correct.memory.edit_memory import EditMemory, Offer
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
    words: int = 0
    new_words: int = 0  # that the profile has never met


def dockets(pairs: Pairs, memory: EditMemory, glossary: Glossary, weigh: Weigh) -> list[Docket]:
    found = [
        Offers(glossary.propose(*pair), remembered)
        for pair, remembered in zip(pairs, memory.offers(pairs, least_chance=_LEAST_CHANCE), strict=True)
    ]
    proposed = weigh(pairs, [[*each.terms, *_likeliest(each.learned)] for each in found])
    return [_docket(memory, *row) for row in zip(pairs, found, proposed, strict=True)]


def _likeliest(offers: Sequence[Offer]) -> list[Edit]:
    edits = (offer.edit for offer in offers if offer.edit.confidence >= _LEAST_CHANCE)
    return sorted(edits, key=lambda edit: -edit.confidence)[:_MOST_REMEMBERED]


def _docket(memory: EditMemory, pair: tuple[str, str], offers: Offers, proposals: list[Proposal]) -> Docket:
    """Edits that lead to the same text are one candidate. One that the model cannot see is none."""
    source, mt = pair
    distinct: dict[str, Proposal] = {}
    for proposal in proposals:
        if proposal.gain:
            distinct.setdefault(apply_edits(mt, [proposal.edit]), proposal)
    if not distinct:
        return Docket(offers, [])
    remembered = {apply_edits(mt, [offer.edit]): offer for offer in reversed(offers.learned)}
    terms = {apply_edits(mt, [edit]): edit for edit in offers.terms}
    words, new_words, wordings = memory.traces(source, mt, [each.edit for each in distinct.values()])
    candidates = [
        Candidate(proposal, remembered.get(text), terms.get(text), wording)
        for (text, proposal), wording in zip(distinct.items(), wordings, strict=True)
    ]
    return Docket(offers, candidates, words, new_words)
