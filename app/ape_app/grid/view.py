"""The grid. Only the rows in view are measured, so a large job opens as fast as a small one."""

from PySide6.QtCore import QEvent, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from ape_app.grid.delegate import SegmentDelegate
from ape_app.grid.model import Column, SegmentModel

_LOOKS = QEvent.Type.FontChange, QEvent.Type.PaletteChange
_AHEAD = 3  # rows below the current one that stay in view
_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


class SegmentGrid(QTableView):
    chosen = Signal(int, bool)  # a segment, and whether the editor should take the focus
    scrolled = Signal(object)  # the segments that are now in view

    def __init__(self, model: SegmentModel) -> None:
        super().__init__()
        self._model, self._delegate = model, SegmentDelegate(self, model)
        self.setAccessibleName("Segments")
        self.setModel(model)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)  # the style's lines vanish in the dark, so the delegate draws them
        self.setAutoScroll(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit_view)
        self.verticalScrollBar().valueChanged.connect(self._fit_view)
        model.modelReset.connect(self._lay_out)
        model.rowsInserted.connect(self._fitting.start)

    def show_segment(self, index: int) -> None:
        """Marks it as the current one, and scrolls no more than it takes to show the next few too."""
        before, row = self._delegate.current, self._model.row_of(index) if self._model.shows(index) else -1
        self._delegate.current = row
        if row >= 0:
            last = min(row + _AHEAD, len(self._model.indexes) - 1)
            top, room = last + 1, self.viewport().height()
            while top > 0 and (room := room - self._fit(top - 1)) >= 0:
                top -= 1
            bar = self.verticalScrollBar()
            self.updateGeometries()
            bar.setValue(min(max(bar.value(), top), row))
            self.setCurrentIndex(self._model.index(row, Column.AFTER))
        for each in (before, row):
            self.viewport().update(0, self.rowViewportPosition(each), self.width(), self.rowHeight(each))

    def _fit(self, row: int) -> int:
        if (height := min(self._delegate.height(row), max(self.viewport().height(), 100))) != self.rowHeight(
            row
        ):
            self.setRowHeight(row, height)
        return height

    def _fit_view(self) -> None:
        first = row = self.verticalScrollBar().value()
        room = self.viewport().height()
        while row < len(self._model.indexes) and room > 0:
            room, row = room - self._fit(row), row + 1
        self.scrolled.emit(self._model.indexes[first:row])

    def _lay_out(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        digits = "0" * max(3, len(str(self._model.job.size if self._model.job else 0)))
        fixed = {
            Column.NUMBER: measure(digits) + 18,
            Column.STATUS: measure("✓ Confirmed") + 16,
            Column.TER: measure("0000") + 12,
        }
        third, rest = divmod(self.viewport().width() - sum(fixed.values()), 3)
        for column in Column:
            self.setColumnWidth(column, fixed.get(column, third + rest * (column is Column.AFTER)))
        self._delegate.forget()
        self._fitting.start()
        self.viewport().update()

    def dataChanged(self, first: QModelIndex, last: QModelIndex, roles: object = ()) -> None:  # type: ignore[override]
        rows = range(first.row(), last.row() + 1)
        self._delegate.forget(rows)
        top = self.verticalScrollBar().value()
        bottom = self.rowAt(self.viewport().height() - 1) % (len(self._model.indexes) + 1)
        for row in range(max(top, rows.start), min(bottom + 1, rows.stop)):
            self.viewport().update(0, self.rowViewportPosition(row), self.width(), self._fit(row))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in _LOOKS and hasattr(self, "_fitting"):
            self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.rowAt(round(event.position().y()))) >= 0:
            self.chosen.emit(self._model.indexes[row], True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        indexes, key = self._model.indexes, Qt.Key(event.key())
        if indexes and (key in _MOVES or key == Qt.Key.Key_Return):
            row = min(max(self._delegate.current + _MOVES.get(key, 0), 0), len(indexes) - 1)
            self.chosen.emit(indexes[row], key not in _MOVES)
        else:
            event.ignore()
