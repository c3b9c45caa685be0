"""Checks of what must be carried over unchanged: inline codes, placeholders and addresses."""

import re
from collections import Counter
from collections.abc import Iterator

from ape_engine.correct.qa.subject import Fault, Subject
from ape_engine.text.addresses import address_spans
from ape_engine.text.codes import CODE, Kind, kind_of, number_of, show_codes
from ape_engine.text.placeholders import (
    PLURAL_FORMS,
    is_icu_message,
    is_icu_skeleton,
    may_be_prose,
    placeholder_spans,
    placeholders,
)

_Item = tuple[str, tuple[int, int]]  # what is compared, and where it stands

_POSITION = re.compile(r"(?<=^%)\d+\$")
_TRANSLATABLE_VALUE = re.compile(r"""\b(alt|title|placeholder|aria-label)\s*=\s*(?:"[^"]*"|'[^']*')""")
_FREE_TO_CHANGE = re.compile(r"%%|&.*;")  # a translation may spell these out, or need more of them
_ICU_WORD = re.compile(r"=?[\w.-]+")
_OPTIONAL_FORMS = PLURAL_FORMS - {"other"}


def tags(subject: Subject) -> Iterator[Fault]:
    source, target = (
        [(found[0], found.span()) for found in CODE.finditer(text)]
        for text in (subject.source, subject.target)
    )
    faults = list(_differences("tag", source, target))
    yield from faults
    if not faults and not _tangle(source) and (tangle := _tangle(target)):
        yield f"The tag {show_codes(tangle[0])} is out of order.", tangle[1]


def variables(subject: Subject) -> Iterator[Fault]:
    known = set(placeholders(subject.source))
    source, target = list(_variables(subject.source, known)), list(_variables(subject.target, known))
    if is_icu_message(subject.source):
        # Languages differ in their number of plural forms, so in how often a variable is used.
        source, target = list(dict(source).items()), list(dict(target).items())
    return _differences("placeholder", source, target)


def addresses(subject: Subject) -> Iterator[Fault]:
    source, target = (
        [(text[start:end].rstrip("/"), (start, end)) for start, end in address_spans(text)]
        for text in (subject.source, subject.target)
    )
    return _differences("address", source, target)


def _differences(noun: str, source: list[_Item], target: list[_Item]) -> Iterator[Fault]:
    if not source and not target:
        return
    unmatched = Counter(text for text, _ in source)
    for text, span in target:
        unmatched[text] -= 1
        if unmatched[text] < 0:
            yield f"The {noun} {show_codes(text)} has no match in the source.", span
    for text in +unmatched:
        yield f"The {noun} {show_codes(text)} is missing.", None


def _tangle(codes: list[_Item]) -> _Item | None:
    """The first code that closes a pair too early, or across another pair."""
    halves = Counter(number_of(text) for text, _ in codes if kind_of(text) is not Kind.ALONE)
    opened = []
    for text, span in codes:
        if halves[number_of(text)] != 2:
            continue
        if kind_of(text) is Kind.OPEN:
            opened.append(number_of(text))
        elif kind_of(text) is Kind.CLOSE and (not opened or opened.pop() != number_of(text)):
            return text, span
    return None


def _variables(text: str, known: set[str]) -> Iterator[_Item]:
    for span in placeholder_spans(text):
        found = text[slice(*span)]
        if is_icu_skeleton(found):
            words = _ICU_WORD.findall(found)
            yield from ((word, span) for word in words if word not in _OPTIONAL_FORMS and word[0] != "=")
        elif not (CODE.fullmatch(found) or _FREE_TO_CHANGE.fullmatch(found) or may_be_prose(found, known)):
            yield _TRANSLATABLE_VALUE.sub(r'\1="…"', _POSITION.sub("", found)), span
