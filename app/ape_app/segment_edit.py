"""The text box for one segment."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextCharFormat,
)
from PySide6.QtWidgets import QTextEdit
from rapidfuzz.distance import Postfix, Prefix

from ape_app import chips
from ape_engine.text.codes import CODE, show_codes, without_codes

_OWN = "application/x-ape-desk-segment"
_CLIPBOARD = QKeySequence("Ctrl+X"), QKeySequence("Ctrl+C"), QKeySequence("Ctrl+V")

Decoration = tuple[int, int, QTextCharFormat]


class SegmentEdit(QTextEdit):
    edited = Signal(str)  # by the translator

    def __init__(self, name: str, is_editable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAcceptRichText(False)
        self.setUndoRedoEnabled(False)  # the window's history goes across segments
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(3)
        self.set_editable(is_editable)
        self.segment, self.allowed_codes, self._language = "", "", ""
        self.is_composing = self._is_filling = False
        self.textChanged.connect(self._note_change)

    def set_editable(self, is_editable: bool) -> None:
        flags = Qt.TextInteractionFlag
        self.setReadOnly(not is_editable)
        if not is_editable:
            self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)

    def show_segment(self, text: str, language: str) -> None:
        self.segment, self._language, self._is_filling = text, language, True
        self.setExtraSelections([])
        chips.fill(self.document(), text, language)
        self._is_filling = False
        self.select(0, 0)

    def revise(self, text: str, is_asked_for: bool) -> None:
        """The cursor goes to a change that the translator asked for, and otherwise stays with its word."""
        old, place = self.segment, self.selection()[1]
        self.show_segment(text, self._language)
        head = Prefix.similarity(old, text)
        tail = Postfix.similarity(old[head:], text[head:])
        if is_asked_for or place > head:
            place = len(text) - (tail if is_asked_for else min(tail, len(old) - place))
        self.select(place, place)

    def select(self, start: int, end: int) -> None:
        self.setTextCursor(chips.selecting(self.document(), self.segment, start, end))

    def selection(self) -> tuple[int, int]:
        cursor = self.textCursor()
        start, end = (
            len(chips.text_of(self.document(), 0, n))
            for n in (cursor.selectionStart(), cursor.selectionEnd())
        )
        return start, end

    def selected_words(self) -> str:
        return without_codes(self.segment[slice(*self.selection())]).strip()

    def decorate(self, decorations: Iterable[Decoration]) -> None:
        selections = []
        for start, end, style in decorations:
            selections.append(selection := QTextEdit.ExtraSelection())
            selection.cursor = chips.selecting(self.document(), self.segment, start, end)
            selection.format = style
        self.setExtraSelections(selections)

    def type_in(self, text: str) -> None:
        """In place of the selection. A code comes in only if it is the segment's own, and is missing."""
        start, end = self.selection()
        free = set(self.allowed_codes).difference(self.segment[:start] + self.segment[end:])
        if not self.isReadOnly():
            wanted = CODE.sub(lambda code: code[0] if code[0] in free else "", text)
            chips.insert(self.textCursor(), wanted, chips.is_right_to_left(self._language))

    def _note_change(self) -> None:
        if not self._is_filling and (text := chips.text_of(self.document())) != self.segment:
            self.segment = text
            self.edited.emit(text)

    def createMimeDataFromSelection(self) -> QMimeData:
        """Qt must make the object: the clipboard outlives Python, and to free one of ours then crashes."""
        data, text = super().createMimeDataFromSelection(), self.segment[slice(*self.selection())]
        data.text()  # Qt fills it in at the first read, and would do so over our content
        data.clear()
        data.setText(show_codes(text))
        data.setData(_OWN, text.encode(errors="replace"))
        return data

    def insertFromMimeData(self, source: QMimeData) -> None:
        own = bytes(source.data(_OWN).data()).decode(errors="replace")
        self.type_in(own or source.text().replace("\r\n", "\n"))

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        was_composing, self.is_composing = self.is_composing, bool(event.preeditString())
        super().inputMethodEvent(event)
        if self.is_composing and not was_composing:
            self.edited.emit(self.segment)  # so that no suggestion replaces it meanwhile

    def finish_composing(self) -> None:
        """What an input method has not handed over yet belongs to this segment, not to the next."""
        if self.is_composing:
            QGuiApplication.inputMethod().commit()
            self.is_composing = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter is too near Ctrl+Enter to break a line. Shift+Enter does."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.type_in("\n")

    def event(self, event: QEvent) -> bool:
        """A text box would keep such keys as Ctrl+Z and Ctrl+K for itself."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence(event.keyCombination())
            actions: list[QAction] = self.window().actions()
            if keys not in _CLIPBOARD and any(keys in action.shortcuts() for action in actions):
                event.ignore()
                return True
        return super().event(event)
