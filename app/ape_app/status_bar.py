"""Messages, the profile at work, and the job's progress."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from ape_app.job import Job
from ape_app.widgets import label
from ape_engine.text.counting import count

_SHOWN = 12_000  # milliseconds


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.advice, self.profile, self.progress, self._bar = (
            label(),
            label(),
            label(),
            QProgressBar(textVisible=False),
        )
        self._bar.setAccessibleName("Confirmed segments")
        self._bar.setFixedSize(120, 12)
        for part in (self.advice, self.profile, self.progress, self._bar):
            part.setContentsMargins(8, 0, 8, 0)
            self.addPermanentWidget(part)
        self._job: Job | None = None
        self._is_retraining = False

    def say(self, text: str) -> None:
        self.showMessage(text, _SHOWN)

    def set_job(self, job: Job | None) -> None:
        self._job = job
        for part in (self.profile, self.progress, self._bar):
            part.setVisible(bool(job))
        self.clearMessage()
        if not self._is_retraining:
            self.advice.clear()
        if job:
            job.grew.connect(self._show_opening)
            job.changed.connect(self._show_progress)
            job.gained.connect(
                lambda gainers: self.say(f"{count(gainers, 'segment')} just gained from your edit.")
            )
            job.retraining_due.connect(self._advise)

    def show_retraining(self, task: str) -> None:
        self._is_retraining = bool(task)
        self.advice.setText(task and f"Retraining: {task[0].lower()}{task[1:]}")

    def _advise(self) -> None:
        if not self._is_retraining:
            self.advice.setText("Enough new edits to retrain (Ctrl+R)")

    def _show_opening(self) -> None:
        assert self._job
        job, line = self._job, self._job.lines[0]
        self.profile.setText(
            f"Profile {job.assignment.profile.name}  ·  {line.source_lang} → {line.target_lang}"
        )
        if job.restored:
            self.say(f"Restored your unsaved work on {count(job.restored, 'segment')}.")
        self._show_progress()

    def _show_progress(self) -> None:
        if job := self._job:
            self.progress.setText(f"{job.finished:,} of {job.size - job.locked:,} confirmed")
            self._bar.setRange(0, max(job.size - job.locked, 1))
            self._bar.setValue(job.finished)
