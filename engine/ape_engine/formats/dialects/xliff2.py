"""XLIFF 2.0 to 2.2."""

import re
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects.dialect import (
    Dialect,
    Note,
    Scope,
    Slot,
    refresh_notes,
    space_of,
    texts_of,
    whole_number,
)
from ape_engine.formats.patch import Patch
from ape_engine.formats.xml_file import Splice, XmlFile
from ape_engine.text.segment import Status

_OUR_SUBSTATE = "ape:mt"
# The standard leaves substates to each tool, so they are known by their words.
_SUBSTATES = (
    (re.compile(r"(?i)(?<![a-z])(?<!not.)locked"), Status.LOCKED),
    (re.compile(r"(?i)rejected"), Status.REJECTED),
    (re.compile(r"(?i)(?<![a-z])n?mt(?![a-z])|machine"), Status.MT),
    (re.compile(r"(?i)(?<![a-z])tm(?![a-z])|fuzzy|exact"), Status.TM_MATCH),
)


def enter(scope: Scope, element: Element) -> Scope:
    get = element.get
    if element.tag == "xliff":
        return Scope("", get("srcLang", "").strip(), get("trgLang", "").strip())
    if element.tag == "file":
        scope = scope._replace(document=get("original") or get("id", ""))
    if get("translate"):
        scope = scope._replace(locked=get("translate") == "no")
    if limits := get("slr:sizeRestriction"):  # "maximum" or "minimum,maximum"
        scope = scope._replace(max_length=whole_number(limits.rpartition(",")[2].strip()) or None)
    return scope


def slots(unit: Element, scope: Scope) -> list[Slot]:
    scope, segments = enter(scope, unit), unit.findall("segment")
    found = [
        Slot(
            unit, scope, source, each.find("target"), each, each.get("id") or str(number), len(segments) == 1
        )
        for number, each in enumerate(segments, 1)
        if (source := each.find("source")) is not None
    ]
    if len(unit) > 1:
        _lock_protected_spans(unit, found)
        for module in unit:
            if module.tag in ("mtc:matches", "matches"):
                _offer(module, found)
            elif module.tag in ("ctr:changeTrack", "changeTrack"):
                for slot in found:
                    slot.record = module
    return found


def status(slot: Slot) -> Status:
    assert slot.holder is not None
    origin = Status.UNMARKED
    if substate := slot.holder.get("subState"):
        origin = next((meant for words, meant in _SUBSTATES if words.search(substate)), origin)
    if slot.scope.locked or slot.holder.get("translate") == "no":
        return Status.LOCKED
    if origin is Status.LOCKED or origin is Status.REJECTED:
        return origin
    if slot.holder.get("state") in ("reviewed", "final"):
        return Status.CONFIRMED_TM if origin is Status.TM_MATCH else Status.CONFIRMED
    if slot.holder.get("subState") != _OUR_SUBSTATE and slot.record is not None:
        return Status.TRACKED
    return origin


def mark_draft(patch: Patch, slot: Slot, needs_origin: bool) -> None:
    segment = slot.holder
    assert segment is not None
    if needs_origin or status(slot) is not Status.UNMARKED:
        patch.set(segment, "state", "initial")
        patch.set(segment, "subState", _OUR_SUBSTATE)
    elif segment.get("state", "initial") != "initial":
        patch.set(segment, "state", "initial")
        patch.set(segment, "subState", None)


def mark_human(patch: Patch, slot: Slot, confirmed: bool) -> None:
    """`translated` would be no confirmation, since tools write it for MT too."""
    assert slot.holder is not None
    patch.set(slot.holder, "state", "final" if confirmed else "initial")
    patch.set(slot.holder, "subState", None)


def notes(xml: XmlFile, slot: Slot) -> list[str]:
    return texts_of(slot.unit.findall("notes/note"))


def add_notes(patch: Patch, notes: list[Note]) -> None:
    group = patch.root.find("notes")
    new = "".join(
        patch.new("note", note.markup(patch.xml), {"category": note.author, "appliesTo": "target"})
        for note in refresh_notes(patch, () if group is None else group, notes)
    )
    if group is not None:
        patch.append(group, new)
    else:
        first = next(each for each in patch.root if each.tag in ("originalData", "segment", "ignorable"))
        patch.before(first, patch.new("notes", new))


def add_targets(patch: Patch, wanted: list[Slot]) -> None:
    for slot in wanted:
        patch.after(slot.source, patch.new("target", "", space_of(slot.source)))


def edit_head(xml: XmlFile, target_lang: str, notes: list[Note]) -> list[Splice]:
    """A file that holds a target must name its language."""
    if "trgLang" in xml.root.attrib or not re.fullmatch(r"[A-Za-z\d_-]+", target_lang):
        return []
    end = xml.root_tag()[1] - 1
    return [Splice(end, end, f' trgLang="{target_lang.replace("_", "-")}"')]


def _lock_protected_spans(unit: Element, found: list[Slot]) -> None:
    """Locks the segments that begin inside an `<sm translate="no">` of an earlier one."""
    if not any(mark.get("translate") == "no" for mark in unit.iter("sm")):
        return
    by_segment = {slot.holder: slot for slot in found}
    unclosed: set[str | None] = set()
    for part in unit:
        if unclosed and part in by_segment:
            by_segment[part].scope = by_segment[part].scope._replace(locked=True)
        for mark in part.iterfind("source//*"):
            if mark.tag == "sm" and mark.get("translate") == "no":
                unclosed.add(mark.get("id"))
            elif mark.tag == "em":
                unclosed.discard(mark.get("startRef"))


def _offer(matches: Element, found: list[Slot]) -> None:
    by_name = {name: slot for slot in found for name in _names_of_whole(slot)}
    for match in matches:
        slot, target = by_name.get(re.split("[#/=]", match.get("ref", ""))[-1]), match.find("target")
        if slot is not None and target is not None and match.get("reference") != "yes":
            slot.offer(target, match.get("type") == "mt")


def _names_of_whole(slot: Slot) -> list[str | None]:
    """The ids by which a match can refer to all of this segment, and to no more."""
    assert slot.holder is not None
    names = [slot.holder.get("id"), slot.unit.get("id") if slot.alone else None]
    for text in (slot.source, slot.target):
        if text is not None and len(text) and not ((text.text or "") + (text[-1].tail or "")).strip():
            first, last = text[0], text[-1]
            if (first is last and first.tag == "mrk") or (last.tag, last.get("startRef")) == (
                "em",
                first.get("id"),
            ):
                names.append(first.get("id"))
    return names


XLIFF_2 = Dialect(
    "unit",
    enter,
    slots,
    status,
    mark_draft,
    mark_human,
    add_notes,
    notes,
    add_targets,
    edit_head,
    has_code_points=True,
)
