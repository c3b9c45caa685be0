"""Each keystroke of a job that is not saved yet, and the time spent on it. It outlives a crash."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from ape_engine.errors import ApeError
from ape_engine.profile.home import home
from ape_engine.text.edits import Edit, Suggestion
from ape_engine.text.work import Line, Stage, Work

VERSION = 1
_TABLES = f"""
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS work (key, language, value, PRIMARY KEY (key, language));
CREATE TABLE IF NOT EXISTS effort (key, language, value, PRIMARY KEY (key, language));
CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, value);
PRAGMA user_version = {VERSION};
"""

Key = tuple[int, str]


class Effort(NamedTuple):
    """For one segment. The counts are TER's, and are taken when it is confirmed."""

    seconds: float = 0.0
    confirmed_at: float = 0.0
    words: int = 0
    from_mt: int = 0  # edits that the raw MT would have needed
    from_ape: int = 0


def key_of(line: Line) -> Key:
    return line.key, line.target_lang


class Journal:
    def __init__(self, paths: Sequence[Path]) -> None:
        name = hashlib.sha256(ascii([str(path) for path in paths]).encode()).hexdigest()[:24]
        self._path = home() / "work" / f"{name}.sqlite"
        with self._explained():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = FileLock(self._path.with_suffix(".lock"))
            try:
                self._lock.acquire(blocking=False)
            except Timeout as error:
                raise ApeError(f"{paths[0].name} is open in another window.") from error
            self._database = sqlite3.connect(self._path)
            if self._database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise ApeError(f"{paths[0].name} has unsaved work from a newer APE Desk. Upgrade to open it.")
            self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()
        self._lock.release()

    def clear(self) -> None:
        with self._explained():
            self._database.executescript("DELETE FROM work; DELETE FROM effort; DELETE FROM notes;")

    def move_to(self, other: "Journal") -> None:
        with self._explained():
            self._database.backup(other._database)
        self.keep_only(())
        self.close()

    def note(self, name: str) -> Any:
        with self._explained():
            row = self._database.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_note(self, name: str, value: object) -> None:
        with self._explained(), self._database:
            self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def works(self) -> dict[Key, Work]:
        return {key: _work(*row) for key, row in self._rows("work")}

    def efforts(self) -> dict[Key, Effort]:
        return {key: Effort(*row) for key, row in self._rows("effort")}

    def keep_works(self, works: Iterable[tuple[Line, Work]]) -> None:
        self._keep("work", ((line, _row(work)) for line, work in works))

    def keep_effort(self, line: Line, effort: Effort) -> None:
        self._keep("effort", [(line, effort)])

    def keep_only(self, works: Iterable[tuple[Line, Work]]) -> None:
        """The rest is saved or given up, and leaves no trace."""
        self._keep("work", ((line, _row(work)) for line, work in works), alone=True)
        with self._explained():
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _rows(self, table: str) -> list[tuple[Key, Any]]:
        with self._explained():
            rows = self._database.execute(f"SELECT key, language, value FROM {table}")
            return [((key, language), json.loads(value)) for key, language, value in rows]

    def _keep(self, table: str, rows: Iterable[tuple[Line, object]], alone: bool = False) -> None:
        with self._explained(), self._database:
            if alone:
                self._database.execute(f"DELETE FROM {table}")
            values = ((*key_of(line), json.dumps(value)) for line, value in rows)
            self._database.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", values)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise ApeError(
                f"{self._path}: unsaved work cannot be kept here ({error}). "
                "Check that the disk has room. If the file is damaged, delete it."
            ) from error


def _row(work: Work) -> object:
    shown = work.suggestion and (work.suggestion.text, list(map(astuple, work.edits)))
    return work.text, work.stage, shown, sorted(work.refused), work.comment


def _work(text: str, stage: str, shown: Any, refused: list[int], comment: str) -> Work:
    edits = tuple(Edit(*row[:-1], evidence=tuple(row[-1])) for row in shown[1]) if shown else ()  # type: ignore[misc]
    return Work(text, Stage(stage), shown and Suggestion(shown[0], edits), frozenset(refused), comment)
