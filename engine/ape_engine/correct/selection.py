"""Chooses, from all that was proposed for a segment, edits that can be made together."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.placeholders import placeholders
from ape_engine.text.tokens import Tokens

_BRACKETS = ("()", "[]", "（）", "「」", "『』", "《》", "【】", "«»", "‹›")
_QUOTES = ('"', "“”„")  # which of the curly ones opens depends on the language


def compatible(mt: str, edits: Iterable[Edit]) -> list[Edit]:
    """Each edit in turn, unless it clashes with an earlier one."""
    chosen: list[Edit] = []
    for edit in edits:
        if not any(_clash(mt, edit, other) for other in chosen):
            chosen.append(edit)
    return chosen


def with_pairs_whole(mt: str, edits: list[Edit], partners: Sequence[Edit]) -> list[Edit]:
    """Quotes and brackets change in pairs: an edit to one half takes a partner along, or is dropped."""
    before = _unpaired(mt)
    if _unpaired(apply_edits(mt, edits)) <= before:
        return edits
    for partner in partners:
        joined = compatible(mt, [*edits, partner])
        if _unpaired(apply_edits(mt, joined)) < _unpaired(apply_edits(mt, edits)):
            edits = joined
    while broken := _unpaired(apply_edits(mt, edits)) - before:
        marks = set("".join(broken))
        edits = [edit for edit in edits if marks.isdisjoint(edit.original + edit.replacement)]
    return edits


def keeps_placeholders(mt: str, edits: Sequence[Edit]) -> bool:
    """An edit beside a placeholder can change how it reads: `%d` and an added `%`, say."""
    return Counter(placeholders(apply_edits(mt, edits))) == Counter(placeholders(mt))


def _unpaired(text: str) -> set[str]:
    unpaired = {pair for pair in _BRACKETS if text.count(pair[0]) != text.count(pair[1])}
    return unpaired.union(marks for marks in _QUOTES if sum(map(text.count, marks)) % 2)


def _clash(mt: str, one: Edit, other: Edit) -> bool:
    """Neighbours clash too where one inserts or deletes at their shared gap, or both bring in one word."""
    left, right = sorted((one, other), key=lambda edit: (edit.start, edit.end))
    if left.end > right.start:
        return True
    if mt[left.end : right.start].strip():
        return False
    ours, theirs = Tokens(left.replacement).words, Tokens(right.replacement).words
    both_replace = ours and theirs and left.original.strip() and right.original.strip()
    return not both_replace or not set(ours).isdisjoint(theirs)
