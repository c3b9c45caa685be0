"""Checks of the target's words: their presence, number, terms and agreement with other segments."""

from collections.abc import Iterator

import regex

from ape_engine.correct.qa.subject import Fault, Subject
from ape_engine.text.codes import CODE, without_codes
from ape_engine.text.tokens import UNSPACED

_LETTERS = regex.compile(r"(?<![\w#@])\p{L}[\p{L}\p{M}]+")  # no handles or hashtags
_DOUBLED = regex.compile(r"(?<![\w'’-])(\p{L}[\p{L}\p{M}]++)[ \xa0]++\1(?![\w'’-])", regex.IGNORECASE)
_SHORTEST_COPY = 3  # words; less is often a name, a label or a loan
_REPEATS_FREELY = frozenset(
    {"bn", "gu", "hi", "id", "mr", "ms", "ne", "pa", "ta", "te", "tl", "tr", "th", "ur", "vi", "zh"}
)
_MAY_REPEAT = {
    "de": {"das", "dem", "den", "der", "die", "sie"},
    "en": {"had", "that"},
    "fr": {"nous", "vous"},
    "nl": {"dat", "die", "je", "zijn"},
}


def words_of(text: str) -> str:
    """`text` without the codes and spacing that two copies of one translation may differ in."""
    return " ".join(without_codes(text).split())


def empty(subject: Subject) -> Iterator[Fault]:
    if not words_of(subject.target) and words_of(subject.source):
        yield "The target is empty.", None


def copied(subject: Subject) -> Iterator[Fault]:
    if subject.source.strip() != subject.target.strip():
        return
    if subject.source_language and subject.source_language == subject.target_language:
        return
    words = _LETTERS.findall(subject.target_prose)
    is_sentence = len(words) >= _SHORTEST_COPY and not all(word[0].isupper() for word in words)
    if is_sentence or len(UNSPACED.findall(subject.target_prose)) >= 2 * _SHORTEST_COPY:
        yield "The target is a copy of the source.", None


def doubled_words(subject: Subject) -> Iterator[Fault]:
    if subject.target_language in _REPEATS_FREELY:
        return
    allowed = _MAY_REPEAT.get(subject.target_language, set())
    doubles = [found for found in _DOUBLED.finditer(subject.target_prose) if found[1].lower() not in allowed]
    if doubles and not _DOUBLED.search(subject.source_prose):
        yield from ((f"“{found[1]}” is doubled.", found.span()) for found in doubles)


def length(subject: Subject) -> Iterator[Fault]:
    limit = subject.segment.max_length
    if limit is None:
        return
    counted = [index for index, character in enumerate(subject.target) if not CODE.match(character)]
    if len(counted) > limit:
        span = counted[max(limit, 0)], len(subject.target)
        yield f"The target has {len(counted)} characters, and the limit is {limit}.", span


def terms(subject: Subject) -> Iterator[Fault]:
    for breach in subject.glossary.breaches(subject.source, subject.target):
        term, allowed = breach.term, " or ".join(f"“{target}”" for target in breach.allowed)
        if term.forbidden:
            yield f"The glossary forbids “{term.target}”{allowed and f': use {allowed}'}.", breach.span
        else:
            yield f"The glossary requires {allowed} for “{term.source}”.", None


def consistency(subject: Subject) -> Iterator[Fault]:
    for other in map(words_of, subject.other_targets):
        if other and other != words_of(subject.target):
            yield f"Elsewhere the same source reads “{other}”.", None
            return
