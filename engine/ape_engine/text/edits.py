"""An edit is a span of the original MT string, so nothing outside it can change."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces `mt[start:end]`, which reads `original`, with `replacement`."""

    start: int
    end: int
    original: str
    replacement: str
    reason: str
    proposer: str  # "repeat", "memory", "glossary" or "repair"
    confidence: float = 1.0  # the chance that the translator keeps it
    evidence: tuple[int, ...] = ()  # ids of the logged segments behind it


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Our version of an MT segment, and the edits that lead to it, left to right."""

    text: str
    edits: tuple[Edit, ...] = ()


def apply_edits(mt: str, edits: Iterable[Edit]) -> str:
    """`mt` with the edits made. Any subset of a suggestion's edits may be given."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += mt[position : edit.start], edit.replacement
        position = edit.end
    return "".join(pieces) + mt[position:]
