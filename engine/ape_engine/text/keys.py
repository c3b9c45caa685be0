"""Stable integer keys for words and runs of words, the same in every process."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import pairwise

from ape_engine.text.tokens import UNSPACED, Tokens, is_word

CONTEXT = 3  # words on each side that a context holds
_EDGE = "^"
_MASK = (1 << 63) - 1  # SQLite's integers are signed
_FACTOR = 0x9E3779B97F4A7C15
_STEM = 6  # letters; a crude stemmer that needs no language
_WORDS = 1 << 15  # in each cache


def text_key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) & _MASK


def extend(key: int, word_key: int) -> int:
    """The key of a run of words, from the key of all but its last word."""
    return (key * _FACTOR + word_key) & _MASK


def is_figure(word: str) -> bool:
    """Numbers of two digits or more are all alike to a rule. Single digits are words: style spells them."""
    return len(word) > 1 and word.isdecimal()


@lru_cache(maxsize=_WORDS)
def _loose_key(word: str) -> int:
    return text_key("00" if is_figure(word) else word.lower())


@lru_cache(maxsize=_WORDS)
def exact_key(word: str) -> int:
    return text_key("00" if is_figure(word) else word)


@lru_cache(maxsize=_WORDS)
def _term_key(word: str) -> int:
    return text_key(word.lower()[:_STEM]) >> 31 if word[0].isalpha() else 0


EDGE_KEY = exact_key("")
FIXED_KEY = text_key("\0")


class Keyed(Tokens):
    """Tokens as the edit memory looks them up.

    `keys` ignore letter case and the value of a figure, and tell an opening quote from a closing one.
    """

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.keys = list(map(_loose_key, self.words))
        for position in self.fixed:
            self.keys[position] = FIXED_KEY
        for quote in "\"'":
            if quote in text:
                self._orient(quote)

    def key(self, first: int, stop: int) -> int:
        key = 0
        for word_key in self.keys[first:stop]:
            key = extend(key, word_key)
        return key

    @cached_property
    def marks(self) -> str:
        """One character a word, between `CONTEXT` edge marks: runs of words compare as strings."""
        edge = _EDGE * CONTEXT
        return edge + "".join([chr(0x100 + key % 0xD000) for key in self.keys]) + edge

    @cached_property
    def shapes(self) -> str:
        """One character a word for what `keys` leave out: a word's case, a punctuation mark's spacing."""
        return "".join(map(_shape, self.words, self.gaps, self.gaps[1:]))

    @cached_property
    def exact_keys(self) -> list[int]:
        """Keys that mind letter case, with an edge key at each end."""
        return [EDGE_KEY, *map(exact_key, self.words), EDGE_KEY]

    def _orient(self, quote: str) -> None:
        is_open = False
        for position, word in enumerate(self.words):
            if word != quote:
                continue
            left = position > 0 and not self.gaps[position] and self.words[position - 1] not in "([{"
            right = position + 1 < len(self) and not self.gaps[position + 1]
            if quote == "'" and left and (not is_open or (right and is_word(self.words[position + 1]))):
                continue  # an apostrophe
            is_open = not is_open if left == right or is_open else right
            self.keys[position] = _loose_key(quote + ("(" if is_open else ")"))


def pair_keys(keys: Sequence[int]) -> list[int]:
    """The key of each pair of neighbours."""
    return [(key * _FACTOR + following) & _MASK for key, following in pairwise(keys)]


def grams(keys: Sequence[int]) -> list[int]:
    """The keys of each word but the outer two, then of each pair of neighbours."""
    return [*keys[1:-1], *pair_keys(keys)]


def source_terms(source: Tokens) -> frozenset[int]:
    """What a source is about: its word stems, and pairs of characters in scripts without spaces."""
    terms = set(map(_term_key, source.words))
    if source.is_unspaced:
        pairs = (left + right for left, right in pairwise(source.words) if len(left) < 3 > len(right))
        terms.update(_term_key(pair) for pair in pairs if UNSPACED.match(pair))
    return frozenset(terms - {0})


@lru_cache(maxsize=_WORDS)
def _shape(word: str, before: str, after: str) -> str:
    if is_word(word):
        return "a" if word == word.lower() else "A" if len(word) > 1 and word.isupper() else "T"
    return str(3 * _spacing(before) + _spacing(after))


def _spacing(gap: str) -> int:
    return 0 if not gap else 1 if gap == " " else 2
