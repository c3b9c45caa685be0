"""Copies what one log has learned into another. Doing it twice changes nothing."""

from dataclasses import dataclass
from typing import Any

from ape_engine.profile.database import Database
from ape_engine.profile.log import bans, known_pairs, pair_id
from ape_engine.profile.schema import ENTRY_COLUMNS, INSERT_ENTRY


@dataclass(slots=True)
class Merged:
    segments: int = 0
    known: int = 0  # segments that were there already, as they are or in a later revision
    terms: int = 0


def merge_logs(source: Database, target: Database) -> Merged:
    """Raw MT of unfinished jobs stays behind. Where both logs have a segment, the later revision stands."""
    merged = Merged()
    with source.transaction(write=False), target.transaction():
        pairs = {number: pair_id(target, pair) for number, pair in known_pairs(source).items()}
        known = known_pairs(target)
        kindred = {
            own: [n for n, pair in known.items() if pair.matches(known[own])] for own in pairs.values()
        }
        for number, pair, *row in source.execute(
            f"SELECT id, pair, {ENTRY_COLUMNS} FROM entries ORDER BY id"
        ):
            if not _make_room(target, kindred[pairs[pair]], row):
                merged.known += 1
                continue
            copy = target.execute(INSERT_ENTRY, (pairs[pair], *row)).lastrowid
            verdicts = source.execute(
                "SELECT edit_key, ?, ?, accepted FROM verdicts WHERE entry = ?", (copy, pairs[pair], number)
            )
            target.execute_many("INSERT INTO verdicts VALUES (?, ?, ?, ?)", verdicts)
            merged.segments += 1
        terms = source.execute("SELECT pair, source, target, forbidden, note, origin FROM terms ORDER BY id")
        rows = ((pairs[pair], *term) for pair, *term in terms)
        insert = "INSERT OR IGNORE INTO terms VALUES (?, ?, ?, ?, ?, ?, NULL)"
        merged.terms = target.execute_many(insert, rows).rowcount
        target.execute_many("INSERT OR IGNORE INTO bans VALUES (?, ?)", bans(source))
    return merged


def _make_room(target: Database, pairs: list[int], row: list[Any]) -> bool:
    """Removes an earlier revision of the entry. False if the target has no need of it."""
    source_key, place, _, _, _, mt, pe, *_, time = row
    if place is None:
        query = "SELECT pair FROM entries WHERE source_key = ? AND time = ? AND mt IS ? AND pe = ?"
        return not any(
            pair in pairs for (pair,) in target.execute(query, (source_key, time, mt, pe)).fetchall()
        )
    rows = target.execute("SELECT id, pair, mt, pe, time FROM entries WHERE place = ?", (place,)).fetchall()
    rivals = [rival for rival in rows if rival[1] in pairs]
    if any(rival[2:4] == (mt, pe) or rival[4] >= time for rival in rivals):
        return False
    target.execute_many("DELETE FROM entries WHERE id = ?", [rival[:1] for rival in rivals])
    return True
