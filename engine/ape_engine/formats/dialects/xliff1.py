"""XLIFF 1.0 to 1.2, which XTM, MateCat, Angular and Xcode write as the standard has it."""

import re
from functools import lru_cache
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
from ape_engine.formats.language_tags import tags_match
from ape_engine.formats.patch import Patch
from ape_engine.formats.xml_file import XmlFile
from ape_engine.text.segment import Status

_QUALIFIERS: dict[str | None, Status] = {
    **dict.fromkeys(("mt-suggestion", "leveraged-mt"), Status.MT),
    **dict.fromkeys(
        ("exact-match", "fuzzy-match", "id-match", "x-id-match", "tm-suggestion"), Status.TM_MATCH
    ),
    **{f"leveraged-{kind}": Status.TM_MATCH for kind in ("tm", "glossary", "inherited", "repository")},
    **{f"rejected-{kind}": Status.REJECTED for kind in ("grammar", "inaccurate", "length", "spelling")},
    "x-manual-notrans": Status.LOCKED,  # XTM
}
_STATES: dict[str | None, Status] = {
    **dict.fromkeys(("final", "signed-off"), Status.CONFIRMED),
    **dict.fromkeys(("rejected", "x-rejected"), Status.REJECTED),
    "x-locked": Status.LOCKED,
}
_HUMAN_STATES = "translated", "needs-review-translation"
_SAYS_MT = re.compile(r"(?i:(?<![a-z])n?mt(?![a-z])|machine|deepl|google.?trans)|[a-z]MT\b")


def enter(scope: Scope, element: Element) -> Scope:
    get = element.get
    if element.tag == "file":
        languages = get("source-language", "").strip(), get("target-language", "").strip()
        scope = Scope(get("original", ""), *languages)
    return _inherit(scope, element) if get("translate") or get("maxwidth") else scope


def _inherit(scope: Scope, element: Element) -> Scope:
    get = element.get
    limit = whole_number(get("maxwidth")) if get("size-unit") == "char" else 0
    locked = get("translate") == "no" if get("translate") else scope.locked
    return Scope(scope.document, scope.source_lang, scope.target_lang, locked, limit or scope.max_length)


def slots(unit: Element, scope: Scope) -> list[Slot]:
    source, target = unit.find("source"), unit.find("target")
    if source is None:
        return []
    if unit.get("translate") or unit.get("maxwidth"):
        scope = _inherit(scope, unit)
    if not (scope.source_lang and scope.target_lang):
        scope = scope._replace(
            source_lang=scope.source_lang or source.get("xml:lang", ""),
            target_lang=scope.target_lang or ("" if target is None else target.get("xml:lang", "")),
        )
    whole = Slot(unit, scope, source, target, target)
    if len(unit) == 2 and target is not None:
        return [whole]
    found = _segmented(whole) or [whole]
    for alternative in unit.findall("alt-trans"):
        _offer(alternative, found)
    return found


def status(slot: Slot) -> Status:
    get = (slot.unit if slot.holder is None else slot.holder).get
    return _status(slot.scope.locked, slot.unit.get("approved"), get("state"), get("state-qualifier"))


@lru_cache(maxsize=256)
def _status(locked: bool, approved: str | None, state_name: str | None, qualifier: str | None) -> Status:
    origin, state = _QUALIFIERS.get(qualifier), _STATES.get(state_name)
    if locked or Status.LOCKED in (origin, state):
        return Status.LOCKED
    if origin is Status.REJECTED:
        return origin
    if state is Status.CONFIRMED or (state is None and approved == "yes"):
        return Status.CONFIRMED_TM if origin is Status.TM_MATCH else Status.CONFIRMED
    return state or origin or Status.UNMARKED


def vendor_status(slot: Slot, own: Status) -> Status:
    """A vendor's own status, unless the standard's marks on the same unit protect the segment."""
    standard = status(slot)
    if standard is Status.LOCKED or own is Status.UNMARKED:
        return standard
    return standard if own is Status.MT and standard is not Status.UNMARKED else own


def mark_draft(patch: Patch, slot: Slot, needs_origin: bool) -> None:
    assert slot.holder is not None
    first_version = patch.xml.root.get("version") == "1.0"  # has fewer states, and no qualifiers
    patch.set(slot.holder, "state", "needs-review" if first_version else "needs-review-translation")
    origin = _QUALIFIERS.get(slot.holder.get("state-qualifier"))
    if origin is not Status.MT and (origin or (needs_origin and not first_version)):
        patch.set(slot.holder, "state-qualifier", "mt-suggestion")
    if slot.unit.get("approved") == "yes":
        patch.set(slot.unit, "approved", "no")


def mark_human(patch: Patch, slot: Slot, confirmed: bool) -> None:
    """A confirmed target keeps its origin. A draft loses it, or the next run would take it for MT."""
    assert slot.holder is not None
    states = (None, "needs-review") if patch.xml.root.get("version") == "1.0" else _HUMAN_STATES
    patch.set(slot.holder, "state", states[not confirmed])
    origin = _QUALIFIERS.get(slot.holder.get("state-qualifier"))
    if origin is Status.REJECTED or (origin is Status.MT and not confirmed):
        patch.set(slot.holder, "state-qualifier", None)
    if confirmed or slot.unit.get("approved") == "yes":
        patch.set(slot.unit, "approved", "yes" if confirmed else "no")


def has_standard_state(slot: Slot) -> bool:
    return slot.holder is not None and ("state" in slot.holder.attrib or status(slot) is not Status.UNMARKED)


def clear_standard_state(patch: Patch, slot: Slot) -> None:
    """For dialects with a status of their own, whose files carry the standard's only at times."""
    if has_standard_state(slot):
        mark_draft(patch, slot, False)


def add_notes(patch: Patch, notes: list[Note]) -> None:
    for note in refresh_notes(patch, patch.root.findall("note"), notes):
        assert note.slot.holder is not None
        patch.after(note.slot.holder, patch.new("note", note.markup(patch.xml), {"from": note.author}))


def notes(xml: XmlFile, slot: Slot) -> list[str]:
    return texts_of(slot.unit.findall("note") + slot.unit.findall("m:comment"))


def add_targets(patch: Patch, wanted: list[Slot]) -> None:
    """A new target has the segments of `<seg-source>`, all empty, and all that lies between them."""
    unit, first = patch.root, wanted[0]
    segmented = unit.find("seg-source")
    marks = {} if segmented is None else _segment_marks(segmented)
    if first.holder is not None and _segment_marks(first.holder):
        _add_marks(patch, first.holder, list(marks), wanted)
        return
    content = "" if segmented is None or not marks else _emptied(patch, segmented, list(marks.values()))
    if first.holder is not None:
        patch.fill(first.holder, content)
    else:
        before = first.source if segmented is None else segmented
        patch.after(before, patch.new("target", content, space_of(before)))


def _segment_marks(element: Element) -> dict[str, Element]:
    """The outermost segment markers by their id, which is made unique by position."""
    marks: dict[str, Element] = {}
    inner: set[Element] = set()
    for mark in element.iter("mrk"):
        if mark.get("mtype") == "seg" and mark not in inner:
            name = mark.get("mid", "")
            marks[name if name and name not in marks else f"{name}#{len(marks) + 1}"] = mark
            inner.update(mark.iter("mrk"))
    return marks


def _segmented(whole: Slot) -> list[Slot]:
    segmented, target = whole.unit.find("seg-source"), whole.target
    if segmented is None:
        return []
    sources, targets = _segment_marks(segmented), {} if target is None else _segment_marks(target)
    if len(sources) == len(targets) and sources.keys().isdisjoint(targets):
        targets = dict(zip(sources, targets.values(), strict=True))
    in_one_piece = target is not None and not targets and (len(target) or (target.text or "").strip())
    lacks_ids = any(mark.get("mid") != name for name, mark in sources.items())
    if in_one_piece or targets.keys() - sources.keys() or (lacks_ids and 0 < len(targets) < len(sources)):
        return []  # the target's segments cannot be told apart, so the unit is one
    alone = len(sources) == 1
    return [
        Slot(whole.unit, whole.scope, source, targets.get(name), target, name, alone)
        for name, source in sources.items()
    ]


def _offer(alternative: Element, found: list[Slot]) -> None:
    """Gives an `<alt-trans>` to the segments that it translates."""
    target = alternative.find("target")
    if target is None or alternative.get("alttranstype") == "rejected":
        return
    offered, wanted = target.get("xml:lang") or alternative.get("xml:lang"), found[0].scope.target_lang
    if offered and wanted and not tags_match(offered, wanted):
        return
    origin = " ".join(alternative.get(name, "") for name in ("origin", "extype", "okp:matchType"))
    is_mt = _SAYS_MT.search(origin) or _QUALIFIERS.get(target.get("state-qualifier")) is Status.MT
    marks, named = _segment_marks(target), alternative.get("mid")
    for slot in found:
        if slot.id in marks:
            slot.offer(marks[slot.id], bool(is_mt))
        elif named == slot.id or (named is None and _covers_unit(slot)):
            slot.offer(target, bool(is_mt))


def _covers_unit(slot: Slot) -> bool:
    return slot.source.tag == "source" or (slot.alone and slot.unit.findall("seg-source/*") == [slot.source])


def _emptied(patch: Patch, segmented: Element, marks: list[Element]) -> str:
    pieces, position = [], patch.places[segmented].content_start
    for mark in marks:
        pieces.append(patch.markup[position : patch.places[mark].content_start])
        position = patch.places[mark].content_end
    return "".join(pieces) + patch.markup[position : patch.places[segmented].content_end]


def _add_marks(patch: Patch, target: Element, order: list[str], wanted: list[Slot]) -> None:
    """Puts each missing segment before the next one that the target has, or at its end."""
    present = _segment_marks(target)
    gap = " " if any(mark.tail == " " for mark in patch.root.iterfind("seg-source//mrk")) else ""
    for slot in wanted:
        mark = patch.new("mrk", "", {"mtype": "seg", "mid": slot.source.get("mid", "")})
        later = next((present[name] for name in order[order.index(slot.id) :] if name in present), None)
        if later is None:
            patch.append(target, gap + mark)
        else:
            patch.insert(patch.places[later].start, mark + gap)


XLIFF_1 = Dialect(
    "trans-unit",
    enter,
    slots,
    status,
    mark_draft,
    mark_human,
    add_notes,
    notes,
    add_targets,
    states_per_unit=True,
)
