"""Repairs that cannot be wrong: placeholders and tags of the source that the MT engine broke.

A repair needs a placeholder that the MT lacks, and only one way to read what stands in its place.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ape_engine.text.codes import CODE, CODE_RANGE
from ape_engine.text.edits import Edit
from ape_engine.text.placeholders import (
    BLANK,
    PLURAL_FORMS,
    is_icu_message,
    is_icu_skeleton,
    masked,
    may_be_prose,
    placeholder_spans,
    placeholders,
)

_Span = tuple[int, int]

_MAX_MISSING = 200  # each costs a pass over the segment
_PLAIN = {0xFF01 + n: 0x21 + n for n in range(94)} | str.maketrans("٪“”„«»\xa0\u202f\u3000", '%"""""   ')
_ATTRIBUTE_VALUE = re.compile(r"""=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ENDS_IN_NUMBER = re.compile(r"(?<![%\d])(?<!% )\d+ ?$")
_WORD_GOES_ON = re.compile(r"[^\W\u0e00-\U0010ffff]|['’](?!s\b)\w|[.,]\d")
_VARIABLE = re.compile(
    rf"([$%#]?\{{{{1,3}}+|%\() *+([^\W\d][^{{}}()%:,!\0{CODE_RANGE}]{{0,60}}+)"
    r"(\}{1,3}|\)[.\d]*+[a-z]|[:,!][\w.,: ]*+\})"
)
_BRANCH = re.compile(r"\{\s*+([\w.]++)\s*+,\s*+(\w++)\s*+,\s*+(=?[\w-]++)\s*+\{|\}\s*+(=?[\w-]++)\s*+\{")


def repair(source: str, mt: str) -> list[Edit]:
    """Edits of `mt`, left to right, that each restore one placeholder of `source`."""
    wanted = placeholders(source)
    if not wanted:
        return []
    spans = placeholder_spans(mt)
    absent = Counter(wanted) - Counter(mt[start:end] for start, end in spans)
    missing = {text: count for text, count in absent.items() if not CODE.search(text)}
    if not missing or len(missing) > _MAX_MISSING:
        return []
    known = set(wanted)
    unclaimed = masked(mt, (span for span in spans if mt[slice(*span)] in known)).translate(_PLAIN)
    edits = []
    for placeholder in sorted(missing, key=len, reverse=True):
        if is_icu_skeleton(placeholder) or may_be_prose(placeholder, known):
            continue
        places = list(_mangled(placeholder, unclaimed))
        if 0 < len(places) <= missing[placeholder] and _has_no_double(placeholder, source):
            edits += [_edit(mt, place, placeholder, "broke") for place in places]
            unclaimed = masked(unclaimed, places)
            missing[placeholder] -= len(places)
    if is_icu_message(source):
        edits += _translated_keywords(source, mt)
    else:
        edits += _translated_variables(source, mt, unclaimed, missing)
    return _apart(edits)


def _edit(mt: str, place: _Span, replacement: str, fault: str, what: str = "placeholder") -> Edit:
    start, end = place
    reason = f"The MT {fault} the source's {what} {replacement}."
    return Edit(start, end, mt[start:end], replacement, reason, "repair")


def _apart(edits: list[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.original != edit.replacement and (not kept or kept[-1].end <= edit.start):
            kept.append(edit)
    return kept


def _has_no_double(placeholder: str, source: str) -> bool:
    """False where the source itself holds another spelling, which the MT may have copied faithfully."""
    places = _mangled(placeholder, source.translate(_PLAIN))
    return all(source[start:end] == placeholder for start, end in places)


def _mangled(placeholder: str, text: str) -> Iterator[_Span]:
    """Where `text` reads as `placeholder` once spaces and letter case are ignored."""
    pattern = " *+".join(map(re.escape, placeholder.translate(_PLAIN).replace(" ", "")))
    is_entity = placeholder[0] == "&"  # &Auml; and &auml; are different letters
    for found in re.finditer(pattern, text, 0 if is_entity else re.IGNORECASE):
        start, end = found.span()
        before, after = text[max(start - 8, 0) : start], text[end : end + 3]
        if _stands_alone(placeholder, before, after) and _values(found[0]) == _values(placeholder):
            yield start, end


def _stands_alone(placeholder: str, before: str, after: str) -> bool:
    """Rules out `50 % d'entre eux` for `%d`, and the inside of `{{ x }}` for `{x}`."""
    if placeholder[0] == "%":
        return not _ENDS_IN_NUMBER.search(before) and not (
            placeholder[-1].isalnum() and _WORD_GOES_ON.match(after)
        )
    return not (placeholder[0] == "{" and before.endswith(("{", "$")) and after.startswith("}"))


def _values(tag: str) -> list[str]:
    """A tag's attribute values, where a change of case or spacing may be a translation."""
    return ["".join(value).strip() for value in _ATTRIBUTE_VALUE.findall(tag)]


def _translated_variables(source: str, mt: str, unclaimed: str, missing: dict[str, int]) -> Iterator[Edit]:
    """`{Nom}` for `{name}`, where no other variable of that shape is missing or unexplained."""
    loose_in_source = _by_shape(masked(source, placeholder_spans(source)).translate(_PLAIN))
    strays = _by_shape(unclaimed)
    lost = _by_shape(BLANK.join(text for text, count in missing.items() if count))
    for shape, variables in lost.items():
        found, placeholder = strays.get(shape, []), variables[0][0]
        names = {stray[2].strip() for stray in found}
        unambiguous = len(variables) == len(names) == 1 and shape not in loose_in_source
        if unambiguous and len(found) == missing.get(placeholder):
            yield from (_edit(mt, stray.span(), placeholder, "translated") for stray in found)


def _by_shape(text: str) -> dict[tuple[str, str], list[re.Match[str]]]:
    shapes: dict[tuple[str, str], list[re.Match[str]]] = {}
    for found in _VARIABLE.finditer(text):
        shapes.setdefault((found[1], found[3]), []).append(found)
    return shapes


def _translated_keywords(source: str, mt: str) -> list[Edit]:
    """`andere {` for `other {`, where the MT kept every branch of an ICU message in its place."""
    wanted, found = (
        [(group, branch) for branch in _BRANCH.finditer(text) for group in (1, 2, 3, 4) if branch[group]]
        for text in (source, mt)
    )
    if [group for group, _ in wanted] != [group for group, _ in found]:
        return []
    valid = PLURAL_FORMS | {branch[group] for group, branch in wanted}
    edits = []
    for (group, theirs), (_, ours) in zip(wanted, found, strict=True):
        if ours[group] != theirs[group]:
            if ours[group] in valid or ours[group].startswith("="):
                return []
            edits.append(_edit(mt, ours.span(group), theirs[group], "translated", "ICU keyword"))
    return edits
