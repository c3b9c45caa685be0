"""A throw-away SQLite file, for what would not fit in memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import temporary_path

_SETTINGS = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -8192"  # KiB


@contextmanager
def scratch_database(folder: Path) -> Iterator[sqlite3.Connection]:
    """`folder` is best the output's: the system's temporary folder is often small, or itself in memory."""
    path = temporary_path(folder)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(_SETTINGS)
            yield database
    except sqlite3.OperationalError as error:
        raise ApeError(
            f"{folder}: cannot hold a temporary file ({error}). "
            "Check that the folder exists and has free space, or write the output elsewhere."
        ) from error
    finally:
        with suppress(OSError):
            path.unlink()
