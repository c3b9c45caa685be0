"""The segments that the filter lets through, as a table."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from enum import IntEnum, StrEnum
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from ape_app.job import Job
from ape_app.marks import Compared, difference
from ape_engine.text.codes import show_codes
from ape_engine.text.work import Stage

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()

_STAGES = {
    Stage.MATCH: "TM match",
    Stage.EDITED: "✎ Edited",
    Stage.CONFIRMED: "✓ Confirmed",
    Stage.LOCKED: "⊘ Locked",
}
_TEXT_ROLES = frozenset({Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.AccessibleTextRole.value})


class Column(IntEnum):
    NUMBER = 0
    SOURCE = 1
    BEFORE = 2
    AFTER = 3
    STATUS = 4
    TER = 5


class Shown(StrEnum):
    ALL = "All segments"
    UNCONFIRMED = "Unconfirmed"
    CHANGED = "Changed by APE"
    FAULTY = "With QA findings"


def status_of(job: Job, index: int) -> str:
    work = job.work(index)
    return _STAGES.get(work.stage) or ("◆ APE" if work.edits else "MT" if job.lines[index].mt else "No MT")


def is_unconfirmed(job: Job, index: int) -> bool:
    return job.work(index).stage not in (Stage.CONFIRMED, Stage.LOCKED)


class SegmentModel(QAbstractTableModel):
    """A filter is applied once, so that no row vanishes while it is worked on."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.compared = Compared.MT_FINAL
        self.indexes: Sequence[int] = range(0)  # of each row's segment

    def set_job(self, job: Job | None) -> None:
        self.job = job
        if job:
            job.grew.connect(self._grow)
            job.changed.connect(self._update)
            job.checked.connect(self._update)
        self.set_filter(Shown.ALL, "")

    def set_filter(self, shown: Shown, text: str) -> None:
        self.beginResetModel()
        self.indexes = _filtered(self.job, shown, text.casefold()) if self.job else range(0)
        self.endResetModel()

    def set_compared(self, compared: Compared) -> None:
        self.compared = compared
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, Column.BEFORE, Column.AFTER)
        self._update(self.indexes[:: max(len(self.indexes) - 1, 1)])

    def row_of(self, index: int) -> int:
        """The row of that segment, or else of the next that is shown."""
        return bisect_left(self.indexes, index)

    def shows(self, index: int) -> bool:
        return (row := self.row_of(index)) < len(self.indexes) and self.indexes[row] == index

    def _grow(self) -> None:
        if self.job and isinstance(self.indexes, range) and len(self.indexes) < len(self.job.lines):
            self.beginInsertRows(NO_PARENT, len(self.indexes), len(self.job.lines) - 1)
            self.indexes = range(len(self.job.lines))
            self.endInsertRows()

    def _update(self, indexes: Iterable[int]) -> None:
        if rows := [self.row_of(index) for index in indexes if self.shows(index)]:
            self.dataChanged.emit(self.index(min(rows), 0), self.index(max(rows), Column.TER))

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.indexes)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return ("No.", "Source", *self.compared.titles, "Status", "TER")[section]
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        return (
            show_codes(self.cells(index.row())[index.column()])
            if role in _TEXT_ROLES and index.isValid()
            else None
        )

    def cells(self, row: int) -> tuple[str, ...]:
        assert self.job
        job, index = self.job, self.indexes[row]
        before, after = self.compared.texts(job, index)
        ter, faults = difference(before, after).ter, len(job.findings.get(index, ()))
        status = status_of(job, index) + (f"\n⚠ {faults} QA" if faults else "")
        return (
            str(index + 1),
            job.lines[index].source,
            before,
            after,
            status,
            "" if ter is None else f"{ter:.0f}",
        )


def _filtered(job: Job, shown: Shown, text: str) -> Sequence[int]:
    lines, works = job.lines, job.worked_on()
    indexes: Sequence[int] = range(len(lines))
    if shown is Shown.UNCONFIRMED:
        done = Stage.CONFIRMED, Stage.LOCKED
        indexes = [n for n, line in enumerate(lines) if works.get(n, line).stage not in done]
    elif shown is Shown.CHANGED:
        indexes = sorted(index for index, work in works.items() if work.edits)
    elif shown is Shown.FAULTY:
        indexes = sorted(job.findings)
    if text:  # each side apart, since a text that is all ASCII folds many times as fast
        return [
            n
            for n in indexes
            if text in lines[n].source.casefold() or text in works.get(n, lines[n]).text.casefold()
        ]
    return indexes
