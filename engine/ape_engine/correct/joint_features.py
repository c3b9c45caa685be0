"""The numbers by which a profile's joint judge weighs a candidate, whoever proposed it."""

from math import asinh, exp, log, log1p, tanh

from rapidfuzz.distance import Indel, Levenshtein

from ape_engine.correct.candidates import Candidate
from ape_engine.neural.proposal import Fork
from ape_engine.text.tokens import Tokens, is_word


def features(candidate: Candidate) -> list[float]:
    """A change here changes what stored judges mean: it needs a new `joint_judge.VERSION`."""
    proposal, offer, term, wording = candidate
    old, new = Tokens(proposal.edit.original).words, Tokens(proposal.edit.replacement).words
    size = min(Levenshtein.distance(old, new), 6)
    gone, come = set(old).difference(new), set(new).difference(old)
    chance = offer.edit.confidence if offer else 0.0
    return [
        *_fork(proposal.alone, size),
        *_fork(proposal.among, size),
        proposal.suspicion / 2,
        proposal.segment_suspicion,
        min(proposal.doubt, 2.0),
        proposal.is_own,
        proposal.neighbours == 1,  # most often half of a move
        proposal.neighbours > 1,
        bool(term),
        bool(offer),
        chance,
        offer.gain if offer else 0.0,
        max(offer.gain, 0.0) if offer else 0.0,
        log(max(size, 1)),
        min(max(len(new) - len(old), 0), 4),
        min(max(len(old) - len(new), 0), 4),
        not old,
        not new,
        log1p(len(set(old) & set(new))),
        not gone and not come,
        not any(map(is_word, gone | come)),
        Indel.normalized_similarity("".join(old).lower(), "".join(new).lower()),
        *wording,
    ]


def _fork(fork: Fork, size: int) -> list[float]:
    lead = tanh((fork.new - fork.old) / 6)
    return [
        asinh(fork.gain / 2),
        lead,
        lead * size,
        exp(fork.new),
        exp(fork.new / 3),
        exp(fork.new / 3) * size,
        exp(fork.old / 3),
        exp(fork.old / 3) * size,
        exp(fork.first_new),
        exp(fork.first_old / 2),
        asinh(fork.after),
        asinh(fork.blind / 3),
    ]
