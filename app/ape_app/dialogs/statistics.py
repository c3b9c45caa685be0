"""Shows a job's statistics, and exports them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFormLayout, QWidget

from ape_app.dialogs.forms import Dialog, pick_file
from ape_app.job import Job
from ape_app.statistics import Statistics, csv_chunks, write_html
from ape_app.theme import colours
from ape_app.widgets import button, column, complain, label, row
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically


class StatisticsDialog(Dialog):
    def __init__(self, parent: QWidget, job: Job) -> None:
        super().__init__(parent, f"Statistics: {job.path.name}")
        self._job, statistics, figures, chart = (
            job,
            Statistics.of(job),
            QFormLayout(horizontalSpacing=24),
            QSvgWidget(),
        )
        for name, value in statistics.figures.items():
            figures.addRow(name, label(value))
        chart.load(QByteArray(statistics.chart(colours()).encode()))
        chart.renderer().setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        chart.setAccessibleName("Chart of the edits over editing time")
        chart.setMinimumSize(640, 280)
        self._outcome = label()
        exports = (
            button("Export as &HTML…", lambda: self._export("html")),
            button("Export as &CSV…", lambda: self._export("csv")),
        )
        self.setLayout(
            column(
                figures, chart, row(*exports, self._outcome, None, button("Close", self.accept)), margin=14
            )
        )

    def _export(self, kind: str) -> None:
        name = self._job.path.with_suffix(f".statistics.{kind}")
        pick_file(
            self,
            "Export statistics",
            name,
            f"{kind.upper()} (*.{kind})",
            lambda paths: self.export(paths[0], kind),
            saving=True,
        )

    def export(self, path: Path, kind: str) -> None:
        """A large table is made a part at a time, between the window's other work."""
        made, chunks = list[bytes](), csv_chunks(self._job)

        def go_on() -> None:
            if kind == "csv" and (chunk := next(chunks, None)):
                made.append(chunk)
                QTimer.singleShot(0, self, go_on)
                return
            try:
                write_atomically(path, made) if kind == "csv" else write_html(path, self._job)
                self._outcome.setText(f"Wrote {path.name}.")
            except ApeError as error:
                complain(self, error)

        go_on()
