"""Chooses, from all that was proposed for a segment, edits that can be made together."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter

from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.placeholders import placeholders
from ape_engine.text.tokens import Tokens, is_word

_BRACKETS = (
    ("(", ")"),
    ("[", "]"),
    ("（", "）"),
    ("「", "」"),
    ("『", "』"),
    ("《", "》"),
    ("【", "】"),
    ("«", "»"),
)
_SINGLY = 20  # edits to marks; among more, the faulty one is not sought
_QUOTE = re.compile('["“”„]')  # which of the curly ones opens depends on the language
_MARK = re.compile(f"{_QUOTE.pattern}|[{re.escape(''.join(map(''.join, _BRACKETS)))}]")


def compatible(mt: str, edits: Iterable[Edit]) -> list[Edit]:
    """Each edit in turn, unless it clashes with an earlier one."""
    chosen: list[Edit] = []
    for edit in edits:
        if fits(mt, edit, chosen):
            chosen.append(edit)
    return chosen


def fits(mt: str, edit: Edit, others: Iterable[Edit]) -> bool:
    return not any(_clash(mt, edit, other) for other in others)


def is_partner(edit: Edit) -> bool:
    """Whether it changes a quote or a bracket and no word, so that it may complete a pair."""
    text = edit.original + edit.replacement
    return bool(_MARK.search(text)) and not any(map(is_word, Tokens(text).words))


def with_pairs_whole(mt: str, edits: list[Edit], partners: Sequence[Edit]) -> list[Edit]:
    """Quotes and brackets change in pairs: an edit to one half takes a partner along, or is dropped."""
    if not any(_MARK.search(edit.original + edit.replacement) for edit in edits):
        return edits
    allowed = _faults(mt)
    faults = _faults(apply_edits(mt, edits))
    for partner in partners:
        if faults > allowed and fits(mt, partner, edits):
            left = _faults(apply_edits(mt, [*edits, partner]))
            if left < faults:
                edits, faults = [*edits, partner], left
    while faults > allowed:
        suspects = [edit for edit in edits if _MARK.search(edit.original + edit.replacement)]
        dropped = [[suspect] for suspect in reversed(suspects)] if len(suspects) <= _SINGLY else [suspects]
        options = [[edit for edit in edits if edit not in gone] for gone in dropped]
        faults, edits = min(((_faults(apply_edits(mt, rest)), rest) for rest in options), key=itemgetter(0))
    return edits


def keeps_placeholders(mt: str, edits: Sequence[Edit]) -> bool:
    """An edit beside a placeholder can change how it reads: `%d` and an added `%`, say."""
    return Counter(placeholders(apply_edits(mt, edits))) == Counter(placeholders(mt))


def _faults(text: str) -> int:
    """Brackets and double quotes with no other half, and quotes that open straight but close otherwise."""
    unmatched = sum(abs(text.count(opening) - text.count(closing)) for opening, closing in _BRACKETS)
    quotes = _QUOTE.findall(text)
    mixed = sum((one == '"') != (other == '"') for one, other in zip(quotes[::2], quotes[1::2], strict=False))
    return unmatched + len(quotes) % 2 + mixed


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
