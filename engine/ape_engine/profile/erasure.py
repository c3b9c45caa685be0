"""Takes text out of the log. Each function runs inside a transaction, and `jobs.upkeep` scrubs after it."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import PureWindowsPath

from ape_engine.errors import ApeError
from ape_engine.profile.database import Database
from ape_engine.profile.log import known_pairs
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Place, source_key
from ape_engine.text.tags import plain

_QUOTATION = 4  # characters; a shorter replacement is no trace of any one segment


@dataclass(frozen=True, slots=True)
class Erased:
    segments: int
    drafts: int
    terms: int
    adapters: int = 0


def erase_segment(log: Database, text: str) -> Erased:
    """Every segment whose source, MT or translation reads `text`, tags and spacing aside."""
    wanted = plain(text)
    return _erase_where(log, lambda candidate: plain(candidate) == wanted)


def erase_text(log: Database, text: str) -> Erased:
    """Everything that holds `text`, in any letter case."""
    wanted = plain(text).casefold() or text

    def holds(candidate: str) -> bool:
        return text in candidate or wanted in plain(candidate).casefold()

    return _erase_where(log, holds)


def _erase_where(log: Database, matches: Callable[[str], bool]) -> Erased:
    log.connection.create_function(
        "matches", -1, lambda *texts: any(text and matches(text) for text in texts)
    )
    log.execute("DELETE FROM bans WHERE matches(original, replacement)")
    log.execute("UPDATE entries SET suggested = NULL, edits = NULL WHERE matches(suggested, edits)")
    log.execute("UPDATE drafts SET edits = NULL WHERE matches(edits)")
    return _erase(log, "matches(source, mt, pe)", "matches(source, mt)", "matches(source, target, note)")


def erase_file(log: Database, origin: str, places: Mapping[Pair | None, Collection[Place]]) -> Erased:
    """What came from the file at `origin`, or from any other state of the same job.

    `places` are its segments by language pair, or under None where it names no languages. The same job in
    another language has the same places, and stays. So does another document that once had the same path.
    """
    known = known_pairs(log)
    named = {pair: {place.key for place in own} for pair, own in places.items()}
    documents = {place.document for own in places.values() for place in own}
    anything = not documents or "" in documents
    log.connection.create_function(
        "from_file", 2, lambda path, name: path == origin and (anything or name in documents)
    )
    for table in ("entries", "drafts"):
        query = f"SELECT pair, place FROM {table} WHERE from_file(origin, document) AND place NOT NULL"
        for number, place in log.execute(query):
            named.setdefault(known[number], set()).add(place)
    doomed = {
        number: set().union(*(keys for pair, keys in named.items() if pair is None or pair.matches(own)))
        for number, own in known.items()
    }
    log.connection.create_function("doomed", 2, lambda number, place: place in doomed[number])
    jobs = set(log.execute("SELECT DISTINCT pair, origin, document FROM drafts WHERE doomed(pair, place)"))
    log.connection.create_function("same_job", 3, lambda *job: job in jobs)
    unfinished = "NOT EXISTS (SELECT 1 FROM entries WHERE entries.place = drafts.place)"
    drafts = f"doomed(pair, place) OR (same_job(pair, origin, document) AND {unfinished})"
    entries = "from_file(origin, document) OR doomed(pair, place)"
    return _erase(log, entries, drafts, "from_file(origin, NULL)")


def origin_named(log: Database, name: str) -> str | None:
    """The one file of this name that the log has anything from."""
    query = "SELECT origin FROM entries UNION SELECT origin FROM drafts UNION SELECT origin FROM terms"
    origins = [origin for (origin,) in log.execute(query) if name in (origin, PureWindowsPath(origin).name)]
    if len(origins) > 1:
        raise ApeError(f"Several files were named {name}: {', '.join(origins)}. Give the whole path of one.")
    return origins[0] if origins else None


def _erase(log: Database, entries: str, drafts: str, terms: str) -> Erased:
    """Deletes the rows that meet each table's condition."""
    query = f"DELETE FROM entries WHERE {entries} RETURNING place, pair, source_key, pe"
    gone = log.execute(query).fetchall()
    draft_count = log.execute(f"DELETE FROM drafts WHERE {drafts}").rowcount
    draft_count += log.execute_many(
        "DELETE FROM drafts WHERE place = ? AND pair = ?", (r[:2] for r in gone)
    ).rowcount
    gone_terms = log.execute(f"DELETE FROM terms WHERE {terms} RETURNING target").fetchall()
    _erase_quotations(log, {row[2] for row in gone}, "\0".join(row[-1] for row in gone + gone_terms))
    return Erased(len(gone), draft_count, len(gone_terms))


def _erase_quotations(log: Database, sources: Collection[int], translations: str) -> None:
    """What we suggested for other segments may quote the forgotten ones."""
    is_quoted = cache(lambda text: len(text) >= _QUOTATION and text in translations)

    def quotes(source: str, edits: str, own: str) -> bool:
        replacements = (edit[2].strip() for edit in json.loads(edits))
        return source_key(source) in sources or any(
            text not in own and is_quoted(text) for text in replacements
        )

    log.connection.create_function("quotes", 3, quotes)
    log.execute(
        "UPDATE entries SET suggested = NULL, edits = NULL WHERE edits NOT NULL AND quotes(source, edits, pe)"
    )
    log.execute("UPDATE drafts SET edits = NULL WHERE edits NOT NULL AND quotes(source, edits, mt)")
