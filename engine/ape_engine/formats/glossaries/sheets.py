"""The cells of a workbook or of delimited text."""

import csv
import io
import re
import warnings
import zipfile
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.reading import MAX_BYTES, UNICODE, read_bytes, read_text
from ape_engine.text.languages import primary_subtag

Sheet = list[list[str]]

OMEGAT_SUFFIXES = frozenset({".txt", ".tab", ".utf8"})

# Excel saves CSV in the system's code page. A few terms are too little to tell similar pages apart,
# so only those of the glossary's languages are tried.
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq sr",
    "cp1251": "be bg kk mk ru sr uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
    "big5hkscs": "zh",
}
_WESTERN = ("cp1252", "mac-roman")
_SEPARATORS = "\t;,|"


def read_workbook(path: Path) -> list[Sheet]:
    import openpyxl

    data = io.BytesIO(read_bytes(path))
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(data).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            sheets = openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets
            visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some tools write a wrong size
            return [[[_cell(value) for value in row] for row in sheet.values] for sheet in visible]
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise ApeError(f"{path}: is not a readable workbook ({error}). Save it as XLSX or CSV.") from error


def read_delimited(path: Path, languages: tuple[str, ...]) -> Sheet:
    names = set(map(primary_subtag, languages))
    pages = tuple(page for page, users in _CODE_PAGES.items() if not names or names & set(users.split()))
    text = read_text(path, UNICODE + (pages if names and pages else pages + _WESTERN))
    lines = io.StringIO(text, newline="").readlines()
    if path.suffix.lower() in OMEGAT_SUFFIXES:
        lines = ["\n" if re.match("#(?!\t)", line) else line for line in lines]
    separator = max(_SEPARATORS, key=lambda each: sum(each in _unquoted(line) for line in lines))
    quote = None if separator == "\t" and not _quoted_as_excel(text) else '"'
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    try:
        return [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise ApeError(f"{path}, line {reader.line_num}: {error}. Check the quotation marks.") from error


def _unquoted(line: str) -> str:
    return re.sub('"[^"]*"', "", line)


def _quoted_as_excel(text: str) -> bool:
    """In OmegaT's format a quotation mark is part of the term, and need not close."""
    return '"' not in re.sub(r'(?m)(?:^|(?<=\t))"(?:[^"]|"")*+"(?=[\t\r\n]|$)', "", text)


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip()
