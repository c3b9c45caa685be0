"""What the edit memory's counts say of a segment, and of an edit that another proposer made."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ape_engine.correct.memory.features import Weighing
from ape_engine.profile.index import Index
from ape_engine.text.codes import without_codes
from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.keys import Keyed, grams, source_terms
from ape_engine.text.tokens import Tokens


class Novelty(NamedTuple):
    words: int  # the source's terms, and the MT's words and pairs of words
    new: int  # those of them that the profile has never met


def novelty(index: Index, source: str, mt: str) -> Novelty:
    terms, keys = source_terms(Tokens(source)), grams(Keyed(without_codes(mt)).exact_keys)
    index.terms.load(terms)
    index.grams.load(keys)
    known = [*(index.terms[term] for term in terms), *(index.grams[key] for key in keys)]
    return Novelty(len(known), sum(not each for each in known))


def wordings(index: Index, source: str, mt: str, edits: Sequence[Edit]) -> list[list[float]]:
    """`Weighing.wording` for each edit."""
    keyed = Keyed(mt)
    weighing, before = Weighing(index, source, keyed), keyed.exact_keys
    afters = [Keyed(apply_edits(mt, [edit])).exact_keys for edit in edits]
    index.grams.load(key for keys in (before, *afters) for key in grams(keys))
    found = []
    for after in afters:
        head = min(Prefix.similarity(before, after), len(before) - 1, len(after) - 1)
        tail = Postfix.similarity(before[head:], after[head:])
        found.append(weighing.wording(*(keys[head - 1 : len(keys) - tail + 1] for keys in (before, after))))
    return found
