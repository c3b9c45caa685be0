"""An edit is a span of the original MT string, so nothing outside it can change."""

from collections.abc import Iterable
from dataclasses import dataclass

from ape_engine.text.codes import show_codes

_SPACES = {" ": "a space", "\u00a0": "a no-break space", "\u202f": "a narrow no-break space"}


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces `mt[start:end]`, which reads `original`, with `replacement`."""

    start: int
    end: int
    original: str
    replacement: str
    reason: str
    proposer: str  # "repeat", "memory", "model", "glossary" or "repair"
    confidence: float = 1.0  # the chance that the translator keeps it
    evidence: tuple[int, ...] = ()  # ids of the logged segments behind it


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Our version of an MT segment, and the edits that lead to it, left to right."""

    text: str
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the translator did with one of our edits."""

    edit: Edit
    accepted: bool


def apply_edits(mt: str, edits: Iterable[Edit]) -> str:
    """`mt` with the edits made. Any subset of a suggestion's edits may be given."""
    pieces: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += mt[position : edit.start], edit.replacement
        position = edit.end
    return "".join(pieces) + mt[position:]


def describe(original: str, replacement: str) -> str:
    """A change in a few words, for a note or a terminal."""
    old, new = _shown(original), _shown(replacement)
    if not replacement or (original.strip() and not replacement.strip()):
        return f"delete {old}"
    return f"{old} → {new}" if original else f"insert {new}"


def _shown(text: str) -> str:
    if not text.strip():
        return _SPACES.get(text, "white space")
    words = show_codes(text.strip()).replace("\n", "¶")
    return f"“{words}”" if any(map(str.isalnum, words)) else words
