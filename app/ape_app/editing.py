"""What the translator does with the current segment, and the way from one segment to the next."""

from collections.abc import Callable, Mapping
from itertools import chain

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ape_app.editor_pane import EditorPane
from ape_app.grid.model import SegmentModel, is_unconfirmed
from ape_app.grid.view import SegmentGrid
from ape_app.history import Step, Typing
from ape_app.job import Job
from ape_engine.text.codes import CODE, Kind, kind_of, number_of
from ape_engine.text.edits import describe
from ape_engine.text.work import Line, Stage, Work

_AHEAD = 10  # segments whose suggestions are brought up to date before they are reached


class Editing(QObject):
    moved = Signal()  # to another segment
    updated = Signal()  # the current segment's work has changed
    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.model, self.pane, self.history = SegmentModel(), EditorPane(), QUndoStack(self)
        self.grid = SegmentGrid(self.model)
        self.is_ready = False  # a job is open, and its current segment is in the editor
        self.pane.target.edited.connect(self._typed)
        self.grid.chosen.connect(lambda index, focus: self.go_to(index, focus=focus))
        self.grid.scrolled.connect(lambda indexes: self.job.approach(indexes) if self.is_ready else None)
        self.model.modelReset.connect(
            lambda: self.go_to(self.job.position, focus=False) if self.is_ready else None
        )

    @property
    def job(self) -> Job:
        assert self.model.job
        return self.model.job

    @property
    def line(self) -> Line:
        return self.job.lines[self.job.position]

    @property
    def work(self) -> Work:
        return self.job.work(self.job.position)

    def set_job(self, job: Job | None) -> None:
        self.is_ready = False
        self.history.clear()
        self.model.set_job(job)
        if job:
            job.grew.connect(self._start)
            job.changed.connect(self._follow)
            job.checked.connect(self._follow)

    def _start(self) -> None:
        job = self.job
        if not self.is_ready and (job.position < len(job.lines) or job.is_loaded):
            self.go_to(min(job.position, job.size - 1))

    def go_to(self, index: int, span: tuple[int, int] | None = None, focus: bool = True) -> None:
        job = self.job
        if index != job.position or not self.is_ready:
            if self.is_ready:
                self.pane.target.finish_composing()
                job.touch()
            job.move_to(index)
            self.is_ready = True
            self.pane.load(job, index)
            self.moved.emit()
            self._follow([index])
            job.approach(range(index, min(index + _AHEAD, job.size)))
        self.grid.show_segment(index)
        if span:
            self.pane.target.select(*span)
        if focus:
            self.pane.target.setFocus()

    def _follow(self, indexes: list[int]) -> None:
        if self.is_ready and self.job.position in indexes:
            self.show_marks()
            self.updated.emit()

    def show_marks(self) -> None:
        if self.is_ready:
            self.pane.follow(self.job, self.job.position, self.model.compared)

    def step(self, by: int) -> None:
        row = self.model.row_of(self.job.position + (by > 0)) - (by < 0)
        if 0 <= row < len(self.model.indexes):
            self.go_to(self.model.indexes[row])

    def go_to_next(self, is_wanted: Callable[[int], bool]) -> bool:
        """Among the rows that are shown, going on from the top after the last."""
        indexes, row = self.model.indexes, self.model.row_of(self.job.position + 1)
        found = next(filter(is_wanted, chain(indexes[row:], indexes[:row])), None)
        if found is not None:
            self.go_to(found)
        return found is not None

    def next_unconfirmed(self) -> None:
        job = self.job
        if job.finished + job.locked == job.size:
            self.said.emit("Every segment is confirmed.")
        elif not self.go_to_next(lambda index: is_unconfirmed(job, index)):
            self.said.emit("Every segment that the filter shows is confirmed.")

    def next_finding(self) -> None:
        if not self.go_to_next(self.job.findings.__contains__):
            self.said.emit("No QA findings.")
        elif span := self.job.findings[self.job.position][0].span:
            self.pane.target.select(*span)

    def change(self, label: str, works: Mapping[int, Work]) -> None:
        self.job.touch()
        self.history.push(Step(label, self.job, works, self.go_to))

    def _may_edit(self) -> bool:
        if is_locked := self.work.stage is Stage.LOCKED:
            self.said.emit("This segment is locked in the file.")
        return not is_locked

    def _typed(self, text: str) -> None:
        work, job = self.work, self.job
        if text != work.text or work.stage is Stage.OPEN:
            job.touch()
            ends_word = text.count(" ") > work.text.count(" ")
            self.history.push(
                Typing(job, job.position, work._replace(text=text, stage=Stage.EDITED), self.go_to, ends_word)
            )

    def confirm(self) -> None:
        self.pane.target.finish_composing()
        line, work = self.line, self.work
        if work.stage not in (Stage.LOCKED, Stage.CONFIRMED):
            if not work.text.strip():
                return self.said.emit("An empty segment cannot be confirmed.")
            if _codes(work.text) not in (
                _codes(line.source),
                _codes(line.mt or line.source),
                _codes(line.text or line.source),
            ):
                return self.said.emit("Not confirmed: a tag is missing. F9 puts in the next one.")
            self.change("confirming", {self.job.position: work._replace(stage=Stage.CONFIRMED)})
        return self.next_unconfirmed()

    def _take(self, label: str, **changes: object) -> None:
        if self._may_edit():
            self.change(label, {self.job.position: self.work._replace(stage=Stage.EDITED, **changes)})  # type: ignore[arg-type]
            self.pane.target.setFocus()

    def take_ape(self) -> None:
        latest = self.job.latest(self.job.position)
        if latest.text:
            self._take("taking the APE", text=latest.text, suggestion=latest, refused=frozenset())

    def take_mt(self) -> None:
        if self.line.mt:
            self._take("taking the MT", text=self.line.mt, refused=frozenset(range(len(self.work.edits))))

    def take_source(self) -> None:
        self._take("copying the source", text=self.line.source)

    def take_match(self, text: str) -> None:
        own = self.pane.target.allowed_codes
        self._take("taking a match", text=CODE.sub(lambda code: code[0] * (code[0] in own), text))

    def insert_tag(self) -> None:
        """A pair goes around the selected words."""
        box, text = self.pane.target, self.work.text
        missing = [code for code in CODE.findall(self.line.source or self.line.text) if code not in text]
        if not missing:
            self.said.emit("No tag is missing.")
        elif self._may_edit():
            selected = text[slice(*box.selection())]
            closing = [code for code in missing if selected and _closes(code, missing[0])]
            box.type_in("".join([missing[0], selected, *closing]))

    def toggle(self, position: int) -> None:
        if position >= len(self.work.edits):
            self.said.emit(f"This segment has no edit {position + 1}.")
        elif work := self.work.toggled(self.line.mt, position):
            self.change(
                "refusing an edit" if position in work.refused else "accepting an edit",
                {self.job.position: work},
            )
        else:
            self.said.emit("You have typed over that edit. Ctrl+1 brings the whole suggestion back.")

    def ban(self, position: int) -> None:
        if position < len(self.work.edits):
            job, edit = self.job, self.work.edits[position]
            if position not in self.work.refused:
                self.toggle(position)
            job.clerk.ask("ban", edit.original, edit.replacement, done=lambda _: job.refresh())
            self.said.emit(
                f"Never again: {describe(edit.original, edit.replacement)}. Profile ▸ Manage undoes this."
            )

    def add_comment(self, text: str) -> bool:
        if self.job.assignment.paths[1:]:
            self.said.emit("Plain text files cannot hold comments.")
        elif self._may_edit():
            self.change(
                "a comment",
                {self.job.position: self.work._replace(comment=f"{self.work.comment}\n{text}".strip())},
            )
            return True
        return False


def _codes(text: str) -> list[str]:
    return sorted(CODE.findall(text))


def _closes(code: str, other: str) -> bool:
    return kind_of(code) is Kind.CLOSE and kind_of(other) is Kind.OPEN and number_of(code) == number_of(other)
