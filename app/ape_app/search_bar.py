"""The filter, the choice of what is compared, and find and replace."""

import re
from itertools import chain

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from ape_app.editing import Editing
from ape_app.grid.model import Shown
from ape_app.marks import Compared
from ape_app.widgets import button, column, field, label, row
from ape_engine.text.codes import without_codes
from ape_engine.text.counting import count
from ape_engine.text.work import Stage, Work

_SETTLING = 200  # milliseconds after the last key


class SearchBar(QWidget):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.shown, self.compared, self.filter = QComboBox(), QComboBox(), field("Filter by text")
        for box, name, choices in ((self.shown, "Show", Shown), (self.compared, "Compare", Compared)):
            box.setAccessibleName(name)
            box.addItems(list(choices))
        self.wanted, self.replacement, self.cased = (
            field("Find"),
            field("Replace with"),
            QCheckBox("Match case"),
        )
        self.finder = QWidget(visible=False)
        actions = (
            ("Next", self.find_next),
            ("Replace", self.replace_one),
            ("Replace all", self.replace_all),
            ("Close", self.put_away),
        )
        self.finder.setLayout(
            row(self.wanted, self.replacement, self.cased, *(button(*each) for each in actions))
        )
        self.setLayout(
            column(row(self.shown, self.filter, label("Compare"), self.compared), self.finder, margin=4)
        )
        self._filtering = QTimer(self, singleShot=True, interval=_SETTLING)
        self._filtering.timeout.connect(self._apply_filter)
        self.filter.textChanged.connect(lambda: self._filtering.start())
        self.filter.returnPressed.connect(self._enter_filtered)
        self.shown.currentIndexChanged.connect(self._apply_filter)
        self.compared.currentTextChanged.connect(self._compare)
        self.wanted.returnPressed.connect(self.find_next)
        self.replacement.returnPressed.connect(self.replace_one)

    def reset(self) -> None:
        self.shown.setCurrentIndex(0)
        self.filter.clear()

    def choose(self, shown: Shown) -> None:
        self.shown.setCurrentText(shown)
        self._apply_filter()

    def _apply_filter(self) -> None:
        editing, model = self._editing, self._editing.model
        self._filtering.stop()
        model.set_filter(Shown(self.shown.currentText()), self.filter.text())
        if editing.is_ready and len(model.indexes) < len(editing.job.lines):
            editing.said.emit(f"Showing {len(model.indexes):,} of {count(editing.job.size, 'segment')}.")
            if model.indexes and not model.shows(editing.job.position):
                editing.go_to(model.indexes[0], focus=False)

    def _enter_filtered(self) -> None:
        self._apply_filter()
        self._editing.pane.target.setFocus()

    def _compare(self, name: str) -> None:
        self._editing.model.set_compared(Compared(name))
        self._editing.show_marks()

    def bring_up(self, box: QLineEdit) -> None:
        self.wanted.setText(self._editing.pane.target.selected_words() or self.wanted.text())
        self.finder.show()
        (box if self.wanted.text() else self.wanted).setFocus()
        box.selectAll()

    def put_away(self) -> None:
        self.finder.hide()
        self._editing.pane.target.setFocus()

    def _pattern(self) -> re.Pattern[str]:
        return re.compile(
            re.escape(self.wanted.text()) or "(?!)", 0 if self.cased.isChecked() else re.IGNORECASE
        )

    def find_next(self) -> None:
        """In the translations of the rows that are shown, and then in each one's source."""
        editing, pattern = self._editing, self._pattern()
        job, model, works = editing.job, editing.model, editing.job.worked_on()
        if found := pattern.search(editing.work.text, editing.pane.target.selection()[1]):
            return editing.pane.target.select(*found.span())
        place, lines = model.row_of(job.position + 1), job.lines
        for index in chain(model.indexes[place:], model.indexes[:place]):
            if found := pattern.search(works.get(index, lines[index]).text):
                return editing.go_to(index, found.span(), focus=False)
            if found := pattern.search(lines[index].source):
                editing.go_to(index, focus=False)
                return editing.pane.source.select(*found.span())
        return editing.said.emit(f"“{self.wanted.text()}” was not found.")

    def replace_one(self) -> None:
        editing = self._editing
        start, end = editing.pane.target.selection()
        work, new = editing.work, without_codes(self.replacement.text())
        if work.stage is not Stage.LOCKED and self._pattern().fullmatch(work.text, start, end):
            editing.change(
                "replacing", {editing.job.position: _edited(work, work.text[:start] + new + work.text[end:])}
            )
            editing.pane.target.select(start + len(new), start + len(new))
        self.find_next()

    def replace_all(self) -> None:
        """In the rows that are shown. A confirmed segment has to be confirmed again."""
        job, pattern, new = self._editing.job, self._pattern(), without_codes(self.replacement.text())
        works, lines = job.worked_on(), job.lines
        found = (n for n in self._editing.model.indexes if pattern.search(works.get(n, lines[n]).text))
        changed = {
            index: _edited(work, text)
            for index in found
            if (work := job.work(index)).stage is not Stage.LOCKED
            and (text := pattern.sub(lambda _: new, work.text)) != work.text
        }
        if changed:
            self._editing.change("replacing", changed)
        self._editing.said.emit(f"Replaced in {count(len(changed), 'segment')}.")


def _edited(work: Work, text: str) -> Work:
    return work._replace(text=text, stage=Stage.EDITED)
