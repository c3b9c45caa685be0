"""The QA findings of the whole job."""

from itertools import islice

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent

from ape_app.job import Job
from ape_app.panels.lookups import ListPanel
from ape_app.widgets import label
from ape_engine.text.counting import count

_LISTED = 100  # segments, from the current one on
_CALM = 300  # milliseconds between two refills

Place = tuple[int, tuple[int, int] | None]  # a segment, and a span of its text


class FindingsPanel(ListPanel[Place]):
    chosen_place = Signal(object)

    def __init__(self) -> None:
        self._total = label()
        super().__init__(
            "QA findings", "No findings.", lambda place: self.chosen_place.emit(place), self._total
        )
        self.list.clicked.connect(self.list.activated)
        self._job: Job | None = None
        self._texts: list[str] = []
        self._refilling = QTimer(self, singleShot=True, interval=_CALM)
        self._refilling.timeout.connect(self._refill)

    def set_job(self, job: Job | None) -> None:
        self._job = job
        if job:
            job.checked.connect(lambda _: self._refilling.isActive() or self._refilling.start())
        self._refill()

    def showEvent(self, event: QShowEvent) -> None:
        self._refill()

    def _refill(self) -> None:
        findings = self._job.findings if self._job and self.isVisible() else {}
        indexes, start = sorted(findings), self._job.position if self._job and len(findings) > _LISTED else 0
        listed = list(islice((index for index in indexes if index >= start), _LISTED)) or indexes[-_LISTED:]
        rows = [(f"{n + 1:,}: {fault.message}", (n, fault.span)) for n in listed for fault in findings[n]]
        if [text for text, _ in rows] != self._texts or [place for _, place in rows] != self.values:
            self._texts = [text for text, _ in rows]
            self.show_rows(rows)
        more = f", of which {len(listed)} are listed" if len(listed) < len(findings) else ""
        self._total.setText(f"{count(len(findings), 'segment')} with findings{more}")
