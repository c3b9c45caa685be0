"""Spells a new text as the content of a target, keeping the old spelling of all that stays."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from xml.etree.ElementTree import Element

from ape_engine.formats.alignment import align
from ape_engine.formats.inline import Markup, Part, Piece
from ape_engine.formats.patch import FORBIDDEN, FORBIDDEN_RANGE, Patch, escape
from ape_engine.formats.xml_file import XmlFile
from ape_engine.text.codes import CODE_RANGE

# Each character of a CDATA section is spelled as a section of its own, and the seams between them are
# closed at the end. _KEEP, which no XML holds, guards the seams that must stay.
_CDATA, _CDATA_END, _KEEP = "<![CDATA[", "]]>", "\0"
_SEAM = _CDATA_END + _CDATA
_UNFOLDED = "\1"  # marks the halves of an empty element, which fold again if they are still neighbours
_FOLD = re.compile("\1>\1</[^>]+>")
_RUN = re.compile(r"(?s)([^&<\r]+)|(&[^;]+;|\r\n?)|<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<\?.*?\?>")
_CDATA_CHARACTER = re.compile(r"(?s)\r\n?|.")
_MARKUP = re.compile(f"[{CODE_RANGE}{FORBIDDEN_RANGE}]")
_WORD = re.compile(r"(?s)\w+|.")


@dataclass(frozen=True, slots=True)
class Marker:
    """Markup with no width in the text: an annotation's tag, deleted text or an XML comment."""

    position: int
    markup: str
    closes: bool = False


@dataclass(slots=True)
class Spelling:
    """How a file spells each character of a text, and what it holds between them."""

    cells: list[str] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)

    def add_text(self, markup: str) -> None:
        for run in _RUN.finditer(markup):
            if run[1]:
                self.cells += run[1]
            elif run[2]:
                self.cells.append(run[2])
            elif run[3]:
                cells = [_CDATA + each + _CDATA_END for each in _CDATA_CHARACTER.findall(run[3])]
                self.cells += _KEEP + cells[0], *cells[1:]
            else:
                self.markers.append(Marker(len(self.cells), _guarded(run[0])))

    def join(self, start: int, width: int) -> None:
        """Makes one cell of the characters of a code that is typed as text."""
        self.cells[start : start + width] = ["".join(self.cells[start : start + width])]
        self.markers = [
            Marker(max(start, each.position - width + 1), each.markup, each.closes)
            if each.position > start
            else each
            for each in self.markers
        ]


def spelling_of(patch: Patch, element: Element, pieces: list[Piece]) -> Spelling:
    spelling, place = Spelling(), patch.places[element]
    position = place.content_start
    for piece in pieces:
        if isinstance(piece, Markup) and piece.element is not None:
            start, end, markup = _markup_of(patch, piece, piece.element)
            spelling.add_text(patch.markup[position:start])
            position = end
            if piece.text:
                spelling.cells.append(markup)
            else:
                closes = piece.part is Part.END_TAG or piece.element.tag == "em"
                spelling.markers.append(Marker(len(spelling.cells), markup, closes))
    spelling.add_text(patch.markup[position : place.content_end])
    index = 0
    for piece in pieces:
        if isinstance(piece, Markup) and piece.element is None:
            spelling.join(index, len(piece.native))
        index += len(piece if isinstance(piece, str) else piece.text)
    return spelling


def respell(old: str, spelling: Spelling, new: str, codes: Mapping[str, str], xml: XmlFile) -> str:
    """The markup for `new`. `codes` spells its inline codes, and any `<cp>` that it needs."""
    cells: list[str] = []
    for step, start, end, new_start, new_end in align(old, new).as_list():
        if step == "equal":
            cells += spelling.cells[start:end]
        elif step != "delete":
            in_cdata = any(_is_cdata(cell) for cell in spelling.cells[max(start - 1, 0) : start + 1])
            cells += [_spell(character, in_cdata, xml) for character in new[new_start:new_end]]
    for found in _MARKUP.finditer(new):
        cells[found.start()] = codes[found[0]]
    if "]]>" in new or "\n\n" in new:
        _part_lookalikes(new, cells)
    for position, markup in reversed(list(_moved_markers(old, new, spelling.markers))):
        cells.insert(position, markup)
    return _FOLD.sub("/>", "".join(cells)).replace(_SEAM, "").replace(_KEEP, "").replace(_UNFOLDED, "")


def code_points(text: str, patch: Patch) -> dict[str, str]:
    """XLIFF 2's spelling of the characters that XML forbids."""
    prefix = patch.name(patch.root).removesuffix(patch.root.tag)
    return {each: f'<{prefix}cp hex="{ord(each):04X}"/>' for each in FORBIDDEN.findall(text)}


def _markup_of(patch: Patch, piece: Markup, element: Element) -> tuple[int, int, str]:
    place = patch.places[element]
    start, content_start, content_end, end = place.start, place.content_start, place.content_end, place.end
    if piece.last is not None:
        end = patch.places[piece.last].end
    if piece.part is not Part.WHOLE and content_start == end:
        # <g/> is a pair around nothing, and an edit may put words between its halves.
        if piece.part is Part.START_TAG:
            return start, end, patch.markup[start : end - 2] + _UNFOLDED + ">"
        return end, end, f"{_UNFOLDED}</{patch.name(element)}>"
    if piece.part is Part.START_TAG:
        end = content_start
    elif piece.part is Part.END_TAG:
        start = content_end
    return start, end, _guarded(patch.markup[start:end])


def _guarded(markup: str) -> str:
    return _KEEP + markup.replace(_SEAM, _CDATA_END + _KEEP + _CDATA) + _KEEP if _CDATA in markup else markup


def _is_cdata(cell: str) -> bool:
    return cell.lstrip(_KEEP).startswith(_CDATA)


def _spell(character: str, in_cdata: bool, xml: XmlFile) -> str:
    escaped = escape(character, xml)
    if in_cdata and not escaped.startswith("&#"):
        return _CDATA + (character if character in "&<>" else escaped) + _CDATA_END
    return escaped


def _part_lookalikes(text: str, cells: list[str]) -> None:
    """Characters that an edit brings together must not read as "]]>", nor as one line end."""
    for found in re.finditer(r"(?<=\]\])>|(?<=\n)\n", text):
        index = found.start()
        if found[0] == "\n":
            if cells[index - 1].removesuffix(_CDATA_END).endswith("\r") and "\r" not in cells[index]:
                cells[index] = "&#10;"
        elif _is_cdata(cells[index]):
            cells[index] = _KEEP + cells[index]
        elif cells[index - 2 : index + 1] == ["]", "]", ">"]:
            cells[index] = "&gt;"


def _moved_markers(old: str, new: str, markers: list[Marker]) -> Iterator[tuple[int, str]]:
    """Markers stay in order, and around the words that replace theirs."""
    if not markers:
        return
    kept = _kept_stretches(old, new)
    position = 0
    for marker in markers:
        position = max(position, _moved(marker, kept, len(old), len(new)))
        yield position, marker.markup


def _kept_stretches(old: str, new: str) -> list[tuple[int, int, int]]:
    """The start in `old`, the start in `new` and the length of each run of unchanged words."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    old_at, new_at = (list(accumulate(map(len, words), initial=0)) for words in (old_words, new_words))
    blocks = align(old_words, new_words).as_matching_blocks()
    return [(old_at[each.a], new_at[each.b], old_at[each.a + each.size] - old_at[each.a]) for each in blocks]


def _moved(marker: Marker, kept: list[tuple[int, int, int]], old_length: int, new_length: int) -> int:
    if marker.position in (0, old_length):
        return new_length if marker.position else 0
    neighbour = marker.position - marker.closes  # the character that it clings to
    changed_from = 0
    for start, new_start, length in kept:
        if neighbour < start:
            return new_start if marker.closes else changed_from
        if neighbour < start + length:
            return new_start + marker.position - start
        changed_from = new_start + length
    return new_length
