"""Reads the texts of a segment's elements, and settles whose its target is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from ape_engine.formats.dialects.dialect import Dialect, Scope, Slot
from ape_engine.formats.inline import InlineReader
from ape_engine.formats.xml_file import XmlFile
from ape_engine.text.codes import CODE, CODE_RANGE, without_codes
from ape_engine.text.segment import CONFIRMED_STATUSES, OPEN_STATUSES, Segment, Status

_NOTHING = re.compile(r"\A(?!)")
_has_text = re.compile(rf"[^\s{CODE_RANGE}]").search
_MT, _UNMARKED, _LOCKED = Status.MT, Status.UNMARKED, Status.LOCKED


@dataclass(slots=True)
class Contents:
    """A file's segments, and how to find each again when it is to be written."""

    segments: list[Segment] = field(default_factory=list)
    # Parallel to `segments`, which takes less memory than a tuple for each.
    ordinals: list[int] = field(default_factory=list)  # of its unit in the file
    positions: list[int] = field(default_factory=list)  # of its slot in the unit
    scopes: list[Scope] = field(default_factory=list)  # that its unit inherits
    annotated: set[int] = field(default_factory=set)


def read_segments(xml: XmlFile, dialect: Dialect, source_lang: str, target_lang: str) -> Contents:
    if dialect.typed_codes is CODE and not _reaches_last_plane(xml):
        dialect = replace(dialect, typed_codes=_NOTHING)
    contents, names = Contents(), _UnitNames()
    segments = contents.segments
    for ordinal, (unit, inherited) in enumerate(xml.walk(dialect.unit_tag, Scope(), dialect.enter)):
        first = len(segments)
        for position, slot in enumerate(dialect.slots(unit, inherited)):
            source, target, candidate, status, annotated = _read_slot(slot, dialect)
            if status is _LOCKED and not annotated and not _has_text(source + target):
                continue  # document structure, which no CAT tool shows
            if annotated:
                contents.annotated.add(len(segments))
            document, from_lang, to_lang, _, limit = slot.scope
            from_lang, to_lang = from_lang or source_lang, to_lang or target_lang
            name = names.unique(slot, ordinal)
            segments.append(
                Segment(document, name, source, target, from_lang, to_lang, status, candidate, limit)
            )
            contents.ordinals.append(ordinal)
            contents.positions.append(position)
            contents.scopes.append(inherited)
        if len(segments) > first + 1 and segments[first].max_length:
            segments[first:] = _share_limit(segments[first:])
    return contents


def _reaches_last_plane(xml: XmlFile) -> bool:
    """One look at the bytes spares looking for characters of the code range in every text."""
    return b"\xf4" in xml.utf8 or bool(re.search(rb"&#(?:x0*10\w{4}|0*11\d{5});", xml.utf8))


def _read_slot(slot: Slot, dialect: Dialect) -> tuple[str, str, str | None, Status, bool]:
    """The source, target, candidate and status, and whether annotations or protection mark the text."""
    status, element, candidate, annotated = dialect.status(slot), slot.target, None, False
    source, target = slot.source.text or "", "" if element is None else element.text or ""
    has_children = len(slot.source) or (element is not None and len(element))
    if (
        has_children
        or slot.candidate is not None
        or slot.matches
        or dialect.typed_codes.search(source + target)
    ):
        reader = InlineReader(dialect)
        source, target, candidate, status = _read_marked_up(slot, status, reader)
        annotated = reader.annotated or reader.locked
    if not target or target.isspace() or target == source:
        status, candidate = _settle_unfilled(slot, status, target, candidate, dialect)
    return source, target, candidate, status, annotated


def _read_marked_up(slot: Slot, status: Status, reader: InlineReader) -> tuple[str, str, str | None, Status]:
    source = reader.text(slot.source)
    target = "" if slot.target is None else reader.text(slot.target)
    if reader.locked:
        status = _LOCKED
    elif reader.tracked and status not in (_LOCKED, Status.REJECTED, *CONFIRMED_STATUSES):
        status = Status.TRACKED
    candidate = None if slot.candidate is None else reader.text(slot.candidate)
    if status in OPEN_STATUSES and not _has_text(target) and _has_text(source):
        status = Status.EMPTY
    elif status is _UNMARKED and target == candidate:
        status = _MT
    elif (
        status is _UNMARKED and target != source and any(reader.text(each) == target for each in slot.matches)
    ):
        status = Status.TM_MATCH
    return source, target, candidate, status


def _settle_unfilled(
    slot: Slot, status: Status, target: str, candidate: str | None, dialect: Dialect
) -> tuple[Status, str | None]:
    """For a target that is blank or repeats the source. A mark of origin shows that a copy is meant."""
    if target.strip():
        return Status.EMPTY if status is _UNMARKED else status, candidate
    if status in CONFIRMED_STATUSES:
        return Status.EMPTY, None  # left blank on purpose: nothing to learn, and nothing to fill it with
    # Filling one segment must not reset a state that its neighbours share.
    if status in OPEN_STATUSES or (status is Status.TM_MATCH and (slot.alone or not dialect.states_per_unit)):
        return Status.EMPTY, candidate
    return status, candidate


def _share_limit(segments: list[Segment]) -> Iterator[Segment]:
    """A unit's limit holds for all its segments together, so each gets a part of the room left."""
    lengths = [len(without_codes(segment.target)) for segment in segments]
    needs = [len(segment.source) + 1 for segment in segments]
    room = max((segments[0].max_length or 0) - sum(lengths), 0)
    for segment, length, need in zip(segments, lengths, needs, strict=True):
        yield replace(segment, max_length=length + room * need // sum(needs))


class _UnitNames:
    """Names each segment once within its document and language.

    A unit's only segment takes the unit's id, so a tool that adds segment markers does not rename it.
    """

    def __init__(self) -> None:
        self._by_document: dict[tuple[str, str], set[str]] = {}
        self._scope: Scope | None = None
        self._taken: set[str] = set()
        self._repeats: dict[tuple[str, str, str], Iterator[int]] = {}

    def unique(self, slot: Slot, ordinal: int) -> str:
        get, scope = slot.unit.get, slot.scope
        base = get("id") or get("tuid") or get("resname") or f"#{ordinal + 1}"
        name = base = base if slot.alone else f"{base}/{slot.id}"
        if scope is not self._scope:
            self._scope = scope
            self._taken = self._by_document.setdefault((scope.document, scope.target_lang), set())
        taken = self._taken
        while name in taken:
            numbers = self._repeats.setdefault((scope.document, scope.target_lang, base), count(2))
            name = f"{base}#{next(numbers)}"
        taken.add(name)
        return name
