"""memoQ's .mqxliff."""

from dataclasses import replace
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects import xliff1
from ape_engine.formats.dialects.dialect import Note, Scope, Slot, refresh_notes, texts_of, whole_number
from ape_engine.formats.patch import Patch
from ape_engine.formats.xml_file import XmlFile
from ape_engine.text.segment import Status

_STATUSES = {
    **dict.fromkeys(("NotStarted", "AutoSplitAndEmpty"), Status.UNMARKED),
    "MachineTranslated": Status.MT,
    **dict.fromkeys(("PreTranslated", "AssembledFromFragments", "AutoJoined", "AutoSplit"), Status.TM_MATCH),
    **dict.fromkeys(
        ("ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread"), Status.CONFIRMED
    ),
    "Rejected": Status.REJECTED,
}
_TM_MATCH, _MT_MATCH = "0", "1"


def slots(unit: Element, scope: Scope) -> list[Slot]:
    if limit := whole_number(unit.get("mq:maxlengthchars")):
        scope = scope._replace(max_length=limit)
    found = xliff1.slots(unit, scope)
    for match in reversed(unit.findall("mq:insertedmatch")):
        if (
            len(found) == 1
            and match.get("matchtype") == _MT_MATCH
            and (target := match.find("target")) is not None
        ):
            found[0].offer(target, is_mt=True)
    return found


def status(slot: Slot) -> Status:
    unit = slot.unit
    if unit.get("mq:locked", "false") not in ("false", ""):
        return Status.LOCKED
    own = _STATUSES.get(unit.get("mq:status", "NotStarted"), Status.HUMAN_DRAFT)
    matches = unit.findall("mq:insertedmatch")  # the record outlives editing and confirming
    inserted = matches[-1].get("matchtype") if matches else None
    if own is Status.TM_MATCH and inserted == _MT_MATCH:
        own = Status.MT
    elif own is Status.CONFIRMED and inserted == _TM_MATCH:
        own = Status.CONFIRMED_TM
    return xliff1.vendor_status(slot, own)


def mark_draft(patch: Patch, slot: Slot, needs_origin: bool) -> None:
    if "mq:status" not in slot.unit.attrib:
        xliff1.mark_draft(patch, slot, needs_origin)
        return
    xliff1.clear_standard_state(patch, slot)
    if status(slot) is not Status.MT:
        patch.set(slot.unit, "mq:status", "MachineTranslated")
        patch.set(slot.unit, "mq:segmentproofread", None)


def mark_human(patch: Patch, slot: Slot, confirmed: bool) -> None:
    is_own = "mq:status" in slot.unit.attrib
    if not is_own or xliff1.has_standard_state(slot):
        xliff1.mark_human(patch, slot, confirmed)
    if is_own:
        patch.set(slot.unit, "mq:status", "ManuallyConfirmed" if confirmed else "PartiallyEdited")
        patch.set(slot.unit, "mq:segmentproofread", None)


def notes(xml: XmlFile, slot: Slot) -> list[str]:
    every = (each for group in slot.unit.findall("mq:comments") for each in group)
    comments = (each for each in every if each.get("deleted") != "true")
    return xliff1.notes(xml, slot) + texts_of(comments)


def add_notes(patch: Patch, notes: list[Note]) -> None:
    group, now = patch.root.find("mq:comments"), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    about = {"time": now, "deleted": "false", "category": "0", "appliesto": "Row"}
    shown = [each for each in (() if group is None else group) if each.get("deleted") != "true"]
    new = "".join(
        patch.new(
            "mq:comment",
            note.markup(patch.xml),
            {"id": note.key, "creatoruser": note.author, **about, "origin": "User"},
        )
        for note in refresh_notes(patch, shown, notes)
    )
    if group is None:
        patch.after(patch.root[-1], patch.new("mq:comments", new))
    else:
        patch.append(group, new)


MEMOQ = replace(
    xliff1.XLIFF_1,
    slots=slots,
    status=status,
    mark_draft=mark_draft,
    mark_human=mark_human,
    add_notes=add_notes,
    notes=notes,
)
