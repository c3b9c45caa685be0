"""Small widgets that show users' text as text, never as markup, and have names for a screen reader."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ape_engine.text.codes import show_codes

Part = QWidget | QLayout | None  # None takes up the spare room


def label(text: str = "", wraps: bool = False) -> QLabel:
    made = QLabel(text, wordWrap=wraps)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


def button(text: str, act: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: act())
    return made


def field(name: str, text: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=name, clearButtonEnabled=True)
    made.setAccessibleName(name)
    return made


def row(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin)


def _filled(layout: QBoxLayout, parts: Sequence[Part], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


class TextList(QListWidget):
    def __init__(self, name: str, when_empty: str) -> None:
        super().__init__()
        self.when_empty = when_empty
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setAlternatingRowColors(True)
        self.setSpacing(2)
        self.setMinimumHeight(40)
        self.show_texts(())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.selectedItems():
            self.setCurrentRow(max(self.currentRow(), 0))

    def show_texts(self, texts: Iterable[str]) -> None:
        self.clear()
        self.addItems([show_codes(text[:1_000]) for text in texts])
        if not self.count():
            self.addItem(hint := QListWidgetItem(self.when_empty))
            hint.setFlags(Qt.ItemFlag.NoItemFlags)


def ask(
    parent: QWidget, text: str, answers: dict[str, Callable[[], object] | None], is_error: bool = False
) -> None:
    """Returns at once. The first answer is the default, and the last is what Escape gives."""
    icon = QMessageBox.Icon.Warning if is_error else QMessageBox.Icon.Question
    box = QMessageBox(icon, "APE Desk", show_codes(text), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = {box.addButton(name, QMessageBox.ButtonRole.ActionRole): act for name, act in answers.items()}
    box.setDefaultButton(next(iter(buttons)))
    box.setEscapeButton(next(reversed(buttons)))
    box.finished.connect(lambda: (buttons.get(box.clickedButton()) or (lambda: None))())  # type: ignore[call-overload]
    box.open()


def complain(parent: QWidget, error: object) -> None:
    ask(parent, str(error), {"OK": None}, is_error=True)
