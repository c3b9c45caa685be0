"""The edit log, which is the only truth, as one language pair sees it."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ape_engine.profile.database import Database
from ape_engine.profile.pairs import Pair, narrowed, variant
from ape_engine.profile.records import (
    Draft,
    Entry,
    Learned,
    Logged,
    Place,
    Translation,
    edit_key,
    edits_json,
    outputs_json,
    source_key,
    stored_draft,
)
from ape_engine.profile.schema import INSERT_ENTRY
from ape_engine.text.edits import Edit
from ape_engine.text.segment import Term

_HISTORY = 4  # past translations of one source that are compared
_RECORD, _RECORD_REACH = 60, 2_000  # verdicts that make a track record, and the entries they are sought in


class Position(NamedTuple):
    """The last entry and the last removal of a log."""

    entry: int = 0
    removal: int = 0


def known_pairs(database: Database) -> dict[int, Pair]:
    rows = database.execute("SELECT id, source, target FROM pairs").fetchall()
    return {number: Pair.of(source, target) for number, source, target in rows}


def pair_id(database: Database, pair: Pair) -> int:
    tags = pair.source.tag, pair.target.tag
    database.execute("INSERT OR IGNORE INTO pairs (source, target) VALUES (?, ?)", tags)
    return int(database.value("SELECT id FROM pairs WHERE source = ? AND target = ?", *tags))


def bans(database: Database) -> list[tuple[str, str]]:
    return database.execute("SELECT original, replacement FROM bans").fetchall()


class PairLog:
    """Every method but `reading` and `writing` is called inside one of those two."""

    def __init__(self, database: Database, request: Pair) -> None:
        self.database = database
        with database.explained():
            known = known_pairs(database).values()
        self._request, self.variant = request, variant(request, known)
        self.pair = request if request in known else narrowed(request, known)
        self._own = 0
        self._visible = "pair IN ()"

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.database.transaction(write=False):
            self._find_visible()
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.database.transaction():
            self._own = pair_id(self.database, self.pair)
            self._find_visible()
            yield

    def is_current(self) -> bool:
        """False once a bare source tag has come to stand for another region."""
        return variant(self._request, known_pairs(self.database).values()).name == self.variant.name

    def _find_visible(self) -> None:
        ids = (
            str(number) for number, pair in known_pairs(self.database).items() if pair.matches(self.variant)
        )
        self._visible = f"+pair IN ({','.join(ids)})"  # the plus keeps SQLite on the more selective indexes

    def record(self, entries: Iterable[Entry]) -> Learned:
        learned = Learned()
        for entry in entries:
            earlier = self._logged_at(entry.place) if entry.place else []
            if not entry.source.strip() or not entry.pe.strip():
                learned.empty += 1
            elif (entry.mt, entry.pe) in [row[1:] for row in earlier]:
                learned.unchanged += 1
            else:
                self.database.execute_many("DELETE FROM entries WHERE id = ?", [row[:1] for row in earlier])
                self._insert(entry)
                learned.revised += bool(earlier)
                learned.new += not earlier
        return learned

    def _logged_at(self, place: Place) -> list[tuple[int, str | None, str]]:
        query = f"SELECT id, mt, pe FROM entries WHERE place = ? AND {self._visible}"
        return self.database.execute(query, (place.key,)).fetchall()

    def _insert(self, entry: Entry) -> None:
        place, verdicts = entry.place, entry.verdicts
        edits = edits_json([verdict.edit for verdict in verdicts], [verdict.accepted for verdict in verdicts])
        where = (place.key, place.document, place.unit) if place else (None, None, None)
        texts = entry.source, entry.mt, entry.pe, entry.suggested, edits
        row = self._own, source_key(entry.source), *where, *texts, entry.origin, time.time()
        number = self.database.execute(INSERT_ENTRY, row).lastrowid
        for verdict in verdicts:
            answer = (
                edit_key(verdict.edit.original, verdict.edit.replacement),
                number,
                self._own,
                verdict.accepted,
            )
            self.database.execute("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", answer)

    def logged(self, places: Iterable[Place]) -> dict[Place, Logged]:
        """The entries of those places that are in the log."""
        by_key = {place.key: place for place in places}
        query = f"SELECT place, id, source, mt, pe FROM entries WHERE place IN ({{}}) AND {self._visible}"
        return {by_key[key]: Logged(*row) for key, *row in self.database.select_in(query, by_key)}

    def withdraw(self, place: Place) -> None:
        self.database.execute(f"DELETE FROM entries WHERE place = ? AND {self._visible}", (place.key,))

    def histories(self, sources: Sequence[str]) -> list[list[Translation]]:
        """The latest translations of each source, newest first."""
        keys = list(map(source_key, sources))
        present = self.database.select_in(
            "SELECT DISTINCT source_key FROM entries WHERE source_key IN ({})", keys
        )
        query = (
            f"SELECT id, source, pe, mt IS NOT NULL FROM entries WHERE source_key = ? AND {self._visible} "
            f"ORDER BY time DESC, id DESC LIMIT {_HISTORY}"
        )
        found = {
            key: [Translation(*row) for row in self.database.execute(query, (key,))] for (key,) in present
        }
        return [found.get(key, []) for key in keys]

    def refusals(self, edit: Edit, most: int) -> list[int]:
        """The entries that refused this edit, of the last few that it was suggested in, newest first."""
        query = (
            f"SELECT entry, accepted FROM verdicts WHERE edit_key = ? AND {self._visible} "
            "ORDER BY entry DESC LIMIT ?"
        )
        rows = self.database.execute(query, (edit_key(edit.original, edit.replacement), most))
        return [entry for entry, accepted in rows if not accepted]

    def latest_verdicts(self, proposer: str, since: float) -> list[bool]:
        """Whether each of a proposer's latest edits was kept, in entries that are younger than `since`."""
        query = (
            f"SELECT edits FROM entries WHERE id > ? AND time > ? AND instr(edits, ?) AND {self._visible} "
            f"ORDER BY id DESC LIMIT {_RECORD}"
        )
        rows = self.database.execute(query, (self.position().entry - _RECORD_REACH, since, f'"{proposer}"'))
        return [edit[4] for (edits,) in rows for edit in json.loads(edits) if edit[3] == proposer][:_RECORD]

    def drafts(self, places: Iterable[Place]) -> dict[Place, Draft]:
        by_key = {place.key: place for place in places}
        query = (
            f"SELECT place, mt, edits, outputs FROM drafts WHERE place IN ({{}}) AND {self._visible} "
            "ORDER BY rowid DESC"
        )
        return {by_key[key]: stored_draft(*row) for key, *row in self.database.select_in(query, by_key)}

    def keep_drafts(self, drafts: Mapping[Place, Draft], origin: str) -> None:
        """The first raw MT seen for a place stands, with the latest edits to it."""
        rows = [
            (edits_json(draft.edits), outputs_json(draft), place.key, draft.mt, place.document, place.source)
            for place, draft in drafts.items()
        ]
        update = f"UPDATE drafts SET edits = ?, outputs = ? WHERE place = ? AND mt = ? AND {self._visible}"
        self.database.execute_many(update, (row[:4] for row in rows if row[1]))  # else we made nothing of it
        self.database.execute_many(
            "INSERT OR IGNORE INTO drafts (edits, outputs, place, mt, document, source, pair, origin) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((*row, self._own, origin) for row in rows),
        )

    def terms(self) -> list[Term]:
        query = f"SELECT source, target, forbidden, note FROM terms WHERE {self._visible} ORDER BY id"
        return [
            Term(source, target, bool(flag), note)
            for source, target, flag, note in self.database.execute(query)
        ]

    def terms_stamp(self) -> object:
        """Changes whenever a term is added or removed."""
        return self.database.execute(
            "SELECT (SELECT max(id) FROM terms), (SELECT count(*) FROM terms)"
        ).fetchone()

    def set_terms(self, terms: Iterable[Term], origin: str) -> None:
        """A file's terms replace those that it gave before."""
        if origin:
            self.database.execute(f"DELETE FROM terms WHERE origin = ? AND {self._visible}", (origin,))
        rows = ((self._own, term.source, term.target, term.forbidden, term.note, origin) for term in terms)
        self.database.execute_many("REPLACE INTO terms VALUES (?, ?, ?, ?, ?, ?, NULL)", rows)

    def remove_term(self, term: Term) -> None:
        query = f"DELETE FROM terms WHERE source = ? AND target = ? AND {self._visible}"
        self.database.execute(query, (term.source, term.target))

    def counts(self) -> tuple[int, ...]:
        """Triplets, TM entries, terms, and our edits that were accepted and refused."""
        columns = {
            "entries": "count(mt), count(*) - count(mt)",
            "terms": "count(*)",
            "verdicts": "total(accepted), total(NOT accepted)",
        }
        queries = (f"SELECT {counts} FROM {table} WHERE {self._visible}" for table, counts in columns.items())
        return tuple(int(count) for query in queries for count in self.database.execute(query).fetchone())

    def position(self) -> Position:
        last = dict(self.database.execute("SELECT name, seq FROM sqlite_sequence"))
        return Position(last.get("entries", 0), last.get("removals", 0))

    def removals_after(self, position: Position) -> list[int]:
        rows = self.database.execute("SELECT entry FROM removals WHERE id > ?", (position.removal,))
        return [entry for (entry,) in rows]

    def entries_after(self, entry: int, most: int = -1) -> list[Logged]:
        """Oldest first."""
        query = f"SELECT id, source, mt, pe FROM entries WHERE id > ? AND {self._visible} ORDER BY id LIMIT ?"
        return list(map(Logged._make, self.database.execute(query, (entry, most))))

    def latest_entries(self, most: int) -> list[Logged]:
        """So many triplets and so many TM entries, oldest first."""
        query = f"SELECT id, source, mt, pe FROM entries WHERE (mt IS NULL) = ? AND {self._visible} "
        rows = (self.database.execute(query + "ORDER BY id DESC LIMIT ?", (kind, most)) for kind in (0, 1))
        return sorted(Logged._make(row) for kind in rows for row in kind)

    def entries(self, numbers: Iterable[int]) -> list[Logged]:
        """Those that are still there, oldest first."""
        rows = self.database.select_in(
            "SELECT id, source, mt, pe FROM entries WHERE id IN ({})", list(numbers)
        )
        return sorted(map(Logged._make, rows))

    def sources_after(self, entry: int) -> list[tuple[int, str]]:
        query = f"SELECT id, source FROM entries WHERE id > ? AND {self._visible} ORDER BY id"
        return self.database.execute(query, (entry,)).fetchall()

    def newest_first(self) -> Iterator[Logged]:
        query = f"SELECT id, source, mt, pe FROM entries WHERE {self._visible} ORDER BY id DESC"
        return map(Logged._make, self.database.execute(query))

    def nth_latest_triplet(self, after: int, n: int) -> int:
        """The id of the nth newest entry with an MT, or 0 if fewer than that come after `after`."""
        query = (
            f"SELECT id FROM entries WHERE id > ? AND mt NOT NULL AND {self._visible} "
            "ORDER BY id DESC LIMIT 1 OFFSET ?"
        )
        return self.database.value(query, after, n) or 0
