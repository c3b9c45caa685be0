"""Word n-gram language models with Witten-Bell smoothing, held and queried as sorted arrays."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from ape_engine.text.tokens import UNSPACED_SCRIPTS

MAX_ORDER = 3
_BITS = 63 // MAX_ORDER  # to a word, so that an n-gram is one integer
_START, _END, _UNKNOWN, _FIRST_WORD = range(4)
_WORD = regex.compile(rf"[\w--[{UNSPACED_SCRIPTS}]]+|\S", regex.V1)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Lines(NamedTuple):
    """Numbered words, each line between its padding and its end mark."""

    words: Integers
    places: Integers  # of the words to predict: all but the padding
    owners: Integers  # for each of `places`, its line


class Lexicon:
    """The words seen twice. All others are one unknown word, which so gets a fair share (Moore and Lewis)."""

    def __init__(self, lines: Iterable[str]) -> None:
        counts = Counter(word for line in lines for word in _WORD.findall(line.lower()))
        known = (word for word, seen in counts.most_common((1 << _BITS) - _FIRST_WORD) if seen > 1)
        self._numbers = {word: number for number, word in enumerate(known, _FIRST_WORD)}
        self.size = len(self._numbers) + 2  # with the end mark and the unknown word

    def encode(self, lines: Iterable[str]) -> Lines:
        numbers, number_of = list[int](), self._numbers.get
        for line in lines:
            numbers += [_START] * (MAX_ORDER - 1)
            numbers += [number_of(word, _UNKNOWN) for word in _WORD.findall(line.lower())]
            numbers.append(_END)
        words = np.array(numbers, dtype=np.int64)
        places = np.flatnonzero(words != _START)
        ends = words[places] == _END
        return Lines(words, places, np.cumsum(ends) - ends)


class NgramModel:
    """P(w | h) = (count(h w) + followers(h) P(w | shorter h)) / (count(h) + followers(h))

    `followers` counts distinct words. Below the empty history all words of the lexicon are equally likely.
    """

    def __init__(self, lines: Lines, lexicon_size: int, order: int) -> None:
        self._floor = 1 / lexicon_size
        self._tables = [
            _Table.of(_ngrams(lines, length)) for length in range(1, order + 1) if len(lines.words)
        ]

    def cross_entropy(self, lines: Lines) -> Floats:
        """Bits per word for each line, its end mark included."""
        chance = np.full(len(lines.places), self._floor)
        for length, table in enumerate(self._tables, 1):
            ngrams = _ngrams(lines, length)
            (count,) = _look_up(table.ngrams, ngrams, table.counts)
            total, followers = _look_up(table.histories, ngrams >> _BITS, table.totals, table.followers)
            np.divide(count + followers * chance, total + followers, out=chance, where=total > 0)
        return np.bincount(lines.owners, -np.log2(chance)) / np.bincount(lines.owners)


class _Table(NamedTuple):
    ngrams: Integers
    counts: Integers
    histories: Integers
    totals: Integers
    followers: Integers

    @classmethod
    def of(cls, seen: Integers) -> "_Table":
        ngrams, counts = np.unique(seen, return_counts=True)
        histories, firsts, followers = np.unique(ngrams >> _BITS, return_index=True, return_counts=True)
        return cls(ngrams, counts, histories, np.add.reduceat(counts, firsts), followers)


def _ngrams(lines: Lines, length: int) -> Integers:
    keys = lines.words[lines.places]
    for back in range(1, length):
        keys |= lines.words[lines.places - back] << (back * _BITS)
    return keys


def _look_up(keys: Integers, wanted: Integers, *columns: Integers) -> list[Integers]:
    """Each column's value for each of `wanted`, or 0 where `keys` lack it."""
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    found = keys[rows] == wanted
    return [column[rows] * found for column in columns]
