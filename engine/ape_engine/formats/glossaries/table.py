"""Glossaries with one concept to a row, with or without a row of headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.glossaries.concept import (
    Wording,
    lacks_pair,
    says_forbidden,
    says_preferred,
    terms_of,
)
from ape_engine.formats.glossaries.headings import Heading, Role, heading_of
from ape_engine.formats.glossaries.sheets import Sheet
from ape_engine.formats.language_tags import pick_language, tags_match
from ape_engine.text.segment import Term

_TITLE_ROWS = 12
_TERM_ROLES = (Role.SOURCE, Role.TARGET, Role.TERM)
_YES = frozenset({"yes", "y", "true", "x", "1", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí", "si"})
_NO = frozenset({"", "no", "n", "false", "0", "-", "–", "n/a", "nein", "falsch", "non", "faux", "allowed"})


@dataclass(frozen=True, slots=True)
class Columns:
    sources: tuple[int, ...] = (0,)
    targets: tuple[int, ...] = (1,)
    statuses: tuple[int, ...] = (2, 3)
    forbidden: tuple[int, ...] = ()  # each holds a yes or no, or the forbidden term itself
    notes: tuple[int, ...] = (2, 3)


def read_tables(path: Path, sheets: list[Sheet], source_lang: str, target_lang: str) -> list[Term]:
    """Reads every sheet whose headings fit. If none has headings, the first is source, target and note."""
    headed = [found for sheet in sheets if (found := _find_headings(sheet, (source_lang, target_lang)))]
    tables = [(_columns(headings, source_lang, target_lang), rows) for headings, rows in headed]
    usable = [(columns, rows) for columns, rows in tables if columns.targets]
    if headed and not usable:
        raise lacks_pair(path, _languages(headed) or ["no language"], source_lang, target_lang)
    usable = usable or [(Columns(), _without_margin(sheet)) for sheet in sheets if any(map(any, sheet))][:1]
    terms = [
        term
        for columns, rows in usable
        for row in _ranked(rows, columns)
        for term in _row_terms(row, columns)
    ]
    if not terms and not headed:
        raise ApeError(
            f"{path}: holds no terms. Give each row a source term and a target term, in two columns."
        )
    return terms


def table_languages(sheets: list[Sheet]) -> list[str]:
    return _languages([found for sheet in sheets if (found := _find_headings(sheet, ()))])


def _languages(headed: list[tuple[list[Heading], Sheet]]) -> list[str]:
    tags = (each.language for headings, _ in headed for each in headings if each.role in _TERM_ROLES)
    return [tag for tag in dict.fromkeys(tags) if tag]


def _find_headings(sheet: Sheet, languages: tuple[str, ...]) -> tuple[list[Heading], Sheet] | None:
    """Headings stand first, or under a title. Further down, "it" and "es" are only words."""
    widths = [sum(map(bool, row)) for row in sheet]
    for number in [number for number, width in enumerate(widths) if width > 1][:_TITLE_ROWS]:
        headings = _headings(sheet[number], languages)
        names_pair = len(languages) == 2 and all(_speaking(headings, each) for each in languages)
        is_first = max(widths[:number], default=0) < 2
        has_roles = {Role.SOURCE, Role.TARGET} <= {each.role for each in headings}
        is_placed = is_first or (not languages and widths[number - 1] < widths[number])
        if names_pair or has_roles or (is_placed and _reads_as_headings(headings)):
            return headings, [row for row in sheet[number + 1 :] if row != sheet[number]]
    return None


def _headings(row: list[str], languages: tuple[str, ...]) -> list[Heading]:
    headings = [heading_of(cell, languages) for cell in row]
    first = next(index for index, cell in enumerate(row) if cell)
    has_others = sum(each.role in _TERM_ROLES for each in headings) > 2
    for index, cell in enumerate(row):
        is_wanted = index != first and any(tags_match(cell, each) for each in languages)
        if has_others and cell.lower().rstrip(".") in ("id", "no", "nr") and not is_wanted:
            headings[index] = Heading()  # a row number, not Indonesian, Norwegian or Ndebele
        elif "lang" in cell.lower() and not headings[index].language and headings.count(headings[index]) > 1:
            headings[index] = Heading()  # "Source language" beside "Source" holds tags, not terms
    return headings


def _reads_as_headings(headings: list[Heading]) -> bool:
    """Two columns that differ in meaning: "source" beside "Quelle" is a term and its translation."""
    meanings = {each for each in headings if each.role in _TERM_ROLES}
    roles = {each.role for each in headings}
    if len(meanings) > 1 and (meanings != {Heading(Role.TERM), Heading(Role.SOURCE)}):
        return True
    return Role.STATUS in roles and len(headings) > 2 and headings[0].role is not Role.STATUS


def _speaking(headings: list[Heading], language: str) -> tuple[int, ...]:
    return pick_language(
        tuple(each.language if each.role in _TERM_ROLES else "" for each in headings), language
    )


def _columns(headings: list[Heading], source_lang: str, target_lang: str) -> Columns:
    """A column's language outranks its role, so a glossary can be read backwards."""

    def having(role: Role | None, language: str = "") -> tuple[int, ...]:
        fits = (
            each.role is role and (not each.language or tags_match(each.language, language))
            for each in headings
        )
        return tuple(index for index, fit in enumerate(fits) if fit)

    sources = _speaking(headings, source_lang) or having(Role.SOURCE)
    targets = tuple(index for index in _speaking(headings, target_lang) if index not in sources) or having(
        Role.TARGET
    )
    spare = list(having(Role.TERM))
    if not any(each.language or each.role in (Role.SOURCE, Role.TARGET) for each in headings):
        spare = sorted([*spare, *having(None)])
    sources = sources or tuple(spare[:1])
    targets = targets or tuple(index for index in spare if index not in sources)[:1]
    return Columns(
        sources,
        targets if sources else (),
        having(Role.STATUS, target_lang),
        having(Role.FORBIDDEN, target_lang),
        having(Role.NOTE, target_lang),
    )


def _without_margin(sheet: Sheet) -> Sheet:
    """Drops empty columns on the left, and one of row numbers."""
    rows = [row for row in sheet if any(row)]
    margin = min(next(index for index, cell in enumerate(row) if cell) for row in rows)
    if all(row[margin].isdecimal() and len(row) > margin + 2 for row in rows):
        margin += 1
    return [row[margin:] for row in rows]


def _ranked(rows: Sheet, columns: Columns) -> Sheet:
    """Among the rows of one source term, those marked as preferred come first."""
    by_source: dict[str, Sheet] = {}
    for row in rows:
        group = by_source.setdefault(" ".join(_cells(row, columns.sources)), [])
        group.insert(0 if any(map(says_preferred, _cells(row, columns.statuses))) else len(group), row)
    return [row for group in by_source.values() for row in group]


def _cells(row: list[str], indexes: tuple[int, ...]) -> list[str]:
    return [row[index] for index in indexes if index < len(row) and row[index]]


def _row_terms(row: list[str], columns: Columns) -> Iterator[Term]:
    marks = [cell for cell in _cells(row, columns.forbidden) if cell.lower() not in _NO]
    listed = [cell for cell in marks if cell.lower() not in _YES and not says_forbidden(cell)]
    statuses = _cells(row, columns.statuses)
    is_forbidden = len(marks) > len(listed) or any(map(says_forbidden, statuses))
    note = next((cell for cell in _cells(row, columns.notes) if not says_forbidden(cell)), "")
    targets = [
        Wording(cell, "forbidden" if is_forbidden else "", note) for cell in _cells(row, columns.targets)
    ]
    targets += [
        Wording(text.strip(), "forbidden", note)
        for cell in listed
        for text in re.split("[;|\n]", cell)
        if text.strip()
    ]
    return terms_of([Wording(cell) for cell in _cells(row, columns.sources)], targets)
