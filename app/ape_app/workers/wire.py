"""The messages between the window and its own child processes."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ape_engine.text.segment import Term, Triplet

_HEAD = 8  # bytes that give a message's length


class Request(NamedTuple):
    number: int
    method: str
    arguments: tuple[Any, ...]


class Reply(NamedTuple):
    number: int
    value: Any  # or the `ApeError` that was raised


class Event(NamedTuple):
    name: str
    arguments: tuple[Any, ...]


class Assignment(NamedTuple):
    """A job, and the profile to do it with."""

    paths: tuple[Path, ...]  # a bilingual file, or a source and its MT
    profile: Path
    source_lang: str = ""
    target_lang: str = ""


class Fault(NamedTuple):
    """A QA finding."""

    check: str
    message: str
    span: tuple[int, int] | None


class Context(NamedTuple):
    """What the side panels show for one segment."""

    matches: list[tuple[int, str, str]]  # percent, source and translation
    terms: list[Term]
    notes: list[str]
    examples: dict[int, Triplet]


def packed(message: Request | Reply | Event) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(_HEAD) + data


def unpacked(buffer: bytearray) -> Iterator[Any]:
    """Takes each whole message off the front of `buffer`."""
    while len(buffer) >= _HEAD and len(buffer) >= (end := _HEAD + int.from_bytes(buffer[:_HEAD])):
        data = buffer[_HEAD:end]
        del buffer[:end]
        yield pickle.loads(data)
