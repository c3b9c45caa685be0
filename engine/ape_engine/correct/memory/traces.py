"""What the edit memory's counts say of a segment, and of an edit that another proposer made."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ape_engine.correct.memory.features import Weighing
from ape_engine.profile.index import Index
from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.keys import Keyed, grams


class Traces(NamedTuple):
    words: int  # the source's terms, and the MT's words and pairs of words
    new_words: int  # those that the profile has never met
    wordings: list[list[float]]  # for each edit, `Weighing.wording`


def traces(index: Index, source: str, mt: str, edits: Sequence[Edit]) -> Traces:
    keyed = Keyed(mt)
    weighing, before = Weighing(index, source, keyed), keyed.exact_keys
    afters = [Keyed(apply_edits(mt, [edit])).exact_keys for edit in edits]
    index.grams.load(key for keys in (before, *afters) for key in grams(keys))
    wordings = []
    for after in afters:
        head = min(Prefix.similarity(before, after), len(before) - 1, len(after) - 1)
        tail = Postfix.similarity(before[head:], after[head:])
        wordings.append(
            weighing.wording(*(keys[head - 1 : len(keys) - tail + 1] for keys in (before, after)))
        )
    known = [*weighing.counts.values(), *(index.grams[key] for key in grams(before))]
    return Traces(len(known), sum(not each for each in known), wordings)
