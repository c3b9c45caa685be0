"""A bilingual file, XLIFF in any dialect or TMX: read as segments, and written back by splicing."""

import gc
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.dialects import dialect_of
from ape_engine.formats.dialects.dialect import TRANSLATOR, Dialect, Note, Slot
from ape_engine.formats.dialects.tmx import check_pair
from ape_engine.formats.patch import Patch
from ape_engine.formats.segments import Contents, read_segments
from ape_engine.formats.targets import spell_target, types_a_code
from ape_engine.formats.xml_file import NestingError, Splice, XmlFile, load_xml, too_deep
from ape_engine.text.codes import CODE, show_codes, without_codes
from ape_engine.text.segment import CONFIRMED_STATUSES, OPEN_STATUSES, Segment, Status

XML_SUFFIXES = frozenset({".xlf", ".xliff", ".xlf2", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf", ".tmx"})


@dataclass(frozen=True, slots=True)
class Change:
    text: str
    note: str = ""  # ours, which a later run replaces
    status: Status = Status.MT  # or, for a person's text, HUMAN_DRAFT or CONFIRMED
    comment: str = ""  # a person's

    def is_new_to(self, segment: Segment) -> bool:
        if self.status is Status.MT:
            return self.text != segment.target
        return self.text != segment.target or (self.status is Status.CONFIRMED) != (
            segment.status in CONFIRMED_STATUSES
        )


class Document:
    """The file as it was read. Writing changes neither this object nor its segments."""

    def __init__(self, xml: XmlFile, dialect: Dialect, contents: Contents) -> None:
        self.path: Path = xml.path
        self.segments: list[Segment] = contents.segments
        self._xml = xml
        self._dialect = dialect
        self._contents = contents

    def accepts(self, index: int, text: str, by_hand: bool = False) -> bool:
        """Whether `text` can be that segment's target, with its codes intact and within its limit.

        A person may pass the limit, and put in the source's codes.
        """
        segment = self.segments[index]
        if segment.status is Status.LOCKED or types_a_code(text, self._dialect):
            return False
        limit = None if by_hand else segment.max_length
        if limit is not None and len(without_codes(segment.target)) <= limit < len(without_codes(text)):
            return False
        if index not in self._contents.annotated and CODE.findall(text) == CODE.findall(segment.target):
            return True
        return spell_target(*self._slot(index), segment, text, self._dialect, by_hand) is not None

    def notes(self, index: int) -> list[str]:
        return self._dialect.notes(self._xml, self._slot(index)[1])

    def _slot(self, index: int) -> tuple[Patch, Slot]:
        patch, slots = self._open(index, self._unit_markup(index))
        return patch, slots[self._contents.positions[index]]

    def write(self, path: Path, changes: Mapping[int, Change]) -> None:
        """Saves the file with `changes`, by segment index. Each text must keep its codes."""
        write_atomically(path, self.content(changes))

    def content(self, changes: Mapping[int, Change]) -> Iterable[bytes]:
        changed = [
            n for n, change in sorted(changes.items()) if change.comment or change.is_new_to(self.segments[n])
        ]
        if not changed:
            return [self._xml.data]
        splices, notes = [], list[Note]()
        with _collector_paused():
            for ordinal, indexes in groupby(changed, key=self._contents.ordinals.__getitem__):
                markup = self._edit_unit({index: changes[index] for index in indexes}, notes)
                splices.append(Splice(*self._unit_spans[ordinal], markup))
        splices += self._dialect.edit_head(self._xml, self.segments[changed[0]].target_lang, notes)
        return self._xml.spliced(sorted(splices))

    @cached_property
    def _unit_spans(self) -> list[tuple[int, int]]:
        return list(self._xml.spans(self._dialect.unit_tag))

    def _unit_markup(self, index: int) -> str:
        start, end = self._unit_spans[self._contents.ordinals[index]]
        return self._xml.utf8[start:end].decode()

    def _open(self, index: int, markup: str) -> tuple[Patch, list[Slot]]:
        patch = Patch(self._xml, markup)
        return patch, self._dialect.slots(patch.root, self._contents.scopes[index])

    def _edit_unit(self, changes: dict[int, Change], all_notes: list[Note]) -> str:
        """Adds missing targets, then the texts, then the notes, each step on the result of the last."""
        first, positions = next(iter(changes)), {index: self._contents.positions[index] for index in changes}
        patch, slots = self._open(first, self._unit_markup(first))
        if missing := [slots[position] for position in positions.values() if slots[position].target is None]:
            self._dialect.add_targets(patch, missing)
            patch, slots = self._open(first, patch.result())
        new = {index: change for index, change in changes.items() if change.is_new_to(self.segments[index])}
        for index, change in new.items():
            self._edit_target(patch, slots[positions[index]], self.segments[index], change)
        for index, status in self._statuses(new).items():
            self._mark(patch, slots[positions[index]], self.segments[index], new[index].text, status)
        if any(change.note or change.comment for change in changes.values()):
            patch, slots = self._open(first, patch.result())
            notes = [
                _note(slots[positions[index]], self.segments[index], change)
                for index, change in changes.items()
                if change.note or change.comment
            ]
            self._dialect.add_notes(patch, notes)
            all_notes += notes
        return patch.result()

    def _edit_target(self, patch: Patch, slot: Slot, segment: Segment, change: Change) -> None:
        if (text := change.text) == segment.target:
            return
        if segment.status is Status.LOCKED:
            raise ValueError(f"{self.path}: segment {segment.unit} is locked")
        content = spell_target(patch, slot, segment, text, self._dialect, change.status is not Status.MT)
        if content is None:
            raise ValueError(f"{self.path}: {show_codes(text)!r} breaks the codes of segment {segment.unit}")
        assert slot.target is not None
        patch.fill(slot.target, content)

    def _statuses(self, changes: dict[int, Change]) -> dict[int, Status]:
        """Where a unit's segments share one state, it is confirmed only once all of them are."""
        statuses = {index: change.status for index, change in changes.items()}
        if not self._dialect.states_per_unit or set(statuses.values()) <= {Status.MT}:
            return statuses
        ordinals = self._contents.ordinals
        unit = ordinals[first := next(iter(changes))]
        members = range(bisect_left(ordinals, unit), bisect_right(ordinals, unit))
        done = (
            statuses.get(n, self.segments[n].status) in (*CONFIRMED_STATUSES, Status.LOCKED) for n in members
        )
        return {first: Status.CONFIRMED if all(done) else Status.HUMAN_DRAFT}

    def _mark(self, patch: Patch, slot: Slot, segment: Segment, text: str, status: Status) -> None:
        if status is not Status.MT:
            self._dialect.mark_human(patch, slot, status is Status.CONFIRMED)
            return
        was_filled = segment.status not in OPEN_STATUSES and (slot.alone or not self._dialect.states_per_unit)
        self._dialect.mark_draft(patch, slot, was_filled or bool(slot.matches) or text == segment.source)


def read_document(
    path: Path, source_lang: str | None = None, target_lang: str | None = None, data: bytes | None = None
) -> Document:
    """The languages fill in where an XLIFF names none, and pick the pair of a TMX.

    With `data`, the path only names the file in messages.
    """
    xml = load_xml(path, ("xliff", "tmx"), "an XLIFF or TMX file", data)
    languages = source_lang or "", target_lang or ""
    dialect = dialect_of(xml, *languages)
    try:
        with _collector_paused():
            contents = read_segments(xml, dialect, *languages)
    except NestingError:
        raise too_deep(path) from None
    if xml.root.tag == "tmx" and not contents.segments:
        check_pair(xml, *languages)
    return Document(xml, dialect, contents)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading and writing make no reference cycles, and the search for some takes a sixth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _note(slot: Slot, segment: Segment, change: Change) -> Note:
    place = f"{segment.document}\n{segment.target_lang}\n{segment.unit}"
    if change.comment:
        return Note(
            slot, str(uuid5(NAMESPACE_URL, f"{place}\n{change.comment!r}")), change.comment, TRANSLATOR
        )
    return Note(slot, str(uuid5(NAMESPACE_URL, place)), show_codes(change.note))
