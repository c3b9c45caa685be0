"""Cuts a line into the words that noise works on, and spaces them again after it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from ape_engine.text.tokens import UNSPACED, UNSPACED_SCRIPTS

_LETTERS = rf"[\w--[{UNSPACED_SCRIPTS}]]+"
_NATURAL = regex.compile(rf"(\s*+)({_LETTERS}(?:[-'’.,]{_LETTERS})*|\S\p{{M}}*)", regex.V1)
_TOKENISED = regex.compile(r"(\s*+)(\S+)")
_CLINGS_LEFT = regex.compile(r"[.,:;!?%।。，、\p{Pe}]")
_CLINGS_RIGHT = regex.compile(r"[¿¡„。，、\p{Ps}]")


class Word(NamedTuple):
    text: str
    gap: str = " "  # the white space before it
    place: int = -2  # in the original line; a new word has none, and so no neighbour


def cut(text: str, tokenised: bool) -> list[Word]:
    found = (_TOKENISED if tokenised else _NATURAL).findall(text.rstrip())
    return [Word(word, gap, place) for place, (gap, word) in enumerate(found)]


def joined(words: Sequence[Word], tokenised: bool) -> str:
    """Words that were neighbours keep their gap."""
    pieces = [word.text for word in words[:1]]
    for left, right in pairwise(words):
        if right.place == left.place + 1 > 0:
            pieces.append(right.gap)
        elif tokenised or not _touch(left.text, right.text):
            pieces.append(" ")
        pieces.append(right.text)
    return "".join(pieces)


def _touch(left: str, right: str) -> bool:
    clings = _CLINGS_LEFT.match(right) or _CLINGS_RIGHT.match(left)
    return bool(clings or (UNSPACED.match(left) and UNSPACED.match(right)))
