"""Writes a new translation memory as TMX 1.4."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.dialects.dialect import AUTHOR
from ape_engine.formats.patch import without_forbidden
from ape_engine.text.codes import CODE, Kind, code, kind_of, number_of, show_codes


def write_tmx(path: Path, pairs: Iterable[tuple[str, str]], source_lang: str, target_lang: str) -> None:
    from translate.storage.tmx import tmxfile

    languages = source_lang.replace("_", "-"), target_lang.replace("_", "-")
    memory = tmxfile(sourcelanguage=languages[0], targetlanguage=languages[1])
    header = memory.document.getroot().find("header")
    header.attrib.update({"creationtool": AUTHOR, "creationtoolversion": version("ape-desk")})
    for texts in pairs:
        memory.addtranslation("-", languages[0], "-", languages[1])
        for seg, text in zip(memory.units[-1].xmlelement.iter("seg"), texts, strict=True):
            _fill(seg, without_forbidden(text))
    write_atomically(path, [bytes(memory)])


def _fill(seg: Any, text: str) -> None:
    """Builds the lxml element's content here, as the toolkit would write codes as text."""
    seg.text, *tails = CODE.split(text)
    for character, tail in zip(CODE.findall(text), tails, strict=True):
        seg.append(element := seg.makeelement(*_element_for(character, text)))
        element.text, element.tail = show_codes(character), tail


def _element_for(character: str, text: str) -> tuple[str, dict[str, str]]:
    kind, number = kind_of(character), number_of(character)
    if kind is Kind.ALONE:
        return "ph", {"x": str(number)}
    if not 0 <= text.find(code(Kind.OPEN, number)) < text.find(code(Kind.CLOSE, number)):
        return "it", {"pos": "begin" if kind is Kind.OPEN else "end", "x": str(number)}
    if kind is Kind.OPEN:
        return "bpt", {"i": str(number), "x": str(number)}
    return "ept", {"i": str(number)}
