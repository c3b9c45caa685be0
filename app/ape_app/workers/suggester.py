"""Keeps the suggestions for open segments up to date, nearest first. Only this worker loads a model."""

import time
from collections import deque
from collections.abc import Iterable
from itertools import chain, islice

from ape_app.workers.clerk import bench_for
from ape_app.workers.wire import Assignment
from ape_app.workers.worker import Worker, give_way
from ape_engine.jobs.bench import Bench
from ape_engine.text.edits import Suggestion
from ape_engine.text.work import Stage

# After a confirmation, so many segments below it are suggested again; the others once they come near.
_REACH, _NEAR = 3_000, 60
_FEWEST, _MOST, _PATIENCE = 4, 200, 0.04  # segments in a step, which should take no more than so many seconds


class Suggester(Worker):
    def __init__(self) -> None:
        super().__init__()
        give_way()
        self._bench: Bench
        self._open: dict[int, Suggestion] = {}  # what each open segment was last given
        self._stale: set[int] = set()
        self._unseen: set[int] = set()  # that have had no suggestion yet
        self._waiting: deque[int] = deque()
        self._size, self._round = _FEWEST, 0

    def open(self, assignment: Assignment) -> None:
        self._bench = bench_for(assignment)
        lines = self._bench.read_on(len(self._bench))
        self._open = {
            index: Suggestion(line.text) for index, line in enumerate(lines) if line.stage is Stage.OPEN
        }
        self._unseen = set(self._open)

    def refresh(self, number: int, index: int, everything: bool) -> None:
        """The profile has changed, while the translator was at `index`. `number` marks what comes of it."""
        self._round, self._size, self._stale = number, _FEWEST, set(self._open)
        if not self._open:
            return
        below = chain(range(index, len(self._bench)), range(index))
        repeats = self._bench.repeats.get(self._bench.lines[index].source, ())
        wanted = chain(islice(below, _NEAR), repeats, below if everything else islice(below, _REACH))
        self._waiting = deque(dict.fromkeys(chain(wanted, sorted(self._unseen))))

    def approach(self, indexes: Iterable[int]) -> None:
        """These are in view, or about to be."""
        self._waiting.extendleft(reversed([index for index in indexes if index in self._stale]))

    def step(self) -> bool:
        indexes: list[int] = []
        while self._waiting and len(indexes) < self._size:
            if (index := self._waiting.popleft()) in self._stale:
                self._stale.remove(index)
                indexes.append(index)
        start = time.monotonic()
        found = self._bench.suggest(indexes) if indexes else {}
        is_quick = time.monotonic() - start < _PATIENCE
        self._size = min(2 * self._size, _MOST) if is_quick else max(self._size // 2, _FEWEST)
        self._unseen.difference_update(indexes)
        news = {index: suggested for index, suggested in found.items() if suggested != self._open[index]}
        self._open.update(news)
        if news or not self._waiting:
            self.tell("suggestions", self._round, news, not self._waiting)
        return bool(self._waiting)
