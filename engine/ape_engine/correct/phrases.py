"""Finds any of many phrases in a text, in any letter case and in their common inflections."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import regex

from ape_engine.text.codes import CODE, CODE_RANGE, without_codes
from ape_engine.text.placeholders import prose
from ape_engine.text.tokens import UNSPACED, UNSPACED_SCRIPTS

_Value = TypeVar("_Value")
_Key = tuple[str, ...]

# Without spaces to go by, each character counts as a word.
WORD = regex.compile(rf"[^\W{UNSPACED_SCRIPTS}]+|[^\s{CODE_RANGE}]")
_ACCENT = regex.compile(r"[\u0300-\u036f\u064b-\u0652]")
_SHORTEST_BASE = 3

# Endings that mark number or case, and what the dictionary form has in their place.
_INFLECTIONS = {
    ending: bases
    for endings, bases in (
        ("s x", ("",)),
        ("es", ("",)),
        ("en", ("", "e")),
        ("ies", ("y",)),
        ("aux", ("al",)),
        ("а я у ю ы и і е ом ем ой ей ов ев ів ам ям ах ях ами ями", ("", "а", "я", "о", "е", "ь", "й")),
        ("ого ому ым ых ые ыми ую ая ое", ("ый", "ий", "ой", "ая", "ое")),
        ("은 는 이 가 을 를 의 에 로 와 과 도 에서 으로", ("",)),
    )
    for ending in endings.split()
}


@dataclass(frozen=True, slots=True)
class Hit(Generic[_Value]):
    start: int
    end: int
    values: list[_Value]  # of every phrase with these words
    inflected: bool

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


class PhraseIndex(Generic[_Value]):
    """A trie of words, flattened into one dictionary so that it is quick to build."""

    def __init__(self, entries: Iterable[tuple[str, _Value]]) -> None:
        self._values: dict[_Key, list[_Value]] = {}
        self._prefixes: set[_Key] = set()
        for phrase, value in entries:
            key = tuple(WORD.findall(_fold(phrase)))
            self._values.setdefault(key, []).append(value)
            while key and key not in self._prefixes:
                self._prefixes.add(key)
                key = key[:-1]

    def find(self, text: str) -> list[Hit[_Value]]:
        """The longest phrase at each place, left to right, outside placeholders and addresses."""
        if not self._prefixes:
            return []
        words = list(WORD.finditer(prose(CODE.sub(" ", text))))
        forms = [_forms(_fold(word[0])) for word in words]
        hits, first = [], 0
        while first < len(words):
            key = max(self._keys_at(forms, first), key=len, default=())
            if key:
                inflected = any(word != forms[first + n][0] for n, word in enumerate(key))
                end = words[first + len(key) - 1].end()
                hits.append(Hit(words[first].start(), end, self._values[key], inflected))
            first += len(key) or 1
        return hits

    def _keys_at(self, forms: list[list[str]], position: int) -> Iterator[_Key]:
        keys: list[_Key] = [()]
        while keys and position < len(forms):
            keys = [
                new for key in keys for form in forms[position] if (new := (*key, form)) in self._prefixes
            ]
            yield from (key for key in keys if key in self._values)
            position += 1


def searchable(text: str) -> str:
    """`text` as `mentions` wants it: no placeholders, capitals, accents or spaces."""
    return "".join(_bare(prose(without_codes(text))).split())


def mentions(haystack: str, phrase: str) -> bool:
    """A lenient search: the stem of each word of `phrase` is somewhere, if only in a compound."""
    if UNSPACED.search(phrase):
        return searchable(phrase) in haystack
    return all(_stem(word) in haystack for word in WORD.findall(_bare(phrase)) if word.isalnum() or word[1:])


def _bare(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", _fold(text)))


def _stem(word: str) -> str:
    return word[: len(word) - (len(word) > 3) - (len(word) > 5) - (len(word) > 8)]


def _fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold()).replace("’", "'")


def _forms(word: str) -> list[str]:
    """The word itself, then the dictionary forms that it may be an inflection of."""
    forms = [word]
    shortest = 2 if "가" <= word[0] <= "힣" else _SHORTEST_BASE
    for cut in (1, 2, 3):
        if len(word) - cut >= shortest and (bases := _INFLECTIONS.get(word[-cut:])):
            forms += [form for base in bases if (form := word[:-cut] + base) not in forms]
    return forms
