"""The main window: it lays the parts out, and joins them."""

from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QMenu,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from ape_app.dialogs.forms import SegmentChoice
from ape_app.dialogs.statistics import StatisticsDialog
from ape_app.editing import Editing
from ape_app.files import SAMPLE, Files
from ape_app.job import Job
from ape_app.menus import RECENT, Entry, Menu, menus
from ape_app.panels.side import SidePanels
from ape_app.preferences import Preferences
from ape_app.profile_menu import ProfileMenu
from ape_app.search_bar import SearchBar
from ape_app.status_bar import StatusBar
from ape_app.theme import Theme, apply_theme
from ape_app.welcome import Welcome
from ape_app.widgets import ask, column

_SMALLEST, _LARGEST = 7, 28  # points


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.files = Files(self, self.preferences)
        self.editing, self.status = Editing(self), StatusBar()
        self.search, self.side, self.profile = (
            SearchBar(self.editing),
            SidePanels(self.editing),
            ProfileMenu(self, self.files),
        )
        self.welcome = Welcome(self.files.choose, self.files.open_sample, self.files.open)
        self._entries: dict[QAction, Entry] = {}
        self._lay_out()
        for menu in menus(self):
            self._fill(self.menuBar().addMenu(menu[0]), menu)
        self.files.switched.connect(self._switch)
        self.files.saved.connect(self._show_title)
        self.files.said.connect(self.status.say)
        self.editing.said.connect(self.status.say)
        self.editing.moved.connect(self._enable)
        self.profile.progressed.connect(self.status.show_retraining)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self.search.compared.setCurrentText(self.preferences.compared)
        self.setAcceptDrops(True)
        self._restyle()
        self._switch(None)

    def _lay_out(self) -> None:
        upper, self._splitter, self._pages = QWidget(), QSplitter(Qt.Orientation.Vertical), QStackedWidget()
        upper.setLayout(column(self.search, self.editing.grid))
        for part in (upper, self.editing.pane):
            self._splitter.addWidget(part)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([460, 250])
        for page in (self.welcome, self._splitter):
            self._pages.addWidget(page)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        self._docks = [
            self._dock("Suggested edits", self.side.edits),
            self._dock("Look-ups and checks", self.side),
        ]
        self.resize(1366, 740)
        self.resizeDocks(self._docks[:1], [350], Qt.Orientation.Horizontal)
        self.resizeDocks(self._docks, [380, 330], Qt.Orientation.Vertical)
        restorers = {
            "window": self.restoreGeometry,
            "docks": self.restoreState,
            "editor": self._splitter.restoreState,
        }
        for name, state in self.preferences.layout.items():
            restorers[name](QByteArray.fromHex(state.encode()))

    def _dock(self, title: str, widget: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        dock.setWidget(widget)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
        return dock

    def _fill(self, shown: QMenu, menu: Menu) -> None:
        title, entries = menu
        shown.aboutToShow.connect(self._tick)
        if title == RECENT:
            self._recent = shown
        for entry in entries:
            if entry is None:
                shown.addSeparator()
            elif isinstance(entry, Entry):
                self._entries[self._action(shown, entry)] = entry
            else:
                self._fill(shown.addMenu(entry[0]), entry)

    def _action(self, menu: QMenu, entry: Entry) -> QAction:
        action = QAction(entry.label, menu, checkable=bool(entry.is_chosen))
        action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split("; ")])
        action.triggered.connect(lambda: entry.act())
        menu.addAction(action)
        self.addAction(action)
        return action

    def _tick(self) -> None:
        for action, entry in self._entries.items():
            if entry.is_chosen:
                action.setChecked(entry.is_chosen())

    def _enable(self) -> None:
        for action, entry in self._entries.items():
            action.setEnabled(self.editing.is_ready or not entry.needs_job)

    def _switch(self, job: Job | None) -> None:
        self.editing.set_job(job)
        self.search.reset()
        self.side.findings.set_job(job)
        self.status.set_job(job)
        self._pages.setCurrentWidget(self._splitter if job else self.welcome)
        for dock in self._docks:
            dock.setVisible(bool(job))
        if job:
            job.changed.connect(self._show_title)
            if job.path.name == SAMPLE:  # its notes are its guide
                self.side.setCurrentWidget(self.side.notes)
        else:
            self.welcome.show_recent(self.preferences.recent)
        self._list_recent()
        self._show_title()
        self._enable()

    def _list_recent(self) -> None:
        for action in self._recent.actions():
            self.removeAction(action)
            action.deleteLater()
        for number, names in enumerate(self.preferences.recent, 1):
            reopen = partial(self.files.open, [Path(name) for name in names])
            self._action(self._recent, Entry(names[0].replace("&", "&&"), f"Ctrl+Shift+F{number}", reopen))
        self._recent.setEnabled(bool(self.preferences.recent))

    def _show_title(self) -> None:
        job = self.files.job
        title = f"{job.path.name}{' •' * bool(job.unsaved)} – APE Desk" if job else "APE Desk"
        if title != self.windowTitle():
            self.setWindowTitle(title)

    def set_theme(self, theme: Theme) -> None:
        self.preferences.theme = theme
        self._restyle()

    def zoom(self, by: int) -> None:
        size = self.editing.grid.font().pointSizeF() + by
        self.preferences.font_size = min(max(size, _SMALLEST), _LARGEST) if by else 0
        self._restyle()

    def _restyle(self) -> None:
        apply_theme(Theme(self.preferences.theme))
        font = QApplication.font()
        font.setPointSizeF(self.preferences.font_size or max(font.pointSizeF(), 10))
        self.editing.grid.setFont(font)
        font.setPointSizeF(font.pointSizeF() + 1)
        self.editing.pane.restyle(font)
        if self.editing.is_ready:
            self.editing.show_marks()

    def in_focus(self, method: str) -> None:
        if act := getattr(self.focusWidget(), method, None):
            act()

    def toggle_edit(self, position: int) -> None:
        self.editing.toggle(position)
        self.side.edits.list.setCurrentRow(position)

    def show_edits(self) -> None:
        self.side.edits.setFocus()

    def choose_segment(self) -> None:
        SegmentChoice(self, len(self.editing.job.lines), self.editing.go_to).open()

    def show_statistics(self) -> None:
        StatisticsDialog(self, self.editing.job).open()

    def show_about(self) -> None:
        ask(
            self,
            f"APE Desk {version('ape-desk')}\nFree software under the GNU GPL, version 3 or later.",
            {"OK": None},
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.job and self.files.job.unsaved:
            event.ignore()
            self.files.close(self.close)
            return
        states = {
            "window": self.saveGeometry(),
            "docks": self.saveState(),
            "editor": self._splitter.saveState(),
        }
        self.preferences.layout = {
            name: bytes(state.toHex().data()).decode() for name, state in states.items()
        }
        self.preferences.compared = self.search.compared.currentText()
        self.files.close()
        self.files.stop()
        self.side.stop()
        self.profile.stop()
