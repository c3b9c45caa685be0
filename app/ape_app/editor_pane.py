"""The current segment: its source, the text that it is compared with, and the target being typed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPixmap, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from ape_app.grid.model import status_of
from ape_app.job import Job
from ape_app.marks import Compared, difference, style_of
from ape_app.segment_edit import SegmentEdit
from ape_app.theme import colours
from ape_app.widgets import column, label, row
from ape_engine.text.codes import CODE, without_codes
from ape_engine.text.ter import Operation
from ape_engine.text.work import Stage

_LEGEND = {
    Operation.INSERT: "inserted",
    Operation.DELETE: "deleted",
    Operation.SUBSTITUTE: "substituted",
    Operation.SHIFT: "shifted",
}


class EditorPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.source, self.before = SegmentEdit("Source"), SegmentEdit("Compared text")
        self.target = SegmentEdit("Translation", is_editable=True)
        self.heading, self.warning, self._before_title, self._legend = label(), label(), label(), QLabel()
        self.warning.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.misspelled: tuple[str, list[tuple[int, int]]] = "", []  # a text, and its spans
        boxes = QGridLayout()
        boxes.setVerticalSpacing(3)
        titles = label("Source"), self._before_title, label("Target")
        for number, (title, box) in enumerate(zip(titles, self.boxes, strict=True)):
            box.setMinimumHeight(30)
            boxes.addWidget(title, number, 0)
            boxes.addWidget(box, number, 1)
            boxes.setRowStretch(number, 5 if box is self.target else 4)
        top = row(self.heading, self._legend)
        top.setStretch(0, 1)
        self.setLayout(column(top, boxes, self.warning, margin=6))

    @property
    def boxes(self) -> tuple[SegmentEdit, ...]:
        return self.source, self.before, self.target

    def restyle(self, font: QFont) -> None:
        self._legend.setPixmap(_legend(self.devicePixelRatioF()))
        self._legend.setAccessibleName(
            "Inserted words are underlined, deleted ones struck out, "
            "substituted ones dashed, and shifted ones overlined"
        )
        theme = colours()
        self.warning.setStyleSheet(f"color: {theme.warning}")
        for box in self.boxes:
            ground, edge = (theme.base, theme.accent) if box is self.target else (theme.window, theme.line)
            box.setStyleSheet(
                f"QTextEdit {{ background: {ground}; color: {theme.text}; border: 1px solid {edge} }}"
            )
            box.setFont(font)

    def load(self, job: Job, index: int) -> None:
        line, work = job.lines[index], job.work(index)
        self.source.show_segment(line.source, line.source_lang)
        self.target.allowed_codes = "".join(CODE.findall(line.source + line.mt + line.text))
        self.target.set_editable(work.stage is not Stage.LOCKED)
        self.target.show_segment(work.text, line.target_lang)

    def follow(self, job: Job, index: int, compared: Compared) -> None:
        """Brings the marks and the figures up to date. The target is always compared as it stands."""
        line, work = job.lines[index], job.work(index)
        before = compared.texts(job, index)[0]
        if self.target.segment != work.text:
            self.target.revise(work.text, is_asked_for=work.stage is not Stage.OPEN)
        if self.before.segment != before:
            self.before.show_segment(before, line.target_lang)
        found = difference(before, work.text)
        wavy = QTextCharFormat()
        wavy.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        wavy.setUnderlineColor(QColor(colours().warning))
        typos = [(*span, wavy) for span in self.misspelled[1]] if self.misspelled[0] == work.text else []
        self.before.decorate((start, end, style_of(operation)) for start, end, operation in found.before)
        self.target.decorate(
            [*((start, end, style_of(operation)) for start, end, operation in found.after), *typos]
        )
        length = f"{len(without_codes(work.text)):,}" + (
            f" of {line.max_length:,}" if line.max_length else ""
        )
        figures = [f"Segment {index + 1:,}", status_of(job, index), f"{length} characters"]
        self.heading.setText("  ·  ".join(figures + ([] if found.ter is None else [f"TER {found.ter:.0f}"])))
        self._before_title.setText(compared.titles[0])
        self.warning.setText("   ".join(f"⚠ {fault.message}" for fault in job.findings.get(index, ())))


def _legend(sharpness: float) -> QPixmap:
    """A picture, because a label's rich text has no dashed line."""
    document = QTextDocument()
    document.setDocumentMargin(1)
    cursor = QTextCursor(document)
    for operation, name in _LEGEND.items():
        style = style_of(operation)
        style.setForeground(QColor(colours().text))
        cursor.insertText("  ", QTextCharFormat())
        cursor.insertText(name, style)
    picture = QPixmap((document.size() * sharpness).toSize())
    picture.setDevicePixelRatio(sharpness)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        document.drawContents(painter)
    return picture
