"""The panels for the TM, the glossary, the notes and spelling. Each is a list, with a line to type in."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from ape_app.widgets import Part, TextList, column

Value = TypeVar("Value")


class ListPanel(QWidget, Generic[Value]):
    def __init__(
        self, name: str, when_empty: str, take: Callable[[Value], object] | None, foot: Part
    ) -> None:
        """`take` is given a row's value on Enter or a double click."""
        super().__init__()
        self.list = TextList(name, when_empty)
        self.values: list[Value] = []
        if take:
            self.list.activated.connect(lambda index: take(self.values[index.row()]))
        self.setLayout(column(self.list, *([foot] if foot else []), margin=4))
        self.setFocusProxy(self.list)

    def show_rows(self, rows: Iterable[tuple[str, Value]]) -> None:
        texts, values = tuple(zip(*rows, strict=True)) or ((), ())
        self.values = list(values)
        self.list.show_texts(texts)

    def chosen(self) -> Value | None:
        return self.values[max(self.list.currentRow(), 0)] if self.values else None
