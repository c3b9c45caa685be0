"""A segment's text as HTML: escaped, with its differences marked and its inline codes as chips."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex
from markupsafe import Markup, escape
from rapidfuzz.distance import Indel

from ape_engine.correct.phrases import WORD
from ape_engine.text.codes import CODE, kind_of, number_of, show_codes
from ape_engine.text.edits import Edit
from ape_engine.text.placeholders import is_icu_skeleton, placeholder_spans
from ape_engine.text.segment import LONGEST_CHECKED, LONGEST_SEGMENT

_LONG_EDIT = 40  # characters; a longer edit is marked word by word
_MAX_COMPARED = 5000  # words and spaces; the comparison takes quadratic memory
_WORD_OR_GAP = regex.compile(f"{WORD.pattern}|.", regex.DOTALL)

_INVISIBLE = {
    "\xa0": ("°", "no-break space"),
    "\u202f": ("°", "narrow no-break space"),
    "\u2009": ("·", "thin space"),
    "\u3000": ("□", "ideographic space"),
    " ": ("·", "space"),
    "\t": ("→", "tab"),
    "\n": ("¶", "line break"),
    "\xad": ("¬", "soft hyphen"),
    "\u200b": ("¦", "zero-width space"),
    "\u200c": ("¦", "zero-width non-joiner"),
    "\u200e": ("›", "left-to-right mark"),
    "\u200f": ("‹", "right-to-left mark"),
}
# A single space between two words needs no sign.
_TO_REVEAL = re.compile(f"(?!(?<=\\S) \\S)[{''.join(_INVISIBLE)}]")


class Mark(NamedTuple):
    start: int
    end: int
    element: str  # "del", "ins" or "mark"


def highlight(text: str, marks: Iterable[Mark] = ()) -> Markup:
    """Marks may overlap. An empty one shows where the other side has more text."""
    if len(text) > LONGEST_CHECKED:
        return highlight(text[:LONGEST_SEGMENT] + "…")
    marks = [*marks, *_variables(text)]
    if not marks:
        return Markup(_with_chips(escape(text)))
    changes: dict[int, list[tuple[str, int]]] = {0: [], len(text): []}
    for start, end, element in marks:
        changes.setdefault(start, []).append((element, int(start < end)))
        changes.setdefault(end, []).append((element, -int(start < end)))
    depths = dict.fromkeys(("var", "mark", "del", "ins"), 0)  # from the inside out
    pieces = []
    for start, end in pairwise([*sorted(changes), len(text)]):
        for element, step in changes[start]:
            depths[element] += step
        if any(not step for _, step in changes[start]):
            pieces.append('<span class="gap"></span>')
        pieces.append(_run(text[start:end], [element for element, depth in depths.items() if depth]))
    return Markup("".join(pieces))


def edit_marks(edits: Sequence[Edit]) -> tuple[list[Mark], list[Mark]]:
    """What the edits take from the MT, and what they put into the APE."""
    removed, added, growth = [], [], 0
    for edit in edits:
        compare = word_marks if is_long(edit) else _whole_marks
        old, new = compare(edit.original, edit.replacement)
        removed += _moved(old, edit.start)
        added += _moved(new, edit.start + growth)
        growth += len(edit.replacement) - len(edit.original)
    return removed, added


def is_long(edit: Edit) -> bool:
    return max(len(edit.original), len(edit.replacement)) > _LONG_EDIT


def word_marks(old: str, new: str) -> tuple[list[Mark], list[Mark]]:
    """The words that differ. Unlike TER's trace, this sees a change of spacing."""
    (old_words, old_cuts), (new_words, new_cuts) = _cut(old), _cut(new)
    if max(len(old_words), len(new_words)) > _MAX_COMPARED:
        return _whole_marks(old, new)
    removed, added, i, j = [], [], 0, 0
    for same in Indel.opcodes(old_words, new_words).as_matching_blocks():
        if (same.a, same.b) != (i, j):
            if old_words[same.a : same.a + same.size] == [" "]:
                continue  # changed words on both sides of a space read better as one change
            removed.append(Mark(old_cuts[i], old_cuts[same.a], "del"))
            added.append(Mark(new_cuts[j], new_cuts[same.b], "ins"))
        i, j = same.a + same.size, same.b + same.size
    return removed, added


def _whole_marks(old: str, new: str) -> tuple[list[Mark], list[Mark]]:
    return [Mark(0, len(old), "del")], [Mark(0, len(new), "ins")]


def _moved(marks: list[Mark], offset: int) -> list[Mark]:
    return [Mark(start + offset, end + offset, element) for start, end, element in marks]


def _cut(text: str) -> tuple[list[str], list[int]]:
    """The words and the gaps between them, and where each starts."""
    words = _WORD_OR_GAP.findall(text)
    return words, [0, *accumulate(map(len, words))]


def _variables(text: str) -> Iterator[Mark]:
    for start, end in placeholder_spans(text):
        if not CODE.match(text, start) and not is_icu_skeleton(text[start:end]):
            yield Mark(start, end, "var")


def _run(text: str, elements: list[str]) -> str:
    html = str(escape(text))
    if not html:
        return html
    if elements and elements != ["var"]:
        html = _TO_REVEAL.sub(_reveal, html)
    html = _with_chips(html)
    for element in elements:
        html = f"<{element}>{html}</{element}>"
    return html


def _reveal(found: re.Match[str]) -> str:
    sign, name = _INVISIBLE[found[0]]
    return f'<span class="blank" data-sign="{sign}" title="{name}">{found[0]}</span>'


def _with_chips(html: str) -> str:
    return CODE.sub(_chip, str(html))


def _chip(found: re.Match[str]) -> str:
    kind, title = kind_of(found[0]).name.lower(), escape(show_codes(found[0]))
    return f'<span class="code {kind}" title="{title}">{number_of(found[0])}</span>'
