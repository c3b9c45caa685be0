"""Keeps an edit memory in step with the log, whoever wrote to it and wherever they stopped."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from ape_engine.correct.memory.edit_memory import EditMemory
from ape_engine.profile.database import Damaged, DamagedIndex
from ape_engine.profile.home import Profile
from ape_engine.profile.index import Index, State
from ape_engine.profile.log import PairLog, Position

Progress = Callable[[int, int], None]  # segments done, and in all
Result = TypeVar("Result")

_STEP = 1000  # entries to a transaction
CALIBRATING = 3000  # the latest triplets of a large import; older ones would have all but decayed


class Follower:
    def __init__(self, log: PairLog, profile: Profile | None) -> None:
        """With no profile, the index lives in memory."""
        self._log = log
        self._lock = None
        if profile is None:
            self.memory = EditMemory(Index(None))
            return
        path = profile.index_path(log.variant)
        self._lock = FileLock(path.with_suffix(".lock"))
        with profile.setting_up():
            self.memory = EditMemory(_open_index(path))

    def catch_up(self, patience: float, progress: Progress | None = None) -> None:
        """Waits `patience` seconds, or forever if that is negative, for another process that is at it.

        Giving up loses nothing: that process goes on to the end of the log.
        """
        self.mending(lambda: None if self._positions_agree() else self._follow(patience, progress))

    def mending(self, work: Callable[[], Result]) -> Result:
        """Does work on the index. If that proves damaged, it is built again first."""
        try:
            return work()
        except DamagedIndex:
            self._follow(-1, None)
            return work()

    def _follow(self, patience: float, progress: Progress | None) -> None:
        with suppress(Timeout), self._lock.acquire(patience, 0.002) if self._lock else nullcontext():
            first = self._indexed().entry
            while not self._positions_agree():
                reached, end = self._advance()
                if progress:
                    progress(reached.entry - first, end.entry - first)

    def _indexed(self) -> Position:
        index = self.memory.index
        with index.reading():
            return Position(*(index.state[State.POSITION] or ()))

    def _positions_agree(self) -> bool:
        with self._log.database.explained():
            return self._indexed() == self._log.position()

    def _advance(self) -> tuple[Position, Position]:
        log, memory, start = self._log, self.memory, self._indexed()
        with log.reading():
            end = log.position()
            removals, entries = log.removals_after(start), log.entries_after(start.entry, _STEP)
            calibrate_after = log.nth_latest_triplet(start.entry, CALIBRATING)
        if start.entry > end.entry or start.removal > end.removal:  # the log was restored from a backup
            memory.index.reset()
            return Position(), end
        reached = Position(entries[-1][0], end.removal) if len(entries) == _STEP else end
        with memory.learning():
            if Position(*(memory.index.state[State.POSITION] or ())) != start:  # it was emptied meanwhile
                return start, end
            for entry in removals:
                memory.unlearn(entry)
            for logged in entries:
                memory.learn(logged, calibrate=logged.entry > calibrate_after)
            memory.index.state.put(State.POSITION, reached)
        return reached, end


def _open_index(path: Path) -> Index:
    try:
        return Index(path)
    except Damaged:
        for part in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
            part.unlink(missing_ok=True)
        return Index(path)
