"""The edit memory's tables: values under integer keys, on disk, behind a cache.

Everything here derives from the log, so an index of another `VERSION` is rebuilt, never migrated.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any
from zlib import crc32

import msgpack

from ape_engine.errors import ApeError
from ape_engine.profile.database import DamagedIndex, Database

VERSION = 2
_CACHED = 200_000  # rows of a table
_FIRST_COUNT = 2_000  # keys asked of a table, before its size is looked at
_TABLES = ("windows", "grams", "terms", "segments", "twins", "entries", "state")
_unpack = partial(msgpack.unpackb, use_list=False)


class State(IntEnum):
    """The rows of the `state` table."""

    TOTALS = 0
    POSITION = 1  # how much of the log is indexed
    CALIBRATION = 2


class Table(dict[int, Any]):
    """Reads as a dict of tuples in which a missing row is None. `load` fetches many rows in one query."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name = database, name
        self._changed: set[int] = set()
        self.derived: dict[int, Any] = {}  # what a reader worked out from a row; it goes when the row changes
        self._is_whole, self._next_count = False, _FIRST_COUNT

    def __missing__(self, key: int) -> Any:
        self.load((key,))
        return self.get(key)

    def load(self, keys: Iterable[int]) -> None:
        if len(self) > self._next_count and not self._is_whole:
            self._read_whole_if_small()
        if not self._is_whole and (missing := dict.fromkeys(filterfalse(self.__contains__, keys))):
            query = f"SELECT * FROM {self._name} WHERE key IN ({{}})"
            rows = list(self._unpacked(self._database.select_in(query, missing)))
            self.update(missing)
            self.update(rows)

    def _read_whole_if_small(self) -> None:
        """Most keys have no row. Once more were asked for than there are rows, it pays to read them all."""
        most, self._next_count = min(len(self), _CACHED // 2), 2 * len(self)
        if not self._database.execute(f"SELECT 1 FROM {self._name} LIMIT 1 OFFSET ?", (most,)).fetchone():
            rows = dict(self.rows()) | {key: self[key] for key in self._changed}
            super().clear()
            self.update(rows)
            self._is_whole = True

    def put(self, key: int, value: Any) -> None:
        """Stores a row, or with None deletes it, when the transaction ends."""
        self[key] = value
        self._changed.add(key)
        self.derived.pop(key, None)

    def rows(self) -> Iterator[tuple[int, Any]]:
        return self._unpacked(self._database.execute(f"SELECT * FROM {self._name}"))

    def _unpacked(self, rows: Iterable[tuple[int, Any, int]]) -> Iterator[tuple[int, Any]]:
        """SQLite does not notice a changed byte inside a value, which could end up in a translation."""
        for key, value, checksum in rows:
            if type(value) is not bytes or crc32(value, key) != checksum:
                raise self._database.damaged("a wrong checksum")
            yield key, _unpack(value)

    def flush(self) -> None:
        keys, pack = sorted(self._changed), msgpack.Packer().pack
        write = self._database.execute_many
        stored = ((key, pack(self[key])) for key in keys if self[key] is not None)
        write(
            f"REPLACE INTO {self._name} VALUES (?, ?, ?)",
            ((key, value, crc32(value, key)) for key, value in stored),
        )
        write(f"DELETE FROM {self._name} WHERE key = ?", ((key,) for key in keys if self[key] is None))
        self._changed.clear()

    def clear(self) -> None:
        super().clear()
        self.derived.clear()
        self._changed.clear()
        self._is_whole, self._next_count = False, _FIRST_COUNT


class Index:
    """`correct.memory` says what the rows hold."""

    def __init__(self, path: Path | None) -> None:
        self.database = Database(path, durable=False)
        self._tables = [Table(self.database, name) for name in _TABLES]
        self.windows, self.grams, self.terms, self.segments, self.twins, self.entries, self.state = (
            self._tables
        )
        self._seen_version = None
        try:
            with self.database.explained():
                if self.database.value("PRAGMA user_version") != VERSION:
                    self.reset()
                self.state.load(State)  # so that a damaged file shows now, while it can be replaced
        except ApeError:
            self.database.close()
            raise

    def reset(self) -> None:
        """Copies an empty index over this one: damaged tables cannot be dropped, and others have it open."""
        with Database(None, durable=False) as empty, self.database.explained():
            for name in _TABLES:
                empty.execute(f"CREATE TABLE {name} (key INTEGER PRIMARY KEY, value BLOB, checksum INTEGER)")
            empty.execute(f"PRAGMA user_version = {VERSION}")
            empty.connection.backup(self.database.connection)
        self._drop_cache()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._emptied_if_damaged(), self.database.transaction(write=False):
            self._refresh()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with self._emptied_if_damaged(), self.database.transaction():
                self._refresh()
                yield
                for table in self._tables:
                    table.flush()
        except BaseException:
            self._drop_cache()
            raise

    @contextmanager
    def _emptied_if_damaged(self) -> Iterator[None]:
        try:
            yield
        except DamagedIndex:
            self.reset()
            raise

    def _refresh(self) -> None:
        """Drops what another process has made stale, and what has outgrown its room."""
        version = self.database.value("PRAGMA data_version")
        for table in self._tables:
            if version != self._seen_version or len(table) > _CACHED:
                table.clear()
        self._seen_version = version

    def _drop_cache(self) -> None:
        for table in self._tables:
            table.clear()
