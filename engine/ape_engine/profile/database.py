"""SQLite as the log and the index both use it."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from ape_engine.errors import ApeError

_PATIENCE = 600  # seconds to wait for another writer, such as a long import
_PARAMETERS = 500  # to a query


class Database:
    """One connection. Callers take turns: it may pass between threads, but not serve two at once."""

    def __init__(self, path: Path | None, durable: bool) -> None:
        """A `durable` commit is on the disk when it returns. With no path, the data lives in memory."""
        self.path, self._durable = path, durable
        with self.explained():
            self.connection = sqlite3.connect(
                path or ":memory:", timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
            self.execute, self.execute_many = self.connection.execute, self.connection.executemany
            try:
                self.execute("PRAGMA journal_mode = WAL")
                self.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self.execute(f"PRAGMA fullfsync = {int(durable)}")  # macOS's plain fsync stops short
                self.execute("PRAGMA secure_delete = ON")
                self.execute("PRAGMA cache_size = -32000")
            except sqlite3.Error:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def select_in(self, query: str, keys: Iterable[object]) -> Iterator[Any]:
        """The rows of a query whose `IN ({})` stands for any number of keys."""
        remaining = list(keys)
        for first in range(0, len(remaining), _PARAMETERS):
            chunk = remaining[first : first + _PARAMETERS]
            yield from self.execute(query.format(",".join("?" * len(chunk))), chunk).fetchall()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing, and one view of the data throughout."""
        with self.explained():
            self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self.connection:
                yield

    def scrub(self) -> None:
        """Leaves no deleted text in free pages or in the write-ahead log."""
        with self.explained():
            self.execute("VACUUM")
            if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise ApeError(f"{self.path} is in use, so deleted text may remain in it. Forget it again.")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except UnicodeEncodeError as error:
            raise ApeError(f"{error.object[:60]!r} is not valid Unicode. Check its encoding.") from error
        except sqlite3.OperationalError as error:
            if str(error).startswith("Could not decode"):  # and goes on to quote the segment
                raise self.damaged("a text is not UTF-8") from None
            advice = "Check that the disk has room and that the folder is writable."
            raise ApeError(f"{self.path}: {error}. {advice}") from error
        except sqlite3.DatabaseError as error:
            raise self.damaged(error) from error

    def damaged(self, cause: object) -> "Damaged":
        if self._durable:
            return Damaged(f"{self.path} is damaged ({cause}). Restore it from a backup.")
        return DamagedIndex(f"{self.path} was damaged ({cause}). Try again, and it is built anew.")


class Damaged(ApeError):
    """A database file that SQLite cannot read."""


class DamagedIndex(Damaged):
    """One that holds nothing which the log does not."""
