"""What the window shows while no job is open."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from ape_app.panels.lookups import ListPanel
from ape_app.widgets import button, column, label, row

_ABOUT = (
    "APE Desk corrects machine translation as you would. Confirm a segment, and the same correction is made "
    "in the segments below. Everything stays on this machine."
)


class Welcome(QWidget):
    def __init__(
        self, choose: Callable[[], None], sample: Callable[[], None], reopen: Callable[[list[Path]], None]
    ) -> None:
        super().__init__()
        icon, title, card = label(), label("APE Desk"), QWidget()
        icon.setPixmap(QApplication.windowIcon().pixmap(64))
        font = title.font()
        font.setPointSizeF(2 * font.pointSizeF())
        title.setFont(font)
        self.sample, self.choose = button("Try the &sample job", sample), button("&Open a job…", choose)
        self.recent = ListPanel[list[Path]]("Recent jobs", "", reopen, None)
        hint = label("Or drop an XLIFF or TMX file here.")
        hint.setForegroundRole(hint.palette().ColorRole.PlaceholderText)
        for each in (self.sample, self.choose):
            each.setAutoDefault(True)
            each.setMinimumSize(170, 36)
        layout = column(
            row(icon, title, None),
            label(_ABOUT, wraps=True),
            row(self.sample, self.choose, None),
            hint,
            self.recent,
        )
        layout.setSpacing(16)
        card.setLayout(layout)
        card.setFixedWidth(560)
        self.setLayout(column(None, row(None, card, None), None))

    def show_recent(self, jobs: Sequence[Sequence[str]]) -> None:
        paths = [[Path(name) for name in job] for job in jobs]
        self.recent.show_rows((f"{job[0].name}\n{job[0].parent}", job) for job in paths)
        self.recent.setVisible(bool(jobs))
        (self.recent if jobs else self.sample).setFocus(Qt.FocusReason.OtherFocusReason)
