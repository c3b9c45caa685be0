"""Trados Studio's .sdlxliff, where each segment's status sits apart from its text, in `<sdl:seg>`."""

from dataclasses import replace
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects import xliff1
from ape_engine.formats.dialects.dialect import AUTHOR, Note, Scope, Slot, texts_of
from ape_engine.formats.patch import Patch
from ape_engine.formats.xml_file import Splice, XmlFile
from ape_engine.text.segment import OPEN_STATUSES, Status

NAMESPACE = "http://sdl.com/FileTypes/SdlXliff/1.0"

_ORIGINS: dict[str | None, Status] = {
    **dict.fromkeys(("mt", "nmt", "amt"), Status.MT),
    **dict.fromkeys(("tm", "auto-propagated", "auto-aligned", "document-match"), Status.TM_MATCH),
    "interactive": Status.HUMAN_DRAFT,
}
_OF_ORIGIN = "origin", "origin-system", "percent", "text-match", "struct-match"
_CONFIRMED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")


def slots(unit: Element, scope: Scope) -> list[Slot]:
    found = xliff1.slots(unit, scope)
    definitions = {each.get("id"): each for each in unit.iter("sdl:seg")}
    for slot in found:
        # A split segment is "5_x0020_a" in its <mrk>, and "5 a" in its definition.
        slot.record = definitions.get(slot.id, definitions.get(slot.id.replace("_x0020_", " ")))
        if slot.source.tag == "source":  # read in one piece, so the most protected segment speaks for all
            slot.record = min(definitions.values(), key=_openness, default=None)
    return found


def _openness(definition: Element) -> tuple[bool, bool]:
    own = _own_status(definition)
    return own is not Status.LOCKED, own in OPEN_STATUSES


def status(slot: Slot) -> Status:
    definition = slot.record
    return xliff1.vendor_status(slot, Status.UNMARKED if definition is None else _own_status(definition))


def _own_status(definition: Element) -> Status:
    level = definition.get("conf") or "Draft"
    if definition.get("locked", "").lower() in ("true", "1"):
        return Status.LOCKED
    if level in _CONFIRMED:
        return Status.CONFIRMED_TM if _began_as_match(definition) else Status.CONFIRMED
    if level in ("Draft", "Unspecified"):
        return _ORIGINS.get(definition.get("origin"), Status.UNMARKED)
    return Status.REJECTED if level.startswith("Rejected") else Status.HUMAN_DRAFT


def _began_as_match(definition: Element) -> bool:
    """Typing makes the origin `interactive`, and nests the earlier ones inside, newest first."""
    origins = (each.get("origin") for each in definition.iter())
    latest = next((origin for origin in origins if origin not in (None, "interactive")), None)
    return _ORIGINS.get(latest) is Status.TM_MATCH


def mark_draft(patch: Patch, slot: Slot, needs_origin: bool) -> None:
    definition = slot.record
    if definition is None:
        xliff1.mark_draft(patch, slot, needs_origin)
        return
    xliff1.clear_standard_state(patch, slot)
    patch.set(definition, "conf", "Draft")
    if _ORIGINS.get(definition.get("origin")) is not Status.MT:
        patch.set(definition, "origin", "mt")
        patch.set(definition, "origin-system", AUTHOR)
        for claim in ("percent", "text-match", "struct-match"):
            patch.set(definition, claim, None)


def mark_human(patch: Patch, slot: Slot, confirmed: bool) -> None:
    """As Studio does on typing: the origin becomes `interactive`, and the earlier ones nest inside."""
    definition = slot.record
    if definition is None:
        xliff1.mark_human(patch, slot, confirmed)
        return
    if slot.alone and xliff1.has_standard_state(slot):
        xliff1.mark_human(patch, slot, confirmed)
    else:
        xliff1.clear_standard_state(patch, slot)
    patch.set(definition, "conf", "Translated" if confirmed else "Draft")
    if definition.get("origin") == "interactive":
        return
    patch.set(definition, "origin", "interactive")
    earlier = {name: value for name, value in definition.items() if name in _OF_ORIGIN}
    for name in earlier.keys() - {"origin"}:
        patch.set(definition, name, None)
    if "origin" in earlier:
        opening, _, closing = patch.new("sdl:prev-origin", "\0", earlier).partition("\0")
        if (inner := definition.find("sdl:prev-origin")) is not None:
            patch.insert(patch.places[inner].start, opening)
            patch.insert(patch.places[inner].end, closing)
        elif len(definition):
            patch.insert(patch.places[definition[0]].start, opening + closing)
        else:
            patch.append(definition, opening + closing)


def notes(xml: XmlFile, slot: Slot) -> list[str]:
    texts = (slot.source,) if slot.target is None else (slot.source, slot.target)
    keys = {key for text in texts for mark in text.iter("mrk") if (key := mark.get("sdl:cid"))}
    start, end = _head(xml) if keys else (0, 0)
    definitions = xml.parse(xml.utf8[start:end].decode()).iter() if start < end else ()
    wanted = (each for each in definitions if each.tag.endswith("cmt-def") and each.get("id") in keys)
    return xliff1.notes(xml, slot) + texts_of(comment for each in wanted for comment in each.iterfind("*/*"))


def _head(xml: XmlFile) -> tuple[int, int]:
    """Where `<doc-info>` stands, or would."""
    after_root = xml.root_tag()[1]
    spans = (span for tag in ("doc-info", "sdl:doc-info") for span in xml.spans(tag))
    return next(spans, (after_root, after_root))


def add_notes(patch: Patch, notes: list[Note]) -> None:
    """A comment is a marker around the segment's text, and its words are in the file's head."""
    for note in notes:
        target = note.slot.target
        assert target is not None
        if not any(mark.get("sdl:cid") == note.key for mark in target.iter("mrk")):
            attributes = {"mtype": "x-sdl-comment", patch.xml.own_name("sdl:cid"): note.key}
            patch.fill(target, patch.new("mrk", patch.content(target), attributes))


def edit_head(xml: XmlFile, target_lang: str, notes: list[Note]) -> list[Splice]:
    if not notes:
        return []
    start, end = _head(xml)
    patch = Patch(xml, xml.utf8[start:end].decode() or f'<doc-info xmlns="{NAMESPACE}"/>')
    group = next((each for each in patch.root if each.tag.endswith("cmt-defs")), None)
    existing = {} if group is None else {each.get("id"): each for each in group}
    now, new = datetime.now(UTC).isoformat(), []
    for note in notes:
        about = {"severity": "Low", "user": note.author, "date": now, "version": "1.0"}
        comment = patch.new("Comment", note.markup(xml), about)
        if note.key not in existing:
            new.append(patch.new("cmt-def", patch.new("Comments", comment), {"id": note.key}))
        elif ours := [each for each in existing[note.key].iter() if each.get("user") == AUTHOR]:
            patch.fill(ours[0], note.markup(xml))  # a translator's replies stay
    if group is None:
        patch.append(patch.root, patch.new("cmt-defs", "".join(new)))
    else:
        patch.append(group, "".join(new))
    return [Splice(start, end, patch.result())]


# The XLIFF that Studio exports for other tools has its statuses, and the standard's notes.
TRADOS_EXPORT = replace(
    xliff1.XLIFF_1,
    slots=slots,
    status=status,
    mark_draft=mark_draft,
    mark_human=mark_human,
    states_per_unit=False,
)
TRADOS = replace(TRADOS_EXPORT, add_notes=add_notes, notes=notes, edit_head=edit_head)
