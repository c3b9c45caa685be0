"""What the log holds, as values, and the keys that find it again."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ape_engine.text.edits import Edit, Suggestion, Verdict
from ape_engine.text.keys import text_key
from ape_engine.text.segment import Segment
from ape_engine.text.tags import neutral


class Place(NamedTuple):
    """Ids repeat, and so do file names: it takes all three to know a segment."""

    document: str
    unit: str
    source: str

    @property
    def key(self) -> int:
        return text_key("\0".join(self))


@dataclass(frozen=True, slots=True)
class Entry:
    """A confirmed segment. With no MT, it is a TM entry."""

    source: str
    mt: str | None
    pe: str
    origin: str = ""
    place: Place | None = None
    suggested: str | None = None
    verdicts: tuple[Verdict, ...] = ()


@dataclass(frozen=True, slots=True)
class Draft:
    """A segment's raw MT, and what we made of it."""

    mt: str
    edits: tuple[Edit, ...] = ()
    outputs: frozenset[int] = frozenset()  # keys of the texts that we wrote in its place

    def is_ours(self, text: str) -> bool:
        return text_key(text) in self.outputs

    def is_from_its_mt(self, text: str) -> bool:
        """False for what we made of another MT that came later."""
        return text_key(f"{self.mt}\0{text}") in self.outputs

    def after(self, mt: str, suggestion: Suggestion) -> "Draft":
        """The draft once we have made `suggestion` of `mt`."""
        written = (
            {text_key(suggestion.text), text_key(f"{mt}\0{suggestion.text}")} if suggestion.edits else ()
        )
        return Draft(self.mt, suggestion.edits if mt == self.mt else (), self.outputs.union(written))


class Logged(NamedTuple):
    entry: int
    source: str
    mt: str | None
    pe: str


class Translation(NamedTuple):
    entry: int
    source: str
    pe: str
    edited: bool  # else it came from a TM


@dataclass(slots=True)
class Learned:
    """How many segments were new to the log, replaced an earlier revision, or were there already."""

    new: int = 0
    revised: int = 0
    unchanged: int = 0
    empty: int = 0  # left out, having no source or no translation


def place_of(segment: Segment) -> Place:
    return Place(segment.document, segment.unit, segment.source)


def source_key(source: str) -> int:
    """Equal for one sentence whichever tool tagged it, and whatever spaces surround it."""
    return text_key(unicodedata.normalize("NFC", neutral(source).strip()))


def edit_key(original: str, replacement: str) -> int:
    return text_key(f"{original}\0{replacement}")


def edits_json(edits: Iterable[Edit], accepted: Iterable[bool] | None = None) -> str | None:
    rows: list[list[object]] = [[edit.start, edit.end, edit.replacement, edit.proposer] for edit in edits]
    for row, verdict in zip(rows, accepted or (), strict=False):
        row.append(verdict)
    return json.dumps(rows, ensure_ascii=False) if rows else None


def outputs_json(draft: Draft) -> str | None:
    return json.dumps(sorted(draft.outputs)) if draft.outputs else None


def stored_draft(mt: str, edits: str | None, outputs: str | None) -> Draft:
    rows = json.loads(edits) if edits else ()
    made = tuple(Edit(start, end, mt[start:end], new, "", proposer) for start, end, new, proposer in rows)
    return Draft(mt, made, frozenset(json.loads(outputs) if outputs else ()))
