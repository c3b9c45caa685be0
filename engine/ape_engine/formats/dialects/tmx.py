"""TMX 1.1 to 1.4, where each pair of a unit's variants is a segment."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from ape_engine.errors import MissingPair
from ape_engine.formats.dialects.dialect import (
    TRANSLATOR,
    Dialect,
    Note,
    Scope,
    Slot,
    refresh_notes,
    texts_of,
)
from ape_engine.formats.language_tags import language_of, pick_language, tags_match
from ape_engine.formats.patch import Patch
from ape_engine.formats.xml_file import XmlFile
from ape_engine.text.segment import Status

_MT = "MT!"
_ANY_LANGUAGE = "*all*"


def slots(source_lang: str, target_lang: str, header_lang: str, unit: Element, scope: Scope) -> list[Slot]:
    variants = [(each, text) for each in unit.findall("tuv") if (text := each.find("seg")) is not None]
    tags = tuple([language_of(variant) for variant, _ in variants])
    source_lang = source_lang or _usable(unit.get("srclang"), target_lang) or header_lang
    sources = pick_language(tags, source_lang)
    if not sources:
        return []
    source = sources[0]
    if target_lang:
        others = (*tags[:source], "", *tags[source + 1 :])
        targets = [index for index in pick_language(others, target_lang) if tags[index] != tags[source]]
    else:
        targets = [
            index for index, tag in enumerate(tags) if index != source and tag.lower() != tags[source].lower()
        ]
    return [
        Slot(
            unit,
            Scope("", tags[source], tags[index]),
            variants[source][1],
            variants[index][1],
            variants[index][0],
        )
        for index in targets
    ]


def status(slot: Slot) -> Status:
    """MT that a person has changed since is that person's translation."""
    creator, changer = _credit(slot, "creationid"), _credit(slot, "changeid")
    return Status.MT if (changer or creator).upper() == _MT else Status.CONFIRMED


def mark_draft(patch: Patch, slot: Slot, needs_origin: bool) -> None:
    assert slot.holder is not None
    if status(slot) is not Status.MT:
        patch.set(slot.holder, "changeid", _MT)


def mark_human(patch: Patch, slot: Slot, confirmed: bool) -> None:
    """A memory has no drafts but MT."""
    assert slot.holder is not None
    if not confirmed:
        mark_draft(patch, slot, True)
    elif status(slot) is Status.MT:
        patch.set(slot.holder, "changeid", TRANSLATOR)


def notes(xml: XmlFile, slot: Slot) -> list[str]:
    assert slot.holder is not None
    return texts_of(slot.unit.findall("note") + slot.holder.findall("note"))


def add_notes(patch: Patch, notes: list[Note]) -> None:
    for note in notes:
        assert note.slot.holder is not None
        assert note.slot.target is not None
        if refresh_notes(patch, note.slot.holder.findall("note"), [note]):
            patch.before(note.slot.target, patch.new("note", note.markup(patch.xml)))


def tmx(xml: XmlFile, source_lang: str, target_lang: str) -> Dialect:
    header_lang = "" if source_lang else _own_source_lang(xml, target_lang)
    pairs = partial(slots, source_lang, target_lang, header_lang)
    return Dialect("tu", lambda scope, _: scope, pairs, status, mark_draft, mark_human, add_notes, notes)


def check_pair(xml: XmlFile, source_lang: str, target_lang: str) -> None:
    """For a memory that gave no segments: refuses it if that is because it holds other languages."""
    if present := sorted(set(_languages(xml))):
        wanted = f"{source_lang or 'its source language'} into {target_lang or 'another'}"
        raise MissingPair(
            f"{xml.path}: has no translations from {wanted}; it holds {', '.join(present[:12])}. "
            "Name two of those with --source-lang and --target-lang."
        )


def _own_source_lang(xml: XmlFile, target_lang: str) -> str:
    """The header's, unless it says `*all*` or a language that no unit has. Then the file's first."""
    header, _ = next(xml.walk("header", None, lambda *_: None), (Element("header"), None))
    named = _usable(header.get("srclang"), target_lang)
    if named and any(tags_match(tag, named) for tag in _languages(xml)):
        return named
    return next((tag for tag in _languages(xml) if _usable(tag, target_lang)), "")


def _languages(xml: XmlFile) -> Iterator[str]:
    return (language_of(variant) for variant, _ in xml.walk("tuv", None, lambda *_: None))


def _usable(source_lang: str | None, target_lang: str) -> str:
    """A memory may be read backwards, so the language that the caller wants out is not the source."""
    if not source_lang or source_lang.lower() == _ANY_LANGUAGE or tags_match(source_lang, target_lang):
        return ""
    return source_lang


def _credit(slot: Slot, attribute: str) -> str:
    assert slot.holder is not None
    return slot.holder.get(attribute) or slot.unit.get(attribute, "")
