"""Spells a new text for one target, if that can be done with its inline codes intact."""

import re
from xml.parsers.expat import ExpatError

from ape_engine.formats.dialects.dialect import Dialect, Slot
from ape_engine.formats.inline import InlineReader, Markup, Piece, text_of
from ape_engine.formats.patch import FORBIDDEN_RANGE, Patch, escape, without_forbidden
from ape_engine.formats.rewrite import Spelling, code_points, respell, spelling_of
from ape_engine.formats.xml_file import TAG_BODY
from ape_engine.text.codes import CODE, CODE_RANGE, Kind, kind_of, number_of
from ape_engine.text.segment import Segment, Status

# Without these, a text has only one spelling.
_UNUSUAL = re.compile(f"[>\n{CODE_RANGE}{FORBIDDEN_RANGE}]")
_PLAIN_TAG, _CODE = re.compile(f"(<(?![!?]){TAG_BODY})"), re.compile(f"([{CODE_RANGE}])")


def spell_target(
    patch: Patch, slot: Slot, segment: Segment, text: str, dialect: Dialect, by_hand: bool = False
) -> str | None:
    """The content of the target element for `text`, or None if a code or an annotation would break.

    A text that is typed `by_hand` may have the source's codes in place of the target's.
    """
    is_unusual = _UNUSUAL.search(text)
    if is_unusual and not dialect.has_code_points:
        text = without_forbidden(text)
    if types_a_code(text, dialect):
        return None
    content = "" if slot.target is None else patch.content(slot.target)
    if not is_unusual and content == segment.target and not _UNUSUAL.search(content):
        return escape(text, patch.xml)
    if (markup := _between_old_tags(content, segment.target, text, patch)) is not None:
        return markup
    reader = InlineReader(dialect)
    source = reader.pieces(slot.source)
    target = [] if slot.target is None else reader.pieces(slot.target)
    old = Spelling() if slot.target is None else spelling_of(patch, slot.target, target)
    models = [(target, old)]
    if segment.status is Status.EMPTY or by_hand:
        models.append((source, spelling_of(patch, slot.source, source)))
        if slot.candidate is not None:
            candidate = reader.pieces(slot.candidate)
            models.append((candidate, spelling_of(patch, slot.candidate, candidate)))
    codes = _spell_codes(CODE.findall(text), models)
    if codes is None:
        return None
    markup = respell(segment.target, old, text, codes | code_points(text, patch), patch.xml)
    is_safe = not old.markers and CODE.findall(text) == CODE.findall(segment.target)
    return markup if is_safe or _is_well_formed(markup, patch) else None


def _between_old_tags(content: str, old: str, new: str, patch: Patch) -> str | None:
    """The usual case with codes: they keep their order, and each is one tag amid plainly spelled words."""
    cells, old_parts, new_parts = _PLAIN_TAG.split(content), _CODE.split(old), _CODE.split(new)
    words = old_parts[::2]
    if cells[::2] != words or old_parts[1::2] != new_parts[1::2] or not all(words[1:-1]):
        return None
    if _UNUSUAL.search("".join(words + new_parts[::2])):
        return None
    cells[::2] = [escape(each, patch.xml) for each in new_parts[::2]]
    return "".join(cells)


def types_a_code(text: str, dialect: Dialect) -> bool:
    """Whether the CAT tool would take some of the words for a tag."""
    return dialect.typed_codes is not CODE and any(
        not CODE.match(found[0]) for found in dialect.typed_codes.finditer(text)
    )


def _spell_codes(wanted: list[str], models: list[tuple[list[Piece], Spelling]]) -> dict[str, str] | None:
    """`wanted` must be the codes of one of the models: the target, the source or the candidate."""
    spelled: dict[str, str] = {}
    for number, (pieces, spelling) in enumerate(models):
        own = {found[0]: spelling.cells[found.start()] for found in CODE.finditer(text_of(pieces))}
        if number == 2 and any("dataRef" in own[each] for each in own.keys() - spelled.keys()):
            return None  # refers to the match's own <originalData>, which the unit lacks
        spelled = own | spelled if number == 2 else own
        codes = [piece for piece in pieces if isinstance(piece, Markup) and piece.role is not None]
        if sorted(wanted) == sorted(own) and _may_reorder(codes, wanted):
            return {each: spelled[each] for each in wanted}
    return None


def _may_reorder(codes: list[Markup], wanted: list[str]) -> bool:
    if [each.text for each in codes] == wanted:
        return True
    pinned = dict.fromkeys(each.text for each in codes if _is_pinned(each))
    return list(pinned) == [each for each in wanted if each in pinned] and _nests(wanted)


def _is_pinned(code: Markup) -> bool:
    """The file forbids moving it, or its other half is in another segment."""
    if code.element is not None and code.element.get("canReorder", "yes") != "yes":
        return True
    return code.role != Kind.ALONE and not code.paired


def _nests(codes: list[str]) -> bool:
    unclosed: list[int] = []
    for each in codes:
        if kind_of(each) == Kind.OPEN:
            unclosed.append(number_of(each))
        elif kind_of(each) == Kind.CLOSE and (not unclosed or unclosed.pop() != number_of(each)):
            return False
    return not unclosed


def _is_well_formed(content: str, patch: Patch) -> bool:
    try:
        patch.xml.parse(f"<target>{content}</target>")
    except ExpatError:
        return False
    return True
