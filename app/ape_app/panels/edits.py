"""The edits of the current suggestion, each with its reason, its confidence and the segments behind it."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidgetItem, QWidget

from ape_app.widgets import TextList, button, column, row
from ape_engine.text.edits import Edit, describe
from ape_engine.text.segment import Triplet
from ape_engine.text.work import Work

_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class EditsPanel(QWidget):
    toggled = Signal(int)  # the edit's position
    banned = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.list = TextList("Suggested edits", "No edit is suggested for this segment.")
        self.examples = TextList("Past segments behind the edit", "")
        self._shown: tuple[tuple[Edit, ...], frozenset[int]] = (), frozenset()
        self._triplets: Mapping[int, Triplet] = {}
        self._toggle = button("Refuse", lambda: self.toggled.emit(self.position))
        self._ban = button("Never suggest this", lambda: self.banned.emit(self.position))
        self.list.itemChanged.connect(self._ticked, Qt.ConnectionType.QueuedConnection)
        self.list.currentRowChanged.connect(self._show_chosen)
        layout = column(self.list, row(self._toggle, self._ban, None), self.examples, margin=4)
        layout.setStretch(0, 3)
        layout.setStretch(2, 3)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self._show_chosen()

    @property
    def position(self) -> int:
        """Of the chosen edit."""
        return max(self.list.currentRow(), 0)

    def show_work(self, work: Work, again: bool = False) -> None:
        if (work.edits, work.refused) == self._shown and not again:
            return
        chosen = self.position if work.edits == self._shown[0] else 0
        self._shown = work.edits, work.refused
        with QSignalBlocker(self.list):
            self.list.show_texts(
                f"{number}. {describe(edit.original, edit.replacement)}\n"
                f"{edit.confidence:.0%} sure. {edit.reason}"
                for number, edit in enumerate(work.edits, 1)
            )
            for position in range(len(work.edits)):
                self.list.item(position).setCheckState(_UNCHECKED if position in work.refused else _CHECKED)
            self.list.setCurrentRow(chosen if work.edits else -1)
        self._show_chosen()

    def show_examples(self, triplets: Mapping[int, Triplet]) -> None:
        self._triplets = triplets
        self._show_chosen()

    def _ticked(self, _: QListWidgetItem) -> None:
        edits, refused = self._shown
        for position in range(len(edits)):
            if (self.list.item(position).checkState() == _CHECKED) == (position in refused):
                self.list.setCurrentRow(position)
                self.toggled.emit(position)

    def _show_chosen(self) -> None:
        edits, refused = self._shown
        for each in (self._toggle, self._ban):
            each.setEnabled(bool(edits))
        self._toggle.setText("Accept" if self.position in refused else "Refuse")
        evidence = edits[self.position].evidence if edits else ()
        past = [self._triplets[number] for number in evidence if number in self._triplets]
        self.examples.show_texts(
            f"{source}\nMT: {mt}\nYou: {pe}" if mt else f"{source}\nTM: {pe}" for source, mt, pe in past
        )
        self.examples.setVisible(bool(evidence))
