"""What a dialect has to say: where its segments are, whose they are, and how to mark them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ape_engine.formats.patch import Patch, escape
from ape_engine.formats.xml_file import Splice, XmlFile
from ape_engine.text.codes import CODE
from ape_engine.text.segment import Status

AUTHOR, TRANSLATOR = "APE Desk", "Translator"


class Scope(NamedTuple):
    """What a unit inherits from the elements around it."""

    document: str = ""
    source_lang: str = ""
    target_lang: str = ""
    locked: bool = False
    max_length: int | None = None


@dataclass(slots=True)
class Slot:
    """The elements of one segment."""

    unit: Element
    scope: Scope
    source: Element
    target: Element | None
    holder: Element | None  # carries the standard's state: <target>, <segment> or <tuv>
    id: str = ""  # within the unit
    alone: bool = True  # the only segment of its unit
    candidate: Element | None = None
    matches: Sequence[Element] = ()  # the targets of the unit's TM matches
    record: Element | None = None  # what an extension keeps about the segment, apart from its text

    def offer(self, target: Element, is_mt: bool) -> None:
        """Takes one of the unit's alternative translations. The first from MT is the candidate."""
        if not len(target) and not (target.text or "").strip():
            return
        if not is_mt:
            self.matches = [*self.matches, target]
        elif self.candidate is None:
            self.candidate = target


class Note(NamedTuple):
    slot: Slot
    key: str  # a UUID that is the same for this segment on every run
    text: str
    author: str = AUTHOR

    @property
    def label(self) -> str:
        return f"{self.author}: " if self.slot.alone else f"{self.author}, segment {self.slot.id}: "

    def markup(self, xml: XmlFile) -> str:
        return escape(self.label + self.text, xml)


@dataclass(frozen=True, slots=True)
class Dialect:
    unit_tag: str
    enter: Callable[[Scope, Element], Scope]
    slots: Callable[[Element, Scope], list[Slot]]
    status: Callable[[Slot], Status]  # by the file's marks, before the texts are compared
    mark_draft: Callable[[Patch, Slot, bool], None]  # the flag: an unmarked draft would be misread
    mark_human: Callable[[Patch, Slot, bool], None]  # as a person's work; the flag: it is confirmed
    add_notes: Callable[[Patch, list[Note]], None]
    notes: Callable[[XmlFile, Slot], list[str]]
    add_targets: Callable[[Patch, list[Slot]], None] = lambda patch, slots: None
    edit_head: Callable[[XmlFile, str, list[Note]], list[Splice]] = lambda xml, target_lang, notes: []
    typed_codes: re.Pattern[str] = CODE  # groups named `open` and `close` match the halves of a pair
    has_code_points: bool = False
    states_per_unit: bool = False  # all segments of a unit share one state


def refresh_notes(patch: Patch, existing: Iterable[Element], notes: list[Note]) -> list[Note]:
    """Rewrites our notes of an earlier run, and returns those that are new. A person's always are."""
    labelled = (each for each in existing if (each.text or "").startswith(AUTHOR))
    ours = {(each.text or "").partition(": ")[0] + ": ": each for each in labelled}
    for note in notes:
        if note.label in ours:
            patch.fill(ours[note.label], note.markup(patch.xml))
    return [note for note in notes if note.label not in ours]


def texts_of(elements: Iterable[Element]) -> list[str]:
    return [text for each in elements if (text := "".join(each.itertext()).strip())]


def space_of(source: Element) -> dict[str, str]:
    return {name: value for name, value in source.items() if name == "xml:space"}


def whole_number(text: str | None) -> int:
    """0 for anything but a positive number, as files write -1 or nothing for "none"."""
    return int(text) if text and text.isdecimal() and len(text) < 16 else 0
