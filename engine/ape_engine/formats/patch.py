"""Changes to one element of a file, which leave every other character of it as it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from xml.etree.ElementTree import Element

from ape_engine.formats.xml_file import NOT_ELEMENTS, TAG_BODY, Splice, XmlFile

FORBIDDEN_RANGE = "\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
FORBIDDEN = re.compile(f"[{FORBIDDEN_RANGE}]")

_SPECIAL = re.compile(f"[&<>\r\n{FORBIDDEN_RANGE}]")
_TAG = re.compile(rf"(?s)<(?:/[^>]*+>|{NOT_ELEMENTS}|{TAG_BODY})")
_BY_POSITION = itemgetter(0, 1)  # insertions at one place stay in the order of asking
_NAME = re.compile(r"[^\s/>]+")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


@dataclass(slots=True)
class Place:
    """Where an element and its content begin and end. In `<a/>` the last three are equal."""

    start: int
    content_start: int
    content_end: int
    end: int


def without_forbidden(text: str) -> str:
    """Drops what XML 1.0 cannot hold. A control that parts words, such as U+000B, becomes a space."""
    return FORBIDDEN.sub(lambda found: " " if found[0].isspace() else "", text)


def escape(text: str, xml: XmlFile) -> str:
    """`text` as character data in the encoding and with the line ends of `xml`."""
    if xml.codec.startswith("utf") and not _SPECIAL.search(text):
        return text
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
    text = without_forbidden(text).replace("\n", xml.line_end)
    if xml.codec.startswith("utf") or text.isascii():
        return text
    return "".join(
        character if _holds(xml.codec, character) else f"&#{ord(character)};" for character in text
    )


def _holds(codec: str, character: str) -> bool:
    """Shift_JIS encodes ¥ without complaint, and reads it back as a backslash."""
    return character.encode(codec, "ignore").decode(codec) == character


class Patch:
    """An element's markup and tree, and the changes asked for so far. The tree does not follow them."""

    def __init__(self, xml: XmlFile, markup: str) -> None:
        self.xml = xml
        self.markup = markup
        self.root = xml.parse(markup)
        self.places = _places(markup, self.root)
        self._splices: list[Splice] = []
        self._attributes: dict[tuple[Element, str], str | None] = {}

    def set(self, element: Element, name: str, value: str | None) -> None:
        """Sets an attribute, or removes it if `value` is None."""
        if element.get(name) != value:
            self._attributes[element, name] = value

    def fill(self, element: Element, content: str) -> None:
        place = self.places[element]
        start, end = place.content_start, place.content_end
        if start == place.end:
            self._splices.append(Splice(start - 2, end, f">{content}</{self.name(element)}>"))
        else:
            self._splices.append(Splice(start, end, content))

    def append(self, element: Element, content: str) -> None:
        place = self.places[element]
        if place.content_start == place.end:
            self.fill(element, content)
        else:
            self.insert(place.content_end, content)

    def insert(self, position: int, markup: str) -> None:
        self._splices.append(Splice(position, position, markup))

    def before(self, element: Element, markup: str) -> None:
        self.insert(self.places[element].start, markup + self._indent(element))

    def after(self, element: Element, markup: str) -> None:
        self.insert(self.places[element].end, self._indent(element) + markup)

    def content(self, element: Element) -> str:
        place = self.places[element]
        return self.markup[place.content_start : place.content_end]

    def name(self, element: Element) -> str:
        """The element's name as the file spells it."""
        found = _NAME.match(self.markup, self.places[element].start + 1)
        assert found
        return found[0]

    def new(self, tag: str, content: str, attributes: dict[str, str] | None = None) -> str:
        """Markup for a new element. A tag with no prefix takes that of the element being patched."""
        own, colon, _ = self.name(self.root).rpartition(":")
        name = self.xml.own_name(tag) if ":" in tag else own + colon + tag
        written = "".join(f' {key}="{self._quoted(value)}"' for key, value in (attributes or {}).items())
        return f"<{name}{written}>{content}</{name}>"

    def result(self) -> str:
        pieces: list[str] = []
        position = 0
        splices = [*self._attribute_splices(), *self._splices] if self._attributes else self._splices
        for start, end, text in sorted(splices, key=_BY_POSITION):
            pieces += self.markup[position:start], text
            position = end
        return "".join(pieces) + self.markup[position:]

    def _attribute_splices(self) -> Iterator[Splice]:
        for (element, name), value in self._attributes.items():
            own_name = self.xml.own_name(name) if self.xml.prefixes else name
            position = self.places[element].start + 1 + len(self.name(element))
            while (found := _ATTRIBUTE.match(self.markup, position)) and found[1] not in (name, own_name):
                position = found.end()
            if value is None:
                yield Splice(position, found.end() if found else position, "")
            elif found:
                yield Splice(*found.span(found.lastindex or 0), self._quoted(value))
            else:
                yield Splice(position, position, f' {own_name}="{self._quoted(value)}"')

    def _quoted(self, value: str) -> str:
        return escape(value, self.xml).replace('"', "&quot;").replace("'", "&apos;")

    def _indent(self, element: Element) -> str:
        """The line break and spaces before an element, if it starts a line."""
        start = self.places[element].start
        gap = self.markup[self.markup.rfind(">", 0, start) + 1 : start]
        return self.xml.line_end + gap.rpartition("\n")[2] if "\n" in gap and gap.isspace() else ""


def _places(markup: str, root: Element) -> dict[Element, Place]:
    """Tags come in the order of the tree's elements, and expat has checked that they balance."""
    places, elements = {}, root.iter()
    unclosed: list[tuple[Element, int, int]] = []
    for found in _TAG.finditer(markup):
        start, end = found.span()
        if (second := markup[start + 1]) == "/":
            element, element_start, content_start = unclosed.pop()
            places[element] = Place(element_start, content_start, start, end)
        elif second in "!?":
            continue
        elif markup[end - 2] == "/":
            places[next(elements)] = Place(start, end, end, end)
        else:
            unclosed.append((next(elements), start, end))
    return places
