"""What became of a run of MT words, in a form that can be done again to another segment."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ape_engine.text.alignment import SHORT_WORD, Alignment
from ape_engine.text.codes import CODE, Kind, code, number_of
from ape_engine.text.keys import is_figure
from ape_engine.text.tokens import Tokens, is_word, shortest_word, with_digits

_LONGEST_WINDOW, _LONGEST_REPLACEMENT = 12, 16  # words; twice as many characters where there are no spaces
_BRIDGE = 3  # kept words between two changes that may be one reordering

KEPT, OTHER = 0, 1  # left alone; changed in a way that no rule can repeat
LEFT, RIGHT = 1, 2


class Rule(NamedTuple):
    text: str  # code n stands for the window's nth figure
    gap_before: str | None  # None leaves the gap as it is
    gap_after: str | None
    follows_case: bool  # the first letter takes the case of the one that it replaces
    zero: str  # the zero of the script that figures are written in, if that changes


Outcome = int | Rule


def windows(alignment: Alignment) -> set[tuple[int, int]]:
    """The runs of MT words worth a rule: each change alone, with a neighbour, and with changes near it."""
    mt = alignment.mt
    longest = _LONGEST_WINDOW * _tokens_to_a_word(mt)
    return {
        (first, stop)
        for window in _candidate_windows(alignment)
        for first, stop in _meaningful(mt, *window)
        if stop - first <= longest and mt.fixed.isdisjoint(range(first, stop))
    }


def _tokens_to_a_word(text: Tokens) -> int:
    return 2 if text.is_unspaced else 1


def _meaningful(mt: Tokens, first: int, stop: int) -> Iterator[tuple[int, int]]:
    """The window, or where it is too few characters to be a word, each way of making it long enough."""
    if 0 <= first < stop <= len(mt):
        size = max(stop - first, min(map(shortest_word, mt.words[first:stop])))
        yield from (
            (start, start + size) for start in range(max(stop - size, 0), min(first, len(mt) - size) + 1)
        )


def _candidate_windows(alignment: Alignment) -> Iterator[tuple[int, int]]:
    spans = {(block.first, block.stop) for block in alignment.changes + alignment.pieces}
    for first, stop in spans.union((gap, gap) for gap in alignment.respaced):
        yield from ((first, stop), (first - 1, stop), (first, stop + 1))
        if first == stop:
            yield first - 1, stop + 1
    changes = alignment.changes
    for index, change in enumerate(changes):
        for previous, later in zip(changes[index : index + 3], changes[index + 1 :], strict=False):
            if later.first - previous.stop > _BRIDGE:
                break
            yield change.first, later.stop


def outcome(alignment: Alignment, first: int, stop: int) -> Outcome:
    mt, pe = alignment.mt, alignment.pe
    counterpart = alignment.counterpart(first, stop)
    if counterpart is None:
        return OTHER
    pe_first, pe_stop = counterpart
    old, new = mt.between(first, stop), pe.between(pe_first, pe_stop)
    before = after = None
    if new:
        if first and pe_first and mt.gaps[first] != pe.gaps[pe_first]:
            before = _new_gap(alignment, first, first - 1, pe_first, pe.gaps[pe_first])
        if stop < len(mt) and pe_stop < len(pe) and mt.gaps[stop] != pe.gaps[pe_stop]:
            after = _new_gap(alignment, stop - 1, stop, pe_stop - 1, pe.gaps[pe_stop])
    if old == new and before is None and after is None:
        return KEPT
    too_long = pe_stop - pe_first > _LONGEST_REPLACEMENT * _tokens_to_a_word(pe)
    # Half of a reordering would drop a word, or double it.
    half_a_move = any(
        (first <= went < stop) != (pe_first <= came < pe_stop) for went, came in alignment.moves
    )
    if too_long or half_a_move or not pe.fixed.isdisjoint(range(pe_first, pe_stop)):
        return OTHER
    slotted = _with_slots(_figures(mt, first, stop), pe, pe_first, pe_stop)
    if slotted is None:
        return OTHER
    text, zero = slotted
    follows_case = _follows_case(old, text)
    return Rule(text[0].lower() + text[1:] if follows_case else text, before, after, follows_case, zero)


def ties(alignment: Alignment, first: int, stop: int) -> int:
    """The sides on which the window's change went on into another word of substance, as in a term."""
    words, kept = alignment.mt.words, alignment.kept
    found = 0
    for side, edge, beyond in (
        (LEFT, first, range(first - 1, -1, -1)),
        (RIGHT, stop - 1, range(stop, len(kept))),
    ):
        if not kept[edge] and any(
            len(words[n]) > SHORT_WORD for n in takewhile(lambda n: not kept[n], beyond)
        ):
            found |= side
    return found


def rewrite(rule: Rule, mt: Tokens, first: int, stop: int) -> str:
    """What the rule puts in place of the window's words."""
    text = rule.text
    if rule.follows_case and mt.words[first][0].isupper():
        text = text[0].upper() + text[1:]
    if CODE.search(text):
        figures = [
            with_digits(figure, rule.zero) if rule.zero else figure for figure in _figures(mt, first, stop)
        ]
        text = CODE.sub(lambda slot: figures[number_of(slot[0]) - 1], text)
    return text


def _new_gap(alignment: Alignment, edge: int, neighbour: int, pe_edge: int, gap: str) -> str | None:
    """The gap at a window's edge, if its change is the window's doing and not the neighbour's."""
    word, beside = alignment.mt.words[edge], alignment.mt.words[neighbour]
    new_word = alignment.pe.words[pe_edge]
    if is_word(word) != is_word(new_word):
        return gap
    if not alignment.kept[neighbour]:
        return None
    owns_gap = not is_word(word) or (beside.isdecimal() and not word.isdecimal())
    return gap if owns_gap else None


def _follows_case(old: str, new: str) -> bool:
    if not new or new[0].swapcase().swapcase() != new[0] or len(new[0].swapcase()) > 1:
        return False
    if old[0].isupper() and new[0].isupper():
        return not new[1:2].isupper() and not old[1:2].isupper()
    return old[0].islower() and new[0].islower()


def _figures(tokens: Tokens, first: int, stop: int) -> list[str]:
    return list(filter(is_figure, tokens.words[first:stop]))


def _with_slots(figures: list[str], pe: Tokens, first: int, stop: int) -> tuple[str, str] | None:
    """The replacement with a slot for each figure, and their script. None if a figure was lost."""
    if not figures:
        return pe.between(first, stop), ""
    waiting = {number: with_digits(figure) for number, figure in enumerate(figures, 1)}
    parts: list[str] = []
    zero = ""
    for word, gap in zip(pe.words[first:stop], pe.gaps[first:stop], strict=True):
        if is_figure(word):
            number = next((n for n, value in waiting.items() if value == with_digits(word)), None)
            if number is None:
                return None
            del waiting[number]
            if word != figures[number - 1]:
                zero = chr(ord(word[0]) - int(word[0]))
            word = code(Kind.ALONE, number)
        parts += gap, word
    return None if waiting else ("".join(parts[1:]), zero)
