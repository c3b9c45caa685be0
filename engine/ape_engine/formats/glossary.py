"""Glossaries: TBX, CSV, TSV, XLSX and OmegaT's text format."""

from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.glossaries.sheets import OMEGAT_SUFFIXES, Sheet, read_delimited, read_workbook
from ape_engine.formats.glossaries.table import read_tables, table_languages
from ape_engine.formats.glossaries.tbx import read_tbx, tbx_languages
from ape_engine.formats.reading import read_bytes
from ape_engine.text.segment import Term

GLOSSARY_SUFFIXES = frozenset({".tbx", ".csv", ".tsv", ".xlsx", ".xlsm"}) | OMEGAT_SUFFIXES


def read_glossary(path: Path, source_lang: str, target_lang: str) -> list[Term]:
    """The terms for one pair. Of several for one source term, the preferred comes first."""
    sheets = _sheets(path, (source_lang, target_lang))
    if sheets is None:
        return list(dict.fromkeys(read_tbx(path, source_lang, target_lang)))
    return list(dict.fromkeys(read_tables(path, sheets, source_lang, target_lang)))


def glossary_languages(path: Path) -> list[str]:
    """The languages that the file itself names, in its order."""
    sheets = _sheets(path, ())
    return tbx_languages(path) if sheets is None else table_languages(sheets)


def _sheets(path: Path, languages: tuple[str, ...]) -> list[Sheet] | None:
    """None for XML."""
    start = read_bytes(path)[:64]
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ApeError(f"{path}: is an old or password-protected Office file. Save it as XLSX or CSV.")
    if start.startswith(b"PK\x03\x04") or path.suffix.lower() in (".xlsx", ".xlsm"):
        return read_workbook(path)
    if path.suffix.lower() in (".tbx", ".xml") or b"<?xml" in start:
        return None
    return [read_delimited(path, languages)]
