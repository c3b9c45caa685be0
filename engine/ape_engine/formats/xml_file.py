"""An XML file kept as its own bytes: streamed for reading, and spliced for writing.

Namespace processing is off, because real files use prefixes that they never declare. Names are
matched by their usual prefixes instead, and a file that chose other ones is renamed as it is read.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ape_engine.errors import ApeError
from ape_engine.formats.alignment import align
from ape_engine.formats.reading import read_bytes

MAX_DEPTH = 200
MAX_TAG_BYTES = 8 << 20  # expat scans an unfinished tag again with every chunk
_CHUNK = 1 << 15

NOT_ELEMENTS = r"!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>"  # what may follow a "<" and hide tags
TAG_BODY = r"""[^>"']*+(?:(?:"[^"]*+"|'[^']*+')[^>"']*+)*+>"""

_USUAL_PREFIXES = {
    "urn:oasis:names:tc:xliff:document:": "",
    "urn:iso:std:iso:30042": "",
    "http://www.lisa.org/tmx": "",
    "urn:oasis:names:tc:xliff:matches:": "mtc:",
    "urn:oasis:names:tc:xliff:sizerestriction:": "slr:",
    "urn:oasis:names:tc:xliff:changetracking:": "ctr:",
    "http://sdl.com/FileTypes/SdlXliff/": "sdl:",
    "http://schemas.sdl.com/xliff": "sdl:",
    "MQXliff": "mq:",
    "http://www.memsource.com/mxlf/": "m:",
    "http://www.gs4tr.org/schema/xliff-ext": "gs4tr:",
}
_DECLARED_PREFIX = re.compile(rb"""xmlns:([\w.-]+)\s*=\s*["']([^"'<>]*)""")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_FIRST_BYTES = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_OTHER_FILES = (
    (rb"PK\x03\x04", "is a zip archive, such as a Word file"),
    (rb"%PDF", "is a PDF"),
    (rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+)?html", "is an HTML page"),
    (rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*\Z", "is empty"),
    (rb"(?!(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff|[\s\0])*<)", "is not XML"),
)

Context = TypeVar("Context")


class NestingError(Exception):
    """Elements are nested deeper than `MAX_DEPTH`."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class XmlFile:
    path: Path
    data: bytes  # as on disk
    utf8: bytes  # the same text, which all offsets refer to
    codec: str
    prefixes: Mapping[str, str]  # the file's own prefix to the usual one, both with their colon
    namespaces: frozenset[str]
    root: Element  # without its children
    root_start: int
    line_end: str

    def walk(
        self, tag: str, context: Context, enter: Callable[[Context, Element], Context]
    ) -> Iterator[tuple[Element, Context]]:
        """Each outermost `tag` element, with `context` passed through `enter` for each of its ancestors.

        Only the elements of one chunk are in memory at a time.
        """
        builder = TreeBuilder()
        top = builder.start("", {})
        parser = _tree_parser(builder, self.prefixes)
        for finished in _feed(self.path, parser, self.utf8):
            found: list[tuple[Element, Context]] = []
            try:
                _check_depth(top)
                _harvest(top, tag, context, enter, finished, found, 0)
            except NestingError:
                raise too_deep(self.path) from None
            yield from found

    def spans(self, tag: str) -> Iterator[tuple[int, int]]:
        """Where the elements that `walk` gives begin and end."""
        usual, colon, local = tag.rpartition(":")
        own = [prefix for prefix, meant in self.prefixes.items() if meant == usual + colon]
        names = "|".join(re.escape(prefix + local) for prefix in {usual + colon, *own})
        pattern = rf"(?s)<(?:(/?)(?:{names})(?=[\s/>]){TAG_BODY}|{NOT_ELEMENTS})"
        depth = start = 0
        for found in re.compile(pattern.encode()).finditer(self.utf8, self.root_start):
            if found[1]:
                depth -= 1
            elif found[1] is None:
                continue
            else:
                start = start if depth else found.start()
                depth += not found[0].endswith(b"/>")
            if not depth:
                yield start, found.end()

    def parse(self, markup: str) -> Element:
        """The tree of one element that was cut from this file."""
        builder = TreeBuilder()
        _tree_parser(builder, self.prefixes).Parse(markup, True)
        return builder.close()

    def root_tag(self) -> tuple[int, int]:
        found = re.compile(TAG_BODY.encode()).match(self.utf8, self.root_start)
        assert found
        return found.span()

    def own_name(self, name: str) -> str:
        """An extension's element or attribute, with the prefix that this file gives it."""
        usual, colon, local = name.rpartition(":")
        own = (prefix for prefix, meant in self.prefixes.items() if colon and meant == usual + colon)
        return next(own, usual + colon) + local

    def spliced(self, splices: Iterable[Splice]) -> Iterable[bytes]:
        """The file's bytes with `splices` made. They come in order and do not overlap."""
        if self.utf8 is self.data:
            return _splice(self.utf8, splices)
        return [self._in_own_codec(list(splices))]

    def _in_own_codec(self, splices: list[Splice]) -> bytes:
        wanted = b"".join(_splice(self.utf8, splices)).decode()
        if self.utf8.decode().encode(self.codec) != self.data:
            # Some code pages spell a character in two ways. Copying fails only where a codec has
            # shift states, and the text is then still right.
            copied = b"".join(self._copied(splices))
            if copied.decode(self.codec, "replace") == wanted:
                return copied
        return wanted.encode(self.codec)

    def _copied(self, splices: list[Splice]) -> Iterator[bytes]:
        """The new file in pieces, of which all that did not change come from the bytes on disk."""
        position = offset = 0
        for start, end, new in splices:
            kept, old = self.utf8[position:start].decode(), self.utf8[start:end].decode()
            steps = [(kept, kept)] + [(old[a:b], new[c:d]) for _, a, b, c, d in align(old, new).as_list()]
            for before, after in steps:
                size = len(before.encode(self.codec))
                yield self.data[offset : offset + size] if before == after else after.encode(self.codec)
                offset += size
            position = end
        yield self.data[offset:]


def _splice(utf8: bytes, splices: Iterable[Splice]) -> Iterator[bytes]:
    position = 0
    for start, end, text in splices:
        yield utf8[position:start] + text.encode()
        position = end
    yield utf8[position:]


def load_xml(path: Path, roots: tuple[str, ...], wanted: str, data: bytes | None = None) -> XmlFile:
    """Opens a file whose root element is one of `roots`. `wanted` names such files for the user."""
    data = read_bytes(path) if data is None else data
    for pattern, what in _OTHER_FILES:
        if re.match(pattern, data[:4096]):
            raise ApeError(f"{path}: {what}. Give {wanted}, as your CAT tool exports it.")
    codec, utf8 = _as_utf8(path, data)
    declared = {(own.decode(), uri.decode(errors="replace")) for own, uri in _DECLARED_PREFIX.findall(utf8)}
    prefixes = {
        f"{own}:": usual
        for own, uri in sorted(declared)
        for known, usual in _USUAL_PREFIXES.items()
        if uri.startswith(known) and f"{own}:" != usual
    }
    root, root_start = _find_root(path, utf8, prefixes)
    if root.tag not in roots:
        raise ApeError(f"{path}: is XML of another kind, with the root <{root.tag}>. Give {wanted}.")
    line_end = re.search(rb"\r?\n", utf8)
    namespaces = frozenset(uri for _, uri in declared)
    ending = line_end[0].decode() if line_end else "\n"
    return XmlFile(path, data, utf8, codec, prefixes, namespaces, root, root_start, ending)


def too_deep(path: Path) -> ApeError:
    return ApeError(
        f"{path}: nests elements more than {MAX_DEPTH} deep, which is the limit. Export it again."
    )


def _as_utf8(path: Path, data: bytes) -> tuple[str, bytes]:
    """Follows XML's own rule: the first bytes, then the declaration, then UTF-8."""
    codec = next((codec for first, codec in _FIRST_BYTES.items() if data.startswith(first)), None)
    if codec is None:
        declared = _DECLARED_ENCODING.match(data)
        # A declaration that reads as ASCII is not in UTF-16, whatever it claims.
        codec = declared[1].decode() if declared and not declared[1].lower().startswith(b"utf") else "utf-8"
    try:
        return codec, data if codec == "utf-8" else data.decode(codec).encode()
    except LookupError as error:
        raise ApeError(f"{path}, line 1: the encoding {codec} is unknown. Export it as UTF-8.") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ApeError(f"{path}, line {line}: is not valid {codec}. Export it again as UTF-8.") from error


def _find_root(path: Path, utf8: bytes, prefixes: Mapping[str, str]) -> tuple[Element, int]:
    found: list[tuple[Element, int]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        found.append(
            (Element(_usual(tag, prefixes), _usual_keys(attributes, prefixes)), parser.CurrentByteIndex)
        )
        parser.StartElementHandler = None

    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = start
    return next(found[0] for _ in _feed(path, parser, utf8) if found)


def _tree_parser(builder: TreeBuilder, prefixes: Mapping[str, str]) -> expat.XMLParserType:
    """With the usual prefixes, expat calls the builder with no Python in between."""
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = parser.specified_attributes = True
    parser.CharacterDataHandler = builder.data
    parser.EndElementHandler = builder.end
    parser.StartElementHandler = (
        (lambda tag, attributes: builder.start(_usual(tag, prefixes), _usual_keys(attributes, prefixes)))
        if prefixes
        else builder.start
    )
    return parser


def _usual(name: str, prefixes: Mapping[str, str]) -> str:
    own, colon, local = name.rpartition(":")
    return prefixes.get(own + colon, own + colon) + local


def _usual_keys(attributes: dict[str, str], prefixes: Mapping[str, str]) -> dict[str, str]:
    return {_usual(name, prefixes): value for name, value in attributes.items()}


def _feed(path: Path, parser: expat.XMLParserType, utf8: bytes) -> Iterator[bool]:
    """Parses chunk by chunk, and after each says whether it was the last. No DTD is ever opened."""

    def refuse(cause: str) -> NoReturn:
        raise ApeError(f"{path}, line {parser.CurrentLineNumber}: {cause}")

    def declared(name: str, _parameter: bool, value: str | None, *_: object) -> None:
        danger = "an external entity, which could read other files" if value is None else "an entity"
        refuse(f"declares {danger} ({name}). Entities are never expanded: export the file without them.")

    parser.EntityDeclHandler = declared
    parser.SkippedEntityHandler = lambda name, _: refuse(
        f"uses the undefined entity &{name};. Put the character itself in its place."
    )
    for start in range(0, len(utf8), _CHUNK):
        finished = start + _CHUNK >= len(utf8)
        try:
            parser.Parse(utf8[start : start + _CHUNK], finished)
        except expat.ExpatError as error:
            raise _malformed(path, error, utf8[parser.ErrorByteIndex :][:4]) from error
        if start - parser.CurrentByteIndex > MAX_TAG_BYTES:
            refuse(
                f"one tag or comment is over the limit of {MAX_TAG_BYTES >> 20} MB. Export the file again."
            )
        yield finished


def _malformed(path: Path, error: expat.ExpatError, culprit: bytes) -> ApeError:
    cause = expat.ErrorString(error.code).removeprefix("not well-formed (").removesuffix(")")
    if culprit.decode(errors="replace").startswith("\ufffd"):
        cause = "bytes that are not UTF-8, and no other encoding is declared"
    return ApeError(
        f"{path}, line {error.lineno}, column {error.offset + 1}: is not well-formed XML ({cause}). "
        "Repair that place, or export the file again."
    )


def _check_depth(element: Element) -> None:
    """Follows the elements that are still open, so that endless nesting stops after one chunk."""
    for _ in range(MAX_DEPTH + 1):
        if not len(element):
            return
        element = element[-1]
    raise NestingError


def _harvest(
    parent: Element,
    tag: str,
    context: Context,
    enter: Callable[[Context, Element], Context],
    finished: bool,
    found: list[tuple[Element, Context]],
    depth: int,
) -> None:
    """Moves complete `tag` elements from the growing tree to `found`. A last child may still be open."""
    if depth > MAX_DEPTH:
        raise NestingError
    children = parent[:]
    unfinished = None if finished or not children else children[-1]
    del parent[: None if finished else -1]
    for child in children:
        if child.tag != tag:
            if len(child):
                _harvest(child, tag, enter(context, child), enter, child is not unfinished, found, depth + 1)
        elif child is not unfinished:
            found.append((child, context))
