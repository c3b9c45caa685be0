"""Turns the mixed content of a source or target into text with neutral codes."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects.dialect import Dialect
from ape_engine.formats.xml_file import MAX_DEPTH, NestingError
from ape_engine.text.codes import CODE, MAX_CODES, Kind, code, number_of


class Part(Enum):
    START_TAG = auto()
    END_TAG = auto()
    WHOLE = auto()


# Looking up an enum's member costs as much as a call, and these are used for every code in a file.
_OPEN, _CLOSE, _ALONE = Kind
_START_TAG, _END_TAG, _WHOLE = Part

_WRAPPERS = frozenset({"g", "pc", "hi"})
_HALVES = {"bpt": _OPEN, "bx": _OPEN, "sc": _OPEN, "ept": _CLOSE, "ex": _CLOSE, "ec": _CLOSE}
_ISOLATED = {"open": _OPEN, "begin": _OPEN, "close": _CLOSE, "end": _CLOSE}
_ANGULAR_HALF = re.compile(r"(START|CLOSE)_(.+?)(?:_\d+)?")
_DELETED = frozenset({"x-sdl-deleted", "x-sdl-feedback-deleted"})
_TRACKED = _DELETED | {"x-sdl-added", "x-sdl-feedback-added", "x-mq-tc"}
_CODE_POINT = re.compile("[0-9A-Fa-f]{1,6}")


@dataclass(slots=True, eq=False)
class Markup:
    """An inline code if it has a `role`. Otherwise an annotation's marker, or a `<cp>`."""

    element: Element | None  # None for a code that is typed as text, which `native` then holds
    part: Part = _WHOLE
    role: Kind | None = None
    id: str = ""  # the same in source and target
    native: str = ""  # the original format's own code, where the file gives it
    link: object = None  # the same in both halves of a pair
    last: Element | None = None  # where a span of several elements ends
    paired: bool = False  # its other half is in the same text
    opener: "Markup | None" = None
    text: str = ""  # what stands for it in the segment


Piece = str | Markup


class InlineReader:
    """Reads the source of one segment and then its other texts, giving one code one character in all."""

    __slots__ = (
        "_closers",
        "_code_point",
        "_count",
        "_known",
        "_typed_codes",
        "annotated",
        "locked",
        "tracked",
    )

    def __init__(self, dialect: Dialect) -> None:
        self._typed_codes = dialect.typed_codes
        self._code_point = "cp" if dialect.has_code_points else None
        self._known: list[Markup] = []
        self._closers: dict[str, str] = {}
        self._count = 0
        self.annotated = self.tracked = False
        self.locked = False  # no edit could be sure to leave a protected span or a code whole

    def text(self, element: Element) -> str:
        return text_of(self.pieces(element))

    def pieces(self, element: Element) -> list[Piece]:
        pieces: list[Piece] = []
        self._flatten(element, pieces, 0)
        codes = [piece for piece in pieces if type(piece) is Markup and piece.role is not None]
        if codes:
            self._number(codes)
            if len(codes) == 1 and codes[0].id.startswith("protected "):
                self.locked |= len(text_of(pieces).strip()) == 1
        return pieces

    def _flatten(self, element: Element, pieces: list[Piece], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise NestingError
        if element.text:
            self._add_text(element.text, pieces)
        children = iter(element)
        for child in children:
            tag = child.tag
            if tag in _WRAPPERS:
                name, native = child.get("id") or child.get("x", ""), child.get("equivStart", "")
                self._add_wrapped(Markup(child, _START_TAG, _OPEN, name, native, child), pieces, depth)
            elif tag == "mrk":
                self._add_annotation(child, pieces, depth)
            elif tag == "sm" and child.get("translate") == "no" and not self.locked:
                pieces.append(span := self._protected_span(child, element))
                while span.last is not None and child is not span.last:
                    child = next(children)
            elif tag in ("sm", "em"):
                self.annotated = True
                pieces.append(Markup(child))
            else:
                pieces.append(_code_point(child) if tag == self._code_point else _code(child))
            if child.tail:
                self._add_text(child.tail, pieces)

    def _add_text(self, text: str, pieces: list[Piece]) -> None:
        if not self._typed_codes.search(text):
            pieces.append(text)
            return
        position = 0
        for found in self._typed_codes.finditer(text):
            half = found.lastgroup
            role, name = ({"open": _OPEN, "close": _CLOSE}[half], found[half]) if half else (_ALONE, found[0])
            pieces += text[position : found.start()], Markup(None, _WHOLE, role, name, found[0], name)
            position = found.end()
        pieces.append(text[position:])

    def _add_wrapped(self, start: Markup, pieces: list[Piece], depth: int) -> None:
        element = start.element
        assert element is not None
        pieces.append(start)
        self._flatten(element, pieces, depth + 1)
        pieces.append(Markup(element, _END_TAG, None if start.role is None else _CLOSE, link=element))

    def _add_annotation(self, mark: Element, pieces: list[Piece], depth: int) -> None:
        kind = mark.get("mtype")
        if kind == "protected" or mark.get("translate") == "no":
            pieces.append(_protected(mark))
            return
        self.annotated = True
        self.tracked |= kind in _TRACKED
        if kind in _DELETED or mark.get("mq:tctype") == "del" or not (mark.text or len(mark)):
            pieces.append(Markup(mark))
        else:
            self._add_wrapped(Markup(mark, _START_TAG), pieces, depth)

    def _protected_span(self, start: Element, parent: Element) -> Markup:
        span, siblings = _protected(start), list(parent)
        following = siblings[siblings.index(start) :] if len(siblings) <= 2 * MAX_CODES else []
        ends = (each for each in following if each.tag == "em" and each.get("startRef") == start.get("id"))
        span.last = next(ends, None)
        self.locked = span.last is None
        return span

    def _number(self, codes: list[Markup]) -> None:
        _pair_halves(codes)
        known = self._known
        if known and not _copy_numbers(codes, known):
            _recognise([each for each in codes if not each.opener], known)
        for each in codes:
            if each.text:
                continue
            if each.opener and each.opener.text in self._closers:
                each.text = self._closers[each.opener.text]
            else:
                self._count += 1
                self.locked |= self._count > MAX_CODES
                opener, closer, alone = _characters(min(self._count, MAX_CODES))
                each.text = opener if each.role is _OPEN and each.paired else alone
                self._closers[opener] = closer
            known.append(each)


@cache
def _characters(number: int) -> tuple[str, str, str]:
    return code(_OPEN, number), code(_CLOSE, number), code(_ALONE, number)


def _copy_numbers(codes: list[Markup], known: list[Markup]) -> bool:
    """The usual case, in which a target has the source's codes in the source's order."""
    if len(codes) != len(known):
        return False
    for each, model in zip(codes, known, strict=True):
        if each.id != model.id or each.role is not model.role or each.native != model.native:
            return False
    for each, model in zip(codes, known, strict=True):
        each.text = model.text
    return True


def text_of(pieces: list[Piece]) -> str:
    return "".join([piece if isinstance(piece, str) else piece.text for piece in pieces])


def _protected(mark: Element) -> Markup:
    name = mark.get("mid") or mark.get("id", "")
    return Markup(mark, _WHOLE, _ALONE, f"protected {name}", "".join(mark.itertext()))


def _code_point(element: Element) -> Markup:
    digits = element.get("hex", "")
    if _CODE_POINT.fullmatch(digits) and (value := int(digits, 16)) <= 0x10FFFF:
        character = chr(value)
        if not CODE.match(character) and not "\ud800" <= character <= "\udfff":
            return Markup(element, text=character)
    return Markup(element, _WHOLE, _ALONE, native=digits)


def _code(element: Element) -> Markup:
    """Any element that holds no translatable text, whether or not a standard knows it."""
    get = element.get
    name = get("id") or get("x") or get("i") or get("startRef") or get("rid", "")
    native = get("equiv") or ("".join(element.itertext()) if len(element) else element.text) or ""
    if (role := _HALVES.get(element.tag)) is not None:
        link = get("rid") or get("i") or get("startRef") or name
        return Markup(element, _WHOLE, role, name, native, link)
    if element.tag == "it":
        return Markup(element, _WHOLE, _ISOLATED.get(get("pos", ""), _ALONE), name, native, element)
    if half := _ANGULAR_HALF.fullmatch(name):
        return Markup(element, _WHOLE, _OPEN if half[1] == "START" else _CLOSE, name, native, half[2])
    return Markup(element, _WHOLE, _ALONE, name, native)


def _pair_halves(codes: list[Markup]) -> None:
    unclosed: dict[object, list[Markup]] = {}
    for each in codes:
        if each.role == _OPEN:
            unclosed.setdefault(each.link, []).append(each)
        elif each.role == _CLOSE and (openers := unclosed.get(each.link)):
            opener = each.opener = openers.pop()
            opener.paired, each.paired, each.id = True, True, opener.id


def _recognise(codes: list[Markup], known: list[Markup]) -> None:
    """Gives codes the characters that they have in an earlier text, each character at most once.

    The native code outranks the id, because memoQ and Angular number a target's codes by position.
    """
    taken: set[str] = set()
    for by_id, by_native in ((True, True), (False, True), (True, False)):
        waiting: defaultdict[object, deque[str]] = defaultdict(deque)
        for each in known:
            if by_id or each.native:
                waiting[each.role, by_id and each.id, by_native and each.native].append(each.text)
        for each in codes:
            texts = waiting.get((each.role, by_id and each.id, by_native and each.native))
            while texts and not each.text:
                if (text := texts.popleft()) not in taken:
                    each.text = text
                    taken.add(text)
                    if each.paired:
                        taken.add(code(_CLOSE, number_of(text)))
        codes = [each for each in codes if not each.text]
        if not codes:
            return
