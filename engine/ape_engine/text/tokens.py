"""Cuts a text into words and the gaps between them, losing nothing: joined again, they are the text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import regex

from ape_engine.text.addresses import address_spans
from ape_engine.text.placeholders import placeholder_spans

# Scripts written without spaces go by character, so that no language needs a word segmenter.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u200c\u200d]--[{UNSPACED_SCRIPTS}]]"
_WORD = regex.compile(rf"(\d+(?!{_LETTER})|{_LETTER}+|\S\p{{M}}*)", regex.V1)
# The same for plain Latin, Greek and Cyrillic text, where `re` is three times as quick.
_PLAIN_WORD = re.compile(r"(\w+|\S)")
_NOT_PLAIN = re.compile("[^\0-\x1b -\u02ff\u0386-\u0481\u2010-\u203a\u20ac\u2122]")
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")

_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}]")

_FILE_NAME = re.compile(r"(?<![\w.-])[\w-]{2,}+(?:\.[\w-]++)*?\.[a-z]{2,4}\b", re.ASCII)
_EXTENSION = re.compile(r"\.[a-z]{2}")


class Tokens:
    """`gaps[i]` is the white space before `words[i]`, and one more gap ends the text.

    `fixed` holds the positions of the words that no learned edit may touch: placeholders, addresses
    and file names.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.fixed: set[int] = set()
        parts: list[str] = []
        position, split = 0, _WORD.split if _NOT_PLAIN.search(text) else _PLAIN_WORD.split
        for start, end in _fixed_spans(text):
            parts += split(text[position:start])
            self.fixed.add(len(parts) // 2)
            parts.append(text[start:end])
            position = end
        parts += split(text[position:])
        self._parts = parts
        self.gaps = parts[::2]
        self.words = parts[1::2]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._parts), initial=0))

    @cached_property
    def is_unspaced(self) -> bool:
        """Whether any of it is in a script without spaces."""
        return bool(UNSPACED.search(self.text))

    def start(self, position: int) -> int:
        """Where the word at `position` starts. Past the last word, that is the end of the text."""
        return self._offsets[2 * position + 1]

    def gap_start(self, position: int) -> int:
        return self._offsets[2 * position]

    def between(self, first: int, stop: int) -> str:
        """The words from `first` up to `stop` with their inner gaps."""
        return "".join(self._parts[2 * first + 1 : 2 * stop])


def is_word(word: str) -> bool:
    """False for punctuation and symbols."""
    return word[0].isalnum() or len(word) > 2


def with_digits(text: str, zero: str = "0") -> str:
    """`text` with its digits in the script of `zero`."""
    return "".join(chr(ord(zero) + int(each)) if each.isdecimal() else each for each in text)


def shortest_word(word: str) -> int:
    """How many tokens like this one it takes, at the least, to make a word that means something alone."""
    if word[0] < "\u0e00" or not UNSPACED.match(word):
        return 1
    return 2 if _DENSE.match(word) else 3


def _fixed_spans(text: str) -> Iterator[tuple[int, int]]:
    spans = placeholder_spans(text) + address_spans(text)
    if _EXTENSION.search(text):
        spans += (found.span() for found in _FILE_NAME.finditer(text))
    reached = 0
    for start, end in sorted(spans):
        if end > reached:
            yield max(start, reached), end
            reached = end
