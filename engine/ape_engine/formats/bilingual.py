"""Any file with sources and targets, whatever its format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from ape_engine.formats.document import XML_SUFFIXES, Change, read_document
from ape_engine.formats.package import PACKAGE_SUFFIXES, Package
from ape_engine.formats.po import Catalogue
from ape_engine.text.segment import Segment

DOCUMENT_SUFFIXES = XML_SUFFIXES | PACKAGE_SUFFIXES | {".po"}


class Bilingual(Protocol):
    """`Document` says what each of these does."""

    path: Path
    segments: list[Segment]

    def accepts(self, index: int, text: str, by_hand: bool = False) -> bool: ...

    def notes(self, index: int) -> list[str]: ...

    def write(self, path: Path, changes: Mapping[int, Change]) -> None: ...


def read_bilingual(path: Path, source_lang: str = "", target_lang: str = "") -> Bilingual:
    """The languages fill in where the file names none, and pick the pair of a TMX."""
    if path.suffix.lower() in PACKAGE_SUFFIXES:
        return Package(path)
    return (Catalogue if path.suffix.lower() == ".po" else read_document)(path, source_lang, target_lang)
