"""Checks of spaces, final punctuation and capitals, each against the source's own."""

import re
from collections.abc import Iterator

import regex

from ape_engine.correct.qa.subject import Fault, Subject
from ape_engine.text.placeholders import BLANK
from ape_engine.text.tokens import UNSPACED

_DOUBLED_SPACE = re.compile(r"(?<=\S)[ \xa0\u202f]{2,}+(?=\S)")
_ENDINGS = {
    mark: name
    for name, marks in {
        "a full stop": ".。．｡।॥۔։።។။།",
        "a question mark": "?？؟\u037e፧",
        "an exclamation mark": "!！",
        "a colon": ":：",
        "an ellipsis": "…⋯",
    }.items()
    for mark in marks
}
_CLOSERS = regex.compile(r"""(?r)[\s\0"'\p{Pi}\p{Pf}\p{Pe}\p{Cf}]*""")
_ABBREVIATION = regex.compile(r"(?r)(?:\.\s?\p{L}|\b(?:etc|usw|Inc|Ltd|Co|Corp|Jr)|\b\d\d?)\s?\.")
_NO_FINAL_STOP = frozenset({"th", "lo"})
_FIRST_WORD = regex.compile(r"[^\w\0]*+(\p{L}[\p{L}\p{M}]*+)")
_NOUNS_TAKE_CAPITALS = ("de", "lb")


def outer_spaces(subject: Subject) -> Iterator[Fault]:
    source, target = subject.source, subject.target
    edges = (
        ("start", 0, (0, len(target) - len(target.lstrip()))),
        ("end", -1, (len(target.rstrip()), len(target))),
    )
    for side, index, span in edges:
        wanted, found = source[index:][:1].isspace(), target[index].isspace()
        if found and not wanted:
            yield f"The target has a space at its {side}, and the source has none.", span
        elif wanted and not found and not UNSPACED.search(source + target):
            yield f"The space at the {side} of the source is missing.", None


def doubled_spaces(subject: Subject) -> Iterator[Fault]:
    spaces = list(_DOUBLED_SPACE.finditer(subject.target))
    if spaces and not _DOUBLED_SPACE.search(subject.source):
        yield from (("Several spaces stand together.", found.span()) for found in spaces)


def final_punctuation(subject: Subject) -> Iterator[Fault]:
    wanted, source_end = _ending(subject.source_prose)
    found, end = _ending(subject.target_prose)
    language = subject.target_language
    if language == "el" and subject.target.endswith(";", 0, end):
        found = "a question mark"
    if wanted == found or (language in _NO_FINAL_STOP and not found):
        return
    sides = (subject.source, source_end), (subject.target, end)
    text, stop = sides[0] if wanted else sides[1]
    if not (wanted and found) and _ABBREVIATION.match(text, 0, stop):
        return
    # Japanese asks with か, and then needs no question mark.
    if any(text.endswith(("か", "か。"), 0, stop) for text, stop in sides):
        return
    message = f"The source ends with {wanted or 'no mark'}, the target with {found or 'no mark'}."
    yield message, (end - 1, end) if found else None


def _ending(prose: str) -> tuple[str | None, int]:
    """The last mark inside any closing quotes, brackets and tags, and the place after it."""
    closers = _CLOSERS.match(prose)
    end = closers.start() if closers else len(prose)
    if prose.endswith(("..", "。。"), 0, end):
        return "an ellipsis", end
    return _ENDINGS.get(prose[end - 1 : end]), end


def initial_case(subject: Subject) -> Iterator[Fault]:
    source, target = _first_word(subject.source_prose), _first_word(subject.target_prose)
    if not source or not target:
        return
    ours, theirs = target[1], source[1]
    span = target.start(1), target.start(1) + 1
    # A capital inside the word marks a name or an acronym, which keeps its case anywhere.
    if any(word[1:] != word[1:].lower() for word in (ours, theirs)):
        return
    if theirs[0].isupper() and _is_small(ours[0]):
        yield "The source starts with a capital, the target with a small letter.", span
    has_own_capital = ours in subject.source or subject.target_language in _NOUNS_TAKE_CAPITALS
    if _is_small(theirs[0]) and ours[0].isupper() and not has_own_capital:
        yield "The source starts with a small letter, the target with a capital.", span


def _is_small(letter: str) -> bool:
    """False in Georgian too, whose sentences start without a capital."""
    return letter.title() != letter


def _first_word(prose: str) -> regex.Match[str] | None:
    return _FIRST_WORD.match(prose, len(prose) - len(prose.lstrip(BLANK)))
