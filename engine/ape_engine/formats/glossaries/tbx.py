"""TBX 2 (`<martif>`) and TBX 3 (`<tbx>`), in both of its styles."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ape_engine.formats.glossaries.concept import Wording, lacks_pair, terms_of
from ape_engine.formats.language_tags import language_of, pick_language
from ape_engine.formats.xml_file import load_xml
from ape_engine.text.segment import Term

_STATUS_FIELDS = frozenset({"administrativestatus", "normativeauthorization", "usagestatus", "status"})
_FLAG_FIELDS = frozenset({"forbidden", "preferred"})  # as Phrase writes them, holding true or false
_NOTE_FIELDS = frozenset({"note", "usagenote", "definition"})


def read_tbx(path: Path, source_lang: str, target_lang: str) -> list[Term]:
    terms: list[Term] = []
    for entry, sections in _entries(path):
        tags = tuple(language_of(section) for section in sections)
        sources = pick_language(tags, source_lang)
        targets = [index for index in pick_language(tags, target_lang) if index not in sources]
        terms += terms_of(
            *([each for i in side for each in _wordings(entry, sections[i])] for side in (sources, targets))
        )
    if not terms and (present := tbx_languages(path)):
        raise lacks_pair(path, present, source_lang, target_lang)
    return terms


def tbx_languages(path: Path) -> list[str]:
    tags = (language_of(section) for _, sections in _entries(path) for section in sections)
    return [tag for tag in dict.fromkeys(tags) if tag]


def _entries(path: Path) -> Iterator[tuple[Element, list[Element]]]:
    xml = load_xml(path, ("martif", "tbx"), "a glossary in TBX, CSV, TSV or XLSX")
    for entry, _ in xml.walk(
        "conceptEntry" if b"conceptEntry" in xml.utf8 else "termEntry", None, lambda *_: None
    ):
        yield entry, [each for each in entry if each.tag in ("langSet", "langSec")]


def _wordings(entry: Element, section: Element) -> Iterator[Wording]:
    for group in section:
        term = group.find(".//term")
        if term is not None and (text := _text(term)):
            yield Wording(text, _status(group), _note(group) or _note(section) or _note(entry))


def _status(group: Element) -> str:
    fields = [(_field(each), _text(each)) for each in group.iter()]
    flags = [name for name, value in fields if name in _FLAG_FIELDS and value.lower() == "true"]
    return next(iter(sorted(flags) + [value for name, value in fields if name in _STATUS_FIELDS]), "")


def _note(parent: Element) -> str:
    fields = (each for child in parent for each in (child if child.tag.endswith("Grp") else [child]))
    return next((_text(each) for each in fields if _field(each) in _NOTE_FIELDS), "")


def _field(element: Element) -> str:
    """One style names a field in `type`, and the other by the element itself."""
    return (element.get("type") or element.tag.rpartition(":")[2]).lower()


def _text(element: Element) -> str:
    """Undoes the indenting of long lines, and keeps no-break spaces."""
    return " ".join(filter(None, map(str.strip, "".join(element.itertext()).split("\n"))))
