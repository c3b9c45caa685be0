"""Carries what a model changed back to the original MT string, so that all else survives exactly.

The model's output is compared with its own view of the mt, both written back the same way. Whatever
tokenising and recasing lose is then lost on both sides, and is no change.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from rapidfuzz.distance import Indel

from ape_engine.text.alignment import Alignment
from ape_engine.text.codes import CODE, CODE_RANGE, Kind, kind_of
from ape_engine.text.differences import Difference, changed_spans
from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.tokens import UNSPACED, Tokens, is_word

_Guarded = list[tuple[str, set[int]]]

_REASON = "The neural model learned changes like this one from post-edits."
_UNWRITABLE = re.compile(f"[\x00-\x1f\x7f-\x9f\ufffd-\uffff\u2028\u2029\u2047{CODE_RANGE}]")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+")


def edits_between(
    source: str, mt: str, seen: str, output: str, knows: Callable[[str], bool], join_moves: bool = True
) -> list[Edit]:
    """`seen` is `mt` as the model saw it. A change to what the model cannot see or spell is left out."""
    if output == seen or not output.strip():
        return []
    places, guarded = _places(seen, mt), _guarded(mt)
    edits: list[Edit] = []
    spans = list(changed_spans(Alignment(Tokens(seen), Tokens(output))))
    for start, end, new_start, new_end in _with_moves_joined(spans, seen, output) if join_moves else spans:
        span, replacement = _original_span(mt, places, start, end), output[new_start:new_end]
        if span and mt[span[0] : span[1]] == seen[start:end] and not _UNWRITABLE.search(replacement):
            edit = Edit(*span, seen[start:end], replacement, _REASON, "model")
            if _is_harmless(source, mt, edit, guarded, knows) and (not edits or edits[-1].end < edit.start):
                edits.append(edit)
    return edits if not edits or _is_intact(apply_edits(mt, edits), guarded) else []


def _with_moves_joined(spans: list[Difference], seen: str, output: str) -> Iterator[Difference]:
    """A word that leaves one place and turns up in another makes one edit: half of a move is an error."""
    gone = [_words(seen[span.start : span.end]) for span in spans]
    come = [_words(output[span.new_start : span.new_end]) for span in spans]
    first = last = 0
    for number, span in enumerate(spans):
        partners = (n for n in range(number, len(spans)) if gone[number] & come[n] or come[number] & gone[n])
        last = max(last, number, *partners)
        if number == last:
            yield Difference(spans[first].start, span.end, spans[first].new_start, span.new_end)
            first = number + 1


def _words(text: str) -> set[str]:
    return {word.casefold() for word in Tokens(text).words if is_word(word)}


def _places(seen: str, mt: str) -> dict[int, int]:
    """Where each character of `seen` stands in `mt`."""
    blocks = Indel.opcodes(seen, mt).as_matching_blocks()
    return {block.a + n: block.b + n for block in blocks for n in range(block.size)}


def _original_span(mt: str, places: dict[int, int], start: int, end: int) -> tuple[int, int] | None:
    if start < end:
        return (places[start], places[end - 1] + 1) if start in places and end - 1 in places else None
    if start and start - 1 not in places:
        return None
    place = places[start - 1] + 1 if start else len(mt) - len(mt.lstrip())
    while CODE.match(mt, place) and kind_of(mt[place]) == Kind.CLOSE:  # new words stay outside formatting
        place += 1
    return place, place


def _guarded(text: str) -> _Guarded:
    """Inline codes, placeholders, addresses and file names, in order, with the sides that touch a word."""
    tokens, found = Tokens(text), []
    for position in sorted(tokens.fixed):
        start, end = tokens.start(position), tokens.gap_start(position + 1)
        neighbours = enumerate((text[start - 1 : start], text[end : end + 1]))
        touching = {side for side, each in neighbours if each.isalnum() and not UNSPACED.match(each)}
        found.append((text[start:end], touching))
    return found


def _is_intact(edited: str, guarded: _Guarded) -> bool:
    now = _guarded(edited)
    return len(now) == len(guarded) and all(
        new == old and touching <= touched
        for (new, touching), (old, touched) in zip(now, guarded, strict=True)
    )


def _is_harmless(source: str, mt: str, edit: Edit, guarded: _Guarded, knows: Callable[[str], bool]) -> bool:
    if _strange(edit.original, knows) != _strange(edit.replacement, knows) or _runs_on(mt, edit):
        return False
    # The model does not see a standalone code, and may take it for a missing word.
    neighbours = mt[: edit.start].rstrip()[-1:] + mt[edit.end :].lstrip()[:1]
    if any(kind_of(code) == Kind.ALONE for code in CODE.findall(neighbours)):
        return False
    edited = apply_edits(mt, [edit])
    before, after, wanted = (Counter(_NUMBER.findall(text)) for text in (mt, edited, source))
    invented, lost = after - (before | wanted), (before & wanted) - after
    return not invented and not lost and _is_intact(edited, guarded)


def _runs_on(mt: str, edit: Edit) -> bool:
    """Whether a new word would touch a neighbour that stood apart."""
    before, after = mt[edit.start - 1 : edit.start], mt[edit.end : edit.end + 1]
    edges = (
        (edit.replacement[:1], before, mt[edit.start : edit.start + 1]),
        (edit.replacement[-1:], after, mt[edit.end - 1 : edit.end]),
    )
    return any(
        new.isalnum() and not UNSPACED.match(new) and neighbour.isalnum() and old.isspace()
        for new, neighbour, old in edges
    )


def _strange(text: str, knows: Callable[[str], bool]) -> list[str]:
    """The words that hold a character which the model never learned."""
    return [word for word in text.split(" ") if not all(map(knows, word))]
