"""The open job as the window sees it. Every change goes through here to the journal and the workers."""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ape_app.journal import Effort, Journal, key_of
from ape_app.process import Failed, Process
from ape_app.workers.wire import Assignment, Fault
from ape_engine.errors import ApeError
from ape_engine.text.codes import without_codes
from ape_engine.text.edits import Suggestion
from ape_engine.text.ter import ter_edits
from ape_engine.text.work import Line, Stage, Work

_PAUSE = 60.0  # seconds; a longer gap between two keys is a break, and does not count as editing time


class Job(QObject):
    grew = Signal()  # more lines have been read
    changed = Signal(object)  # the indexes of lines whose work changed
    checked = Signal(object)  # those whose QA findings changed
    gained = Signal(int)  # how many suggestions the last confirmation has changed so far
    suggested = Signal()  # the suggestions are up to date
    retraining_due = Signal()
    failed = Signal(object)

    def __init__(self, assignment: Assignment, journal: Journal, clerk: Process, parent: QObject) -> None:
        super().__init__(parent)
        clerk.handlers |= {"lines": self._take_lines, "findings": self._take_findings}
        clerk.failed.connect(self.failed)
        self.assignment, self.journal, self.clerk = assignment, journal, clerk
        self.size, self.path = 0, assignment.paths[0]
        self.lines: list[Line] = []
        self.findings: dict[int, list[Fault]] = {}
        self.efforts: dict[int, Effort] = {}
        self.unsaved: set[int] = set()
        self.finished = self.locked = self.restored = 0  # segments
        self.position: int = journal.note("position") or 0
        self._works: dict[int, Work] = {}
        self._latest: dict[int, Suggestion] = {}
        self._kept, self._kept_efforts = journal.works(), journal.efforts()
        self._suggester: Process | None = None
        self._round, self._learning_round, self._gainers = 0, -1, set[int]()
        self.is_suggesting, self._last_touch = True, time.monotonic()
        self._has_complained = self._has_lost_journal = False

    @property
    def is_loaded(self) -> bool:
        return len(self.lines) == self.size

    def begin(self, size: int, path: Path) -> None:
        """The clerk has opened the job."""
        self.size, self.path = size, path
        self._guarded(self._note_assignment)

    def _note_assignment(self) -> None:
        self.journal.set_note("profile", str(self.assignment.profile))
        self.journal.set_note("languages", self.assignment[2:])
        self.journal.set_note("position", self.position)

    def follow_file(self) -> bool:
        """A bilingual file that was saved under another name is the job from now on. Tells whether it was."""
        if self.assignment.paths[1:] or self.path == self.assignment.paths[0]:
            return False
        self._guarded(self._move_journal)
        return self.path == self.assignment.paths[0]

    def _move_journal(self) -> None:
        journal = Journal([self.path])
        self.journal.move_to(journal)
        self.journal, self.assignment = journal, self.assignment._replace(paths=(self.path,))

    def close(self) -> None:
        if self._suggester:
            self._suggester.stop()
        self.clerk.stop(finish=True)
        self.journal.close()
        self.clerk.deleteLater()
        self.deleteLater()

    def work(self, index: int) -> Work:
        return self._works.get(index) or Work(self.lines[index].text, self.lines[index].stage)

    def ape(self, index: int) -> str:
        """The suggestion that the translator was shown."""
        shown = self.work(index).suggestion
        return shown.text if shown else self.lines[index].mt

    def latest(self, index: int) -> Suggestion:
        return self._latest.get(index) or self.work(index).suggestion or Suggestion(self.lines[index].mt)

    def worked_on(self) -> Mapping[int, Work]:
        """Those that are no longer as they were opened."""
        return self._works

    def _take_lines(self, rows: list[tuple[Any, ...]]) -> None:
        start = len(self.lines)
        self.lines += map(Line._make, rows)
        stages = [line.stage for line in self.lines[start:]]
        self.finished += stages.count(Stage.CONFIRMED)
        self.locked += stages.count(Stage.LOCKED)
        restored = {}
        for index in range(start, len(self.lines)) if self._kept or self._kept_efforts else ():
            key = key_of(self.lines[index])
            if key in self._kept_efforts:
                self.efforts[index] = self._kept_efforts.pop(key)
            if key in self._kept and self.lines[index].stage is not Stage.LOCKED:
                restored[index] = self._kept.pop(key)
        self.restored += len(restored)
        self.grew.emit()
        if restored:
            self.change(restored)
        self._apply_suggestions(
            0, {n: self._latest[n] for n in range(start, len(self.lines)) if n in self._latest}
        )
        if not self._suggester:
            self._suggester = Process("suggester", self, suggestions=self._take_suggestions)
            self._suggester.failed.connect(self._suggester_failed)
            self._suggester.died.connect(lambda: self._suggester_failed(ApeError("Their process has ended.")))
            self._suggester.ask("open", self.assignment)
            self.refresh()

    def _take_findings(self, findings: dict[int, list[Fault]]) -> None:
        for index, faults in findings.items():
            self.findings[index] = faults
            if not faults:
                del self.findings[index]
        self.checked.emit(list(findings))

    def change(self, works: Mapping[int, Work], withdraw: bool = False) -> None:
        """The translator's own changes. With `withdraw`, what is no longer confirmed leaves the log."""
        before = {index: self.work(index) for index in works}
        works = {index: self._up_to_date(index, work) for index, work in works.items()}
        self.unsaved.update(works)
        self._guarded(self.journal.keep_works, [(self.lines[index], work) for index, work in works.items()])
        self._set(works)
        for index, work in works.items():
            if work.stage is Stage.CONFIRMED and before[index][:2] != work[:2]:
                self._learn(index, work)
            elif withdraw and before[index].stage is Stage.CONFIRMED and work.stage is not Stage.CONFIRMED:
                self.clerk.ask("withdraw", index, done=lambda _: self.refresh())

    def _up_to_date(self, index: int, work: Work) -> Work:
        latest = self._latest.get(index)
        return (
            work._replace(text=latest.text, suggestion=latest)
            if latest and work.stage is Stage.OPEN
            else work
        )

    def _set(self, works: Mapping[int, Work]) -> None:
        for index, work in works.items():
            self.finished += (work.stage is Stage.CONFIRMED) - (self.work(index).stage is Stage.CONFIRMED)
            self._works[index] = work
        self.clerk.ask("update", works)
        self.changed.emit(list(works))

    def _learn(self, index: int, work: Work) -> None:
        def learned(is_retraining_due: bool) -> None:
            self._learning_round = self._round + 1
            self._gainers.clear()
            self.refresh(index, everything=False)
            if is_retraining_due:
                self.retraining_due.emit()

        def refused(error: ApeError) -> None:
            if self.work(index).stage is Stage.CONFIRMED:
                self.change({index: self.work(index)._replace(stage=Stage.EDITED)})
            self.failed.emit(error)

        self.clerk.ask("confirm", index, done=learned, failed=refused)
        line, final = self.lines[index], without_codes(work.text)
        from_mt, words = ter_edits(without_codes(line.mt), final)
        from_ape = ter_edits(without_codes(self.ape(index)), final)[0]
        seconds = self.efforts.get(index, Effort()).seconds
        self._keep_effort(
            index, Effort(seconds, time.time(), words, *((from_mt, from_ape) if line.mt else ()))
        )

    def touch(self) -> None:
        """The translator has done something, so the time since the last time went into this segment."""
        gap, self._last_touch = time.monotonic() - self._last_touch, time.monotonic()
        if gap < _PAUSE and self.position < len(self.lines):
            effort = self.efforts.get(self.position, Effort())
            self._keep_effort(self.position, effort._replace(seconds=effort.seconds + gap))

    def _keep_effort(self, index: int, effort: Effort) -> None:
        self.efforts[index] = effort
        self._guarded(self.journal.keep_effort, self.lines[index], effort)

    def move_to(self, index: int) -> None:
        self.position = index
        self._guarded(self.journal.set_note, "position", index)

    def refresh(self, index: int | None = None, everything: bool = True) -> None:
        """Suggests again, because the profile has changed."""
        if self._suggester:
            self._round, self.is_suggesting = self._round + 1, True
            start = min(self.position, self.size - 1) if index is None else index
            self._suggester.ask("refresh", self._round, start, everything)

    def approach(self, indexes: Iterable[int]) -> None:
        if self._suggester:
            self._suggester.ask("approach", list(indexes))

    def _take_suggestions(self, number: int, news: dict[int, Suggestion], is_last: bool) -> None:
        self._latest.update(news)
        self._apply_suggestions(number, news)
        if is_last and number == self._round:
            self.is_suggesting = False
            self.suggested.emit()

    def _apply_suggestions(self, number: int, news: Mapping[int, Suggestion]) -> None:
        works, gainers = {}, len(self._gainers)
        for index, suggested in news.items():
            if index < len(self.lines) and (work := self.work(index)).stage is Stage.OPEN:
                works[index] = work._replace(text=suggested.text, suggestion=suggested)
                if number == self._learning_round and _brings_more(suggested, work):
                    self._gainers.add(index)
        if works:
            self._set(works)
        if len(self._gainers) > gainers:
            self.gained.emit(len(self._gainers))

    def _suggester_failed(self, error: ApeError) -> None:
        self.is_suggesting = False
        self.suggested.emit()
        if not self._has_complained:
            self._has_complained = True
            cause = str(error).partition("\n")[0]
            self.failed.emit(
                ApeError(
                    f"No suggestions can be made. {cause}\n\nYou can go on editing. "
                    "A broken model can be removed under Profile ▸ Manage."
                )
            )

    def save(self, path: Path, overwrite: bool, done: Callable[[list[int]], object], failed: Failed) -> None:
        """`done` is given the segments that could not be written."""
        sent = {index: self.work(index) for index in self.unsaved}
        self.clerk.ask("save", path, overwrite, done=partial(self._saved, path, sent, done), failed=failed)

    def _saved(
        self, path: Path, sent: dict[int, Work], done: Callable[[list[int]], object], broken: list[int]
    ) -> None:
        self.path = path
        self.unsaved = {index for index in self.unsaved if sent.get(index) != self.work(index)}.union(broken)
        self._guarded(
            self.journal.keep_only, [(self.lines[index], self.work(index)) for index in self.unsaved]
        )
        done(broken)

    def discard(self) -> None:
        self.unsaved.clear()
        self._guarded(self.journal.keep_only, ())

    def _guarded(self, keep: Callable[..., None], *arguments: object) -> None:
        """Editing goes on where the journal fails, and the translator is told once."""
        try:
            keep(*arguments)
        except ApeError as error:
            if not self._has_lost_journal:
                self._has_lost_journal = True
                self.failed.emit(error)


def _brings_more(suggested: Suggestion, work: Work) -> bool:
    made = {(edit.start, edit.replacement) for edit in work.edits}
    return suggested.text != work.text and any(
        (edit.start, edit.replacement) not in made for edit in suggested.edits
    )
