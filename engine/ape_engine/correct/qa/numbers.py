"""Checks that the source's numbers are in the target, however the target language writes them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ape_engine.correct.qa.subject import Fault, Subject
from ape_engine.text.placeholders import masked
from ape_engine.text.tokens import with_digits

_NUMBER = re.compile(r"\d++(?:[.,٫٬．，]\d++|['’ \xa0\u2009\u202f]\d{3}(?!\d))*+")
_DIGITS = re.compile(r"\d+")
_THOUSANDS = re.compile(r"(?<!^0)\D(?=\d{3}(?!\d))|,(?=(?:\d\d,){1,4}\d{3}(?!\d))")  # 1,000 and 1,00,000
_SEPARATOR = re.compile(r"\D")
_MULTIPLIER = re.compile(
    r"\d *+(?:[十百千万萬億亿兆천만억]|[kK]\b|लाख|करोड़|हजार|हज़ार|thousand|[mb]illion|тыс)"
)
_UNITS = {
    "千": 10**3,
    "천": 10**3,
    "万": 10**4,
    "萬": 10**4,
    "만": 10**4,
    "億": 10**8,
    "亿": 10**8,
    "억": 10**8,
}
_TERM = re.compile(rf"(?<![\d.])(\d{{1,4}})([{''.join(_UNITS)}]*+)")
_SUM = re.compile(rf"(?<![\d.])(?:\d{{1,4}}[{''.join(_UNITS)}]{{1,2}}){{1,4}}+\d{{0,4}}(?!\d)")  # 604万4千
# Other languages turn these into words or other numbers: months, years of a Japanese era, and 24/7.
_CONVERTED = re.compile(r"(?<!\d)\d\d? *+[月월]|(?:明治|大正|昭和|平成|令和) ?\d\d?|\b24/7\b")
_MAX_SPELLED = 12  # small numbers and months are often written as words


@dataclass(frozen=True, slots=True)
class _Number:
    text: str
    span: tuple[int, int]
    value: str  # ASCII digits with a decimal point, and no grouping
    parts: tuple[str, ...]  # its runs of digits, for dates and times that are cut differently


def numbers(subject: Subject) -> Iterator[Fault]:
    """A number that only the target has is no fault: the source may spell it out."""
    if not _DIGITS.search(subject.source_prose):
        return
    source, converted = _numbers(subject.source_prose), _converted(subject.source_prose)
    target = _numbers(subject.target_prose)
    lost = [
        number for value, number in source.items() if value not in target and number.span[0] not in converted
    ]
    if not lost:
        return
    strays = [number for value, number in target.items() if value not in source]
    parts = {part for number in strays for part in number.parts} | target.keys()
    scaled = _MULTIPLIER.search(subject.source_prose) or _MULTIPLIER.search(subject.target_prose)
    figures = {_figures(value) for value in target} if scaled else set()
    for number in lost:
        if _figures(number.value) in figures or _is_restated(number, parts):
            continue
        if len(lost) == len(strays) == 1 and strays[0].span[0] not in _converted(subject.target_prose):
            yield f"The source has {number.text} where the target has {strays[0].text}.", strays[0].span
        elif not _is_small(number.value):
            yield f"The number {number.text} is missing.", None


def _numbers(text: str) -> dict[str, _Number]:
    sums = list(_SUM.finditer(text))
    rest = masked(text, (found.span() for found in sums))
    return {number.value: number for number in (*map(_add_up, sums), *map(_read, _NUMBER.finditer(rest)))}


def _converted(text: str) -> set[int]:
    return {position for found in _CONVERTED.finditer(text) for position in range(*found.span())}


def _add_up(found: re.Match[str]) -> _Number:
    terms = _TERM.findall(found[0])
    value = str(sum(int(digits) * math.prod(_UNITS[unit] for unit in units) for digits, units in terms))
    return _Number(found[0], found.span(), value, (value,))


def _read(found: re.Match[str]) -> _Number:
    text = found[0]
    plain = text if text.isascii() else with_digits(text)
    value = _SEPARATOR.sub(".", _THOUSANDS.sub("", plain)).lstrip("0")
    if value.count(".") == 1:
        value = value.rstrip("0").rstrip(".")
    parts = tuple(part.lstrip("0") or "0" for part in _DIGITS.findall(plain))
    return _Number(text, found.span(), value or "0", parts)


def _figures(value: str) -> str:
    """The significant digits, which `1.5 million` shares with `150万`."""
    return value.replace(".", "").strip("0")


def _is_small(value: str) -> bool:
    return len(value) <= 2 and value.isdigit() and int(value) <= _MAX_SPELLED


def _is_restated(number: _Number, parts: set[str]) -> bool:
    """Whether its digits are there in another shape: as a date, a time on another clock, or a decade."""
    value, (first, *rest) = number.value, number.parts
    shapes = [[first, *rest]]
    if len(first) <= 2 and int(first) <= 24:
        shapes.append([str(int(first) + (-12 if int(first) > 12 else 12)), *rest])
    if not rest and len(value) == 2:
        shapes += [["19" + value], ["20" + value]]
    if not rest and len(value) in (3, 4):
        shapes.append([value[:-2], value[-2:].lstrip("0") or "0"])  # 0430 for 4:30
    if not rest and len(value) == 4 and value.endswith("0"):
        shapes.append([value[2:]])
    return any(parts.issuperset(shape) for shape in shapes)
