"""A job as line-aligned files, read and written as a bilingual file is. The post-edit is a third file."""

from collections.abc import Mapping
from pathlib import Path

from ape_engine.formats.document import Change
from ape_engine.formats.plain import read_aligned, write_lines
from ape_engine.text.segment import Segment, Status


def post_edit_path(mt: Path) -> Path:
    return mt.with_suffix(".pe") if mt.suffix.lower() == ".mt" else Path(f"{mt}.pe")


class PlainDocument:
    """Its lines hold no status and no notes."""

    def __init__(self, source: Path, mt: Path) -> None:
        self.path = post_edit_path(mt)
        rows = read_aligned(source, mt, self.path if self.path.exists() else mt)
        self.segments = [
            Segment(
                self.path.stem, str(number), text, pe, "", "", _status(raw, pe), raw if raw.strip() else None
            )
            for number, (text, raw, pe) in enumerate(rows, 1)
        ]

    def accepts(self, index: int, text: str, by_hand: bool = False) -> bool:
        return "\n" not in text

    def notes(self, index: int) -> list[str]:
        return []

    def write(self, path: Path, changes: Mapping[int, Change]) -> None:
        write_lines(
            path, (changes[n].text if n in changes else each.target for n, each in enumerate(self.segments))
        )


def _status(mt: str, pe: str) -> Status:
    if not pe.strip():
        return Status.EMPTY
    return Status.MT if pe == mt else Status.HUMAN_DRAFT
