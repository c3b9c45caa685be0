"""Draws the grid's cells, and knows how high a row must be."""

from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QBrush,
    QColor,
    QPainter,
    QPalette,
    QTextDocument,
)
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ape_app import chips
from ape_app.grid.model import Column, Index, SegmentModel
from ape_app.marks import Mark, difference
from ape_app.theme import colours
from ape_engine.text.work import Stage

_MARGIN = 5
_KEPT = 400  # rows, and documents, that stay laid out
_LONGEST = 1_500  # characters that a cell shows; the editor has them all
_TEXTS = Column.SOURCE, Column.BEFORE, Column.AFTER


class _Row(NamedTuple):
    cells: tuple[str, ...]
    documents: dict[int, QTextDocument]
    stage: Stage


class SegmentDelegate(QStyledItemDelegate):
    def __init__(self, view: QTableView, model: SegmentModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model
        self._rows: dict[int, _Row] = {}
        self._documents: dict[tuple[str, str, tuple[Mark, ...], int], QTextDocument] = {}
        self._colours = colours()
        self.current = -1  # the row

    def forget(self, rows: range | None = None) -> None:
        """With no `rows`, the font, the colours or the widths may have changed too."""
        self._rows = {row: kept for row, kept in self._rows.items() if rows and row not in rows}
        if rows is None:
            self._documents.clear()
            self._colours = colours()

    def height(self, row: int) -> int:
        cells, documents, _ = self._row(row)
        status = self._view.fontMetrics().lineSpacing() * (1 + cells[Column.STATUS].count("\n")) + 2 * _MARGIN
        return max(status, *(round(document.size().height()) for document in documents.values())) + 1

    def _row(self, row: int) -> _Row:
        if row not in self._rows:
            if max(len(self._rows), len(self._documents)) > _KEPT:
                self.forget()
            job, index, cells = self._model.job, self._model.indexes[row], self._model.cells(row)
            assert job
            line, found = job.lines[index], difference(cells[Column.BEFORE], cells[Column.AFTER])
            sides = (line.source_lang, ()), (line.target_lang, found.before), (line.target_lang, found.after)
            documents = {
                int(n): self._document(cells[n], *side, n) for n, side in zip(_TEXTS, sides, strict=True)
            }
            self._rows[row] = _Row(cells, documents, job.work(index).stage)
        return self._rows[row]

    def _document(self, text: str, language: str, marks: tuple[Mark, ...], column: int) -> QTextDocument:
        if (key := (text, language, marks, column)) not in self._documents:
            document = self._documents[key] = QTextDocument()
            document.setUndoRedoEnabled(False)
            document.setDefaultFont(self._view.font())
            document.setDocumentMargin(_MARGIN)
            shown = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
            chips.fill(document, shown, language, (mark for mark in marks if mark.end <= _LONGEST))
            document.setTextWidth(self._view.columnWidth(column))
        return self._documents[key]

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, theme = index.row(), index.column(), self._colours
        cells, documents, stage = self._row(row)
        area: QRect = option.rect
        painter.save()
        if row == self.current:
            painter.fillRect(area, QColor(theme.current))
            if column == Column.NUMBER:
                painter.fillRect(area.x(), area.y(), 3, area.height(), QColor(theme.accent))
        elif stage is Stage.LOCKED:
            painter.fillRect(area, QColor(theme.window))
        if stage is Stage.LOCKED and column == Column.BEFORE:
            painter.fillRect(area, QBrush(QColor(theme.line), Qt.BrushStyle.BDiagPattern))
        painter.setPen(QColor(theme.line))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.drawLine(area.topRight(), area.bottomRight())
        if column in documents:
            context = QAbstractTextDocumentLayout.PaintContext()
            palette = QPalette()
            palette.setColor(
                QPalette.ColorRole.Text, QColor(theme.faint if stage is Stage.LOCKED else theme.text)
            )
            context.palette = palette
            painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            painter.translate(area.topLeft())
            documents[column].documentLayout().draw(painter, context)
        else:
            self._paint_label(painter, area.adjusted(_MARGIN, _MARGIN, -_MARGIN, 0), cells[column], column)
        painter.restore()

    def _paint_label(self, painter: QPainter, area: QRect, text: str, column: int) -> None:
        theme, flags = self._colours, Qt.AlignmentFlag
        label, _, warning = text.partition("\n")
        tones = {"✓": theme.good, "◆": theme.accent, "✎": theme.text}
        painter.setFont(self._view.font())
        painter.setPen(QColor(tones.get(label[:1], theme.faint)))
        painter.drawText(
            area, flags.AlignTop | (flags.AlignLeft if column == Column.STATUS else flags.AlignRight), label
        )
        if warning:
            painter.setPen(QColor(theme.warning))
            painter.drawText(
                area.adjusted(0, painter.fontMetrics().lineSpacing(), 0, 0), flags.AlignTop, warning
            )
