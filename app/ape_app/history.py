"""Undo and redo, across segments."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QUndoCommand

from ape_app.job import Job
from ape_engine.text.work import Stage, Work

_TYPING = 1


class Step(QUndoCommand):
    def __init__(self, label: str, job: Job, works: Mapping[int, Work], show: Callable[[int], None]) -> None:
        """`show` brings a segment into the editor when its change is undone or redone."""
        super().__init__(label)
        self._job, self._show, self._is_new = job, show, True
        self._before, self._after = {index: job.work(index) for index in works}, dict(works)

    def redo(self) -> None:
        if not self._is_new:
            self._show(next(iter(self._after)))
        self._is_new = False
        self._job.change(self._after)

    def undo(self) -> None:
        self._show(next(iter(self._before)))
        self._job.change(
            self._before, withdraw=any(work.stage is Stage.CONFIRMED for work in self._after.values())
        )


class Typing(Step):
    """Keys merge into one step, up to the end of a word."""

    def __init__(
        self, job: Job, index: int, work: Work, show: Callable[[int], None], ends_word: bool
    ) -> None:
        super().__init__("typing", job, {index: work}, show)
        self._ends_word = ends_word

    def id(self) -> int:
        return _TYPING

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Typing) or self._ends_word or other._after.keys() != self._after.keys():
            return False
        self._after, self._ends_word = other._after, other._ends_word
        return True
