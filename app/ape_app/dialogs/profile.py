"""Browses what a profile has learned, adds to it and deletes from it."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QTabWidget, QTreeWidget, QTreeWidgetItem, QWidget

from ape_app.dialogs.forms import Dialog, pick_file
from ape_app.process import Process
from ape_app.widgets import ask, button, column, complain, field, label, row
from ape_engine.errors import ApeError
from ape_engine.text.codes import show_codes

_IMPORTABLE = (
    "Memories, finished jobs and glossaries "
    "(*.tmx *.xlf *.xliff *.xlf2 *.sdlxliff *.mqxliff *.mxliff *.txlf "
    "*.po *.sdlppx *.sdlrpx *.mqxlz *.tbx *.csv *.tsv *.txt *.xlsx *.apeprofile);;"
    "All files (*)"
)
_SETTLING = 250  # milliseconds after the last key


class _Command(NamedTuple):
    label: str
    method: str  # the keeper's, which is given the chosen row
    question: str = ""
    needs_row: bool = True


_TABLES = {
    "segments": (
        ("Source", "Raw MT", "Translation"),
        [
            _Command(
                "&Forget",
                "forget",
                "Forget every segment with this source, and each model that has learned it?",
            )
        ],
    ),
    "rules": (("From", "To", "Made"), [_Command("&Never suggest", "ban"), _Command("&Allow again", "allow")]),
    "terms": (("Source", "Target", "Note"), [_Command("&Delete", "remove_term")]),
    "models": (
        ("Model", "Origin", "State"),
        [
            _Command("Roll &back", "use_model", needs_row=False),
            _Command("&Use", "use_model"),
            _Command("&Delete", "remove_model", "Delete this model?"),
        ],
    ),
}


class ProfileDialog(Dialog):
    changed = Signal()
    retraining = Signal(object)  # for these languages

    def __init__(self, parent: QWidget, profile: Path, tags: tuple[str, str]) -> None:
        super().__init__(parent, f"Profile {profile.name}")
        self._profile, self.tags, self._chores = profile, tags, 0
        self.keeper = Process("keeper", self, progress=self._show_progress)
        self.keeper.failed.connect(partial(complain, self))
        self.finished.connect(lambda: self.keeper.stop())
        self.pairs, self.search, self.tabs = QComboBox(), field("Search"), QTabWidget()
        self.pairs.setAccessibleName("Language pair")
        self.pairs.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.summary, self.outcome = label("Reading…"), label(wraps=True)
        self.tables = {kind: self._add_tab(kind, *table) for kind, table in _TABLES.items()}
        self._rows: dict[str, list[tuple[Any, ...]]] = {}
        foot = row(
            button("&Import…", self.pick_imports),
            button("&Retrain…", self._retrain),
            None,
            button("Close", self.accept),
        )
        self.setLayout(
            column(row(self.pairs, self.summary, None), self.search, self.tabs, self.outcome, foot, margin=12)
        )
        self.resize(900, 560)
        self._listing = QTimer(self, singleShot=True, interval=_SETTLING)
        self._listing.timeout.connect(self._list)
        self.search.textChanged.connect(lambda: self._listing.start())
        self.tabs.currentChanged.connect(self._list)
        self.pairs.activated.connect(lambda: self._read(tuple(self.pairs.currentData())))
        self._read(tags)

    def _add_tab(self, kind: str, titles: tuple[str, ...], commands: list[_Command]) -> QTreeWidget:
        table, page = QTreeWidget(), QWidget()
        table.setRootIsDecorated(False)
        table.setAlternatingRowColors(True)
        table.setUniformRowHeights(True)
        table.setAccessibleName(kind.title())
        table.setHeaderLabels(titles)
        table.currentItemChanged.connect(self._show_whole)
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        buttons = (button(each.label, partial(self._command, kind, each)) for each in commands)
        page.setLayout(column(table, row(*buttons, None), margin=6))
        self.tabs.addTab(page, kind.title())
        return table

    def _read(self, tags: tuple[str, ...]) -> None:
        self.keeper.ask("open", self._profile, tags, done=self._show_summary)

    def _show_summary(self, answer: tuple[list[tuple[str, str]], str]) -> None:
        pairs, held = answer
        self.tags = pairs[0] if pairs else self.tags
        self.pairs.clear()
        for source, target in pairs:
            self.pairs.addItem(f"{source} → {target}", [source, target])
        self.pairs.setVisible(bool(pairs))
        self.summary.setText(held)
        self._list()

    def _list(self) -> None:
        kind = list(_TABLES)[self.tabs.currentIndex()]
        self.keeper.ask("rows", kind, self.search.text(), done=partial(self._show_rows, kind))

    def _show_rows(self, kind: str, rows: list[tuple[Any, ...]]) -> None:
        self._rows[kind], table = rows, self.tables[kind]
        table.clear()
        table.addTopLevelItems([QTreeWidgetItem([_cell(value) for value in each]) for each in rows])

    def _show_whole(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.outcome.setText("\n".join(filter(None, map(item.text, range(item.columnCount())))))

    def _command(self, kind: str, command: _Command) -> None:
        position = self.tables[kind].currentIndex().row()
        if command.needs_row and position < 0:
            self.outcome.setText("Choose a row first.")
            return
        values = self._rows[kind][position] if command.needs_row else ()
        act = partial(self._do, "", command.method, *values)
        if command.question:
            ask(self, f"{command.question} This cannot be undone.", {command.label: act, "Cancel": None})
        else:
            act()

    def pick_imports(self) -> None:
        pick_file(self, "Import into the profile", Path(), _IMPORTABLE, self.add)

    def add(self, paths: list[Path]) -> None:
        for path in paths:
            self._do(f"{path.name}: ", "add", path)

    def _do(self, subject: str, method: str, *arguments: object) -> None:
        self._chores += 1
        self.outcome.setText(f"{subject}Working…")
        self.keeper.ask(method, *arguments, done=partial(self._done, subject), failed=self._failed)

    def _show_progress(self, name: str, done: int, total: int) -> None:
        self.outcome.setText(f"Importing {name}: {done:,} of {total:,}")

    def _done(self, subject: str, outcome: str | None) -> None:
        self._chores -= 1
        self.outcome.setText(subject + (outcome or "Done."))
        self.changed.emit()
        self._read(self.tags)

    def _failed(self, error: ApeError) -> None:
        self._chores -= 1
        self.outcome.clear()
        complain(self, error)

    def _retrain(self) -> None:
        if all(tags := self.tags):
            self.accept()
            self.retraining.emit(tags)
        else:
            self.outcome.setText("The profile has nothing to train on yet.")

    def done(self, result: int) -> None:
        if self._chores:
            question = "The profile is still being changed."
            ask(self, question, {"Stop and close": partial(super().done, result), "Wait": None})
        else:
            super().done(result)


def _cell(value: object) -> str:
    text = show_codes(str(value)[:300]).replace("\n", "¶")
    return text if text.strip() or not text else "␣" * len(text)
