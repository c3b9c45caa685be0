"""Retrains a profile in a process of its own. The translator goes on working meanwhile."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QFormLayout, QPlainTextEdit, QProgressBar, QSpinBox, QWidget

from ape_app.process import Process
from ape_app.widgets import ask, button, column, field, label, row
from ape_engine.errors import ApeError, DownloadNeeded, Interrupted

_ABOUT = (
    "Trains a neural model on your edits, and keeps it only if it helps on segments that it has not seen."
)


class RetrainDialog(QDialog):
    """Closing only hides it."""

    progressed = Signal(str)  # empty at the end
    ended = Signal()

    def __init__(self, parent: QWidget, profile: Path, tags: tuple[str, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Retrain {profile.name}: {tags[0]} → {tags[1]}")
        self.subject = profile, tags
        self._trainer: Process | None = None
        self.minutes = QSpinBox(minimum=1, maximum=1_440, value=40, suffix=" minutes")
        self.backbone, self.task, self.bar = (
            field("The default, or a name on the hub, or a folder"),
            label(),
            QProgressBar(),
        )
        self.verdict = QPlainTextEdit(readOnly=True, placeholderText="The test's verdict will stand here.")
        self.verdict.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.verdict.setAccessibleName("Verdict")
        self.bar.setAccessibleName("Progress")
        self.start_button, self.stop_button = button("&Start", self.start), button("S&top", self.cancel)
        fields = QFormLayout()
        fields.addRow("Time &budget", self.minutes)
        fields.addRow("Bac&kbone", self.backbone)
        buttons = row(self.start_button, self.stop_button, None, button("Hide", self.hide))
        self.setLayout(
            column(label(_ABOUT, wraps=True), fields, self.task, self.bar, self.verdict, buttons, margin=14)
        )
        self.resize(720, 380)
        self._show_running(False)

    @property
    def is_running(self) -> bool:
        return self._trainer is not None

    def start(self, may_download: bool = False) -> None:
        self._trainer = Process(
            "trainer", self, progress=self._show_progress, remark=self.verdict.appendPlainText
        )
        request = self.minutes.value(), self.backbone.text().strip()
        self._trainer.ask(
            "retrain", *self.subject, request, may_download, done=self._end, failed=self._failed
        )
        self.verdict.clear()
        self._show_running(True)
        self._show_progress("Preparing", 0, 0)

    def cancel(self) -> None:
        if self._trainer and self.bar.maximum():
            self._trainer.ask("stop")
            self.stop_button.setEnabled(False)
        elif self._trainer:  # it is still fetching or loading, and has nothing to save
            self._end("Stopped.")

    def stop(self) -> None:
        if trainer := self._trainer:
            self._trainer = None
            trainer.stop(finish=bool(self.bar.maximum()) and self.bar.value() < self.bar.maximum())

    def _show_progress(self, task: str, done: int, total: int) -> None:
        self.task.setText(task)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.progressed.emit(task)

    def _failed(self, error: ApeError) -> None:
        if isinstance(error, DownloadNeeded):
            self._end("")
            question = f"Download {error} from the Hugging Face hub? None of your text is sent."
            ask(self, question, {"Download": lambda: self.start(may_download=True), "Cancel": None})
        else:
            self._end("Stopped. Start goes on from here." if isinstance(error, Interrupted) else str(error))

    def _end(self, outcome: str) -> None:
        self.bar.setRange(0, 1)
        self.bar.setValue(1)
        self.stop()
        self.verdict.appendPlainText(outcome)
        self._show_running(False)
        self.progressed.emit("")
        self.ended.emit()
        self.show()

    def _show_running(self, is_running: bool) -> None:
        for widget in (self.start_button, self.minutes, self.backbone):
            widget.setEnabled(not is_running)
        for shown in (self.task, self.bar):
            shown.setVisible(is_running)
        self.stop_button.setEnabled(is_running)
