"""Translation edit rate (Snover et al. 2006) with its edit trace. Totals equal sacrebleu's, case-sensitive.

`tokenised` text is cut at spaces; other text as by sacrebleu's `normalized=True, asian_support=True`.
The one departure: no shifts are sought in a segment of more than `ter_shifts.MAX_WORDS` words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ape_engine.text.ter_path import DELETE, INSERT, KEEP, SUBSTITUTE
from ape_engine.text.ter_shifts import Shift, cost, search, shifted
from ape_engine.text.ter_words import Span, reference_words, ter_words, word_spans


class Operation(StrEnum):
    INSERT = "insert"
    DELETE = "delete"
    SUBSTITUTE = "substitute"
    SHIFT = "shift"


@dataclass(frozen=True, slots=True)
class Step:
    """One edit on the way from the hypothesis to the reference, with the positions of its words in each.

    An insertion has no hypothesis word and a deletion no reference word. Only a shift has several.
    """

    operation: Operation
    hypothesis: tuple[int, ...]
    reference: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Alignment:
    steps: tuple[Step, ...]  # the shifts as they were made, then the rest from left to right
    partners: tuple[int | None, ...]  # for each reference word, the hypothesis word that became it
    hypothesis_spans: tuple[Span, ...]  # for each word, its characters in the original string
    reference_spans: tuple[Span, ...]


_OPERATIONS = {INSERT: Operation.INSERT, DELETE: Operation.DELETE, SUBSTITUTE: Operation.SUBSTITUTE}


def ter_edits(hypothesis: str, reference: str, tokenised: bool = False) -> tuple[int, int]:
    """The number of edits, and the number of words in the reference."""
    words, wanted = ter_words(hypothesis, tokenised), reference_words(reference, tokenised)
    shifts, path = _search_words(words, wanted)
    return len(shifts) + cost(path), len(wanted)


def align(hypothesis: str, reference: str, tokenised: bool = False) -> Alignment:
    """The edits that `ter_edits` counts, one step each."""
    words, wanted = ter_words(hypothesis, tokenised), reference_words(reference, tokenised)
    steps, partners = align_words(words, wanted)
    return Alignment(
        steps, partners, word_spans(hypothesis, words, tokenised), word_spans(reference, wanted, tokenised)
    )


def align_words(
    hypothesis: Sequence[str], reference: Sequence[str]
) -> tuple[tuple[Step, ...], tuple[int | None, ...]]:
    """The steps and partners of an `Alignment`, for words that the caller has cut."""
    shifts, path = _search_words(hypothesis, reference)
    order, phrases = list(range(len(hypothesis))), []
    for shift in shifts:
        phrases.append(tuple(order[shift.start : shift.start + shift.length]))
        order = shifted(order, shift)
    steps, partners = _follow(path, order)
    places = {word: place for place, word in enumerate(partners)} if phrases else {}
    moves = [
        Step(Operation.SHIFT, phrase, tuple(places[word] for word in phrase if word in places))
        for phrase in phrases
    ]
    return (*moves, *steps), tuple(partners)


def _follow(path: str, order: list[int]) -> tuple[list[Step], list[int | None]]:
    steps, words = [], iter(order)
    partners: list[int | None] = []
    for move in path:
        word = None if move == INSERT else next(words)
        if move != KEEP:
            here, there = () if word is None else (word,), () if move == DELETE else (len(partners),)
            steps.append(Step(_OPERATIONS[move], here, there))
        if move != DELETE:
            partners.append(word)
    return steps, partners


def _search_words(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[list[Shift], str]:
    if hypothesis == reference:
        return [], KEEP * len(reference)
    letters = {word: chr(number) for number, word in enumerate(dict.fromkeys(reference), 1)}
    spelled = "".join([letters.get(word, "\0") for word in hypothesis])
    return search(spelled, "".join([letters[word] for word in reference]))
