"""The neutral form of inline codes: each is one character, so no span can cut a code in two.

A code's character holds its kind and its number. Numbers follow the order of the codes in the source,
from 1, and both halves of a pair share theirs. The characters are the top of the last private-use plane,
clear of the icon fonts that use its start.
"""

import re
from enum import IntEnum

_FIRST = 0x10D000
_BLOCK = 0x1000
MAX_CODES = _BLOCK - 3  # the last two code points of a plane are not characters

CODE_RANGE = f"{chr(_FIRST)}-\U0010fffd"
CODE = re.compile(f"[{CODE_RANGE}]")


class Kind(IntEnum):
    OPEN = 0
    CLOSE = 1
    ALONE = 2


def code(kind: Kind, number: int) -> str:
    """The character for one inline code. `number` runs from 1 to `MAX_CODES`."""
    return chr(_FIRST + kind * _BLOCK + number)


def kind_of(character: str) -> Kind:
    return Kind((ord(character) - _FIRST) // _BLOCK)


def number_of(character: str) -> int:
    return (ord(character) - _FIRST) % _BLOCK


def without_codes(text: str) -> str:
    return CODE.sub("", text)


def show_codes(text: str) -> str:
    """`text` for people and plain files, with its codes as `<g1>`, `</g1>` and `<x2/>`."""
    forms = ("<g{}>", "</g{}>", "<x{}/>")
    return CODE.sub(lambda found: forms[kind_of(found[0])].format(number_of(found[0])), text)
