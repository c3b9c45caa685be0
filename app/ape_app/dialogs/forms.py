"""The small dialogs. None runs an event loop of its own: each calls back when it is answered."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from ape_app.widgets import column, field, label
from ape_engine.errors import ApeError
from ape_engine.profile.home import ensure_profile, profiles
from ape_engine.text.languages import language
from ape_engine.text.segment import Term


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class Form(Dialog):
    def __init__(self, parent: QWidget, title: str, question: str, rows: dict[str, QWidget]) -> None:
        super().__init__(parent, title)
        fields, self.problem = QFormLayout(), label(wraps=True)
        for name, widget in rows.items():
            fields.addRow(name, widget)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(label(question, wraps=True), fields, self.problem, buttons, margin=14))
        self.setMinimumWidth(440)

    def answer(self) -> Callable[[], object]:
        """What to do once the dialog has closed. It raises `ApeError` to stay open."""
        raise NotImplementedError

    def accept(self) -> None:
        try:
            act = self.answer()
        except ApeError as error:
            self.problem.setText(f"⚠ {error}")
            return
        super().accept()
        act()


class TermDialog(Form):
    def __init__(self, parent: QWidget, source: str, target: str, add: Callable[[Term], object]) -> None:
        self.source, self.target, self.note = (
            field("Source term", source),
            field("Target term", target),
            field("Note"),
        )
        self.forbidden, self._add = QCheckBox("This target term is forbidden"), add
        rows = {"&Source": self.source, "&Target": self.target, "&Note": self.note, "": self.forbidden}
        super().__init__(parent, "Add term", "The term goes into this profile's glossary.", rows)

    def answer(self) -> Callable[[], object]:
        term = Term(
            self.source.text().strip(),
            self.target.text().strip(),
            self.forbidden.isChecked(),
            self.note.text(),
        )
        if not term.target or not (term.source or term.forbidden):
            raise ApeError("Give the term in both languages.")
        return lambda: self._add(term)


class LanguagesDialog(Form):
    def __init__(self, parent: QWidget, name: str, go_on: Callable[[str, str], object]) -> None:
        self.source, self.target, self._go_on = field("Such as en"), field("Such as de or pt-BR"), go_on
        rows: dict[str, QWidget] = {"&Source language": self.source, "&Target language": self.target}
        super().__init__(parent, "Languages", f"{name} does not say which languages it holds.", rows)

    def answer(self) -> Callable[[], object]:
        tags = language(self.source.text()).tag, language(self.target.text()).tag
        return lambda: self._go_on(*tags)


class ProfileChoice(Form):
    def __init__(self, parent: QWidget, question: str, go_on: Callable[[Path], object]) -> None:
        self.name, self._go_on = QComboBox(editable=True), go_on
        self.name.setAccessibleName("Profile")
        self.name.addItems([profile.name for profile in profiles()])
        self.name.setCurrentText("")
        advice = "Choose a profile, or type a new name. Nothing that is learned passes between profiles."
        super().__init__(parent, "Choose a profile", f"{question}\n{advice}", {"&Profile": self.name})

    def answer(self) -> Callable[[], object]:
        profile = ensure_profile(self.name.currentText().strip())
        return lambda: self._go_on(profile.folder)


class SegmentChoice(Form):
    def __init__(self, parent: QWidget, most: int, go_on: Callable[[int], object]) -> None:
        self.number, self._go_on = QSpinBox(minimum=1, maximum=most), go_on
        super().__init__(parent, "Go to segment", f"From 1 to {most:,}.", {"&Segment": self.number})
        self.number.selectAll()

    def answer(self) -> Callable[[], object]:
        index = self.number.value() - 1
        return lambda: self._go_on(index)


def pick_file(
    parent: QWidget,
    title: str,
    start: Path,
    kinds: str,
    go_on: Callable[[list[Path]], object],
    saving: bool = False,
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFiles,
) -> None:
    dialog = QFileDialog(parent, title, str(start), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave if saving else QFileDialog.AcceptMode.AcceptOpen)
    dialog.setFileMode(QFileDialog.FileMode.AnyFile if saving else mode)
    dialog.setDefaultSuffix(start.suffix if saving else "")
    dialog.filesSelected.connect(lambda names: go_on([Path(name) for name in names]))
    dialog.open()
