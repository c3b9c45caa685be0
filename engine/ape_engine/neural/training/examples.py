"""A corpus as piece ids in a file, from which any triplets can be fetched without holding the rest."""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.neural.architecture import MAX_PIECES
from ape_engine.neural.batches import Example, Ids
from ape_engine.neural.vocabulary import Vocabulary
from ape_engine.text.segment import Triplet


@dataclass(frozen=True, slots=True)
class Census:
    triplets: int
    left_out: int  # too long, or with no pe
    pe_pieces: int  # the length of all pe together
    without_mt: int


def encoded(triplet: Triplet, vocabulary: Vocabulary) -> Example | None:
    return fitting(*map(vocabulary.encode, triplet))


def fitting(source: Ids, mt: Ids, pe: Ids) -> Example | None:
    return (source, mt, pe) if pe and max(len(source), len(mt), len(pe)) <= MAX_PIECES else None


def write_examples(path: Path, examples: Iterable[Example | None]) -> tuple[Census, set[int]]:
    """Also gives the pieces that occur in a pe. None stands for a triplet that is left out."""
    kept = left_out = pe_pieces = without_mt = 0
    written: set[int] = set()
    path.unlink(missing_ok=True)
    with _explained(path), closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE example (number INTEGER PRIMARY KEY, source, mt, pe)")
        for example in examples:
            if example:
                blobs = (array("I", pieces).tobytes() for pieces in example)
                database.execute("INSERT INTO example VALUES (?, ?, ?, ?)", (kept, *blobs))
                written.update(example[2])
                without_mt += not example[1]
                kept, pe_pieces = kept + 1, pe_pieces + len(example[2]) + 1
            else:
                left_out += 1
    return Census(kept, left_out, pe_pieces, without_mt), written


def read_examples(path: Path, numbers: Sequence[int]) -> list[Example]:
    query = "SELECT source, mt, pe FROM example WHERE number = ?"
    with _explained(path), closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN")
        rows = (database.execute(query, (number,)).fetchone() for number in numbers)
        return [(array("I", source), array("I", mt), array("I", pe)) for source, mt, pe in rows]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise ApeError(
            f"{path}: {error}. Check that the disk has room, or delete {path.parent} to start anew."
        ) from error
