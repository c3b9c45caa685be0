"""Takes text out of the log. Each function runs inside a transaction, and `jobs.upkeep` scrubs after it."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from pathlib import PureWindowsPath

from ape_engine.errors import ApeError
from ape_engine.profile.database import Database
from ape_engine.profile.log import known_pairs
from ape_engine.profile.records import Place, source_key
from ape_engine.text.tags import plain

_QUOTATION = 4  # characters; a shorter replacement is no trace of any one segment


@dataclass(frozen=True, slots=True)
class Erased:
    segments: int
    drafts: int
    terms: int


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


def erase_file(log: Database, origin: str, places: Collection[Place]) -> Erased:
    """What came from the file at `origin`, or from any other state of the same job."""
    log.execute("CREATE TEMP TABLE doomed (place INTEGER PRIMARY KEY)")
    log.connection.executemany("INSERT OR IGNORE INTO doomed VALUES (?)", ((place.key,) for place in places))
    for table in ("entries", "drafts"):
        log.execute(
            f"INSERT OR IGNORE INTO doomed SELECT place FROM {table} WHERE origin = ? AND place NOT NULL",
            (origin,),
        )
    same_job = "(origin, document) IN (SELECT origin, document FROM drafts WHERE place IN doomed)"
    unfinished = "place NOT IN (SELECT place FROM entries WHERE place NOT NULL)"
    from_file = "origin = :origin"
    # In a job that went out in several languages, the other languages' files have the same places.
    pairs = (
        "SELECT pair FROM entries WHERE origin = :origin UNION SELECT pair FROM drafts WHERE origin = :origin"
    )
    own = [pair for (pair,) in log.execute(pairs, {"origin": origin})]
    in_pair = f"pair IN ({','.join(map(str, _kindred(log, own)))})" if own else "1"
    erased = _erase(
        log,
        f"{from_file} OR (place IN doomed AND {in_pair})",
        f"{in_pair} AND (place IN doomed OR ({same_job} AND {unfinished}))",
        from_file,
        origin=origin,
    )
    log.execute("DROP TABLE doomed")
    return erased


def _kindred(log: Database, pairs: list[int]) -> list[int]:
    known = known_pairs(log)
    return [number for number, pair in known.items() if any(pair.matches(known[own]) for own in pairs)]


def origin_named(log: Database, name: str) -> str | None:
    """The one file of this name that the log has anything from."""
    query = "SELECT origin FROM entries UNION SELECT origin FROM drafts UNION SELECT origin FROM terms"
    origins = [origin for (origin,) in log.execute(query) if name in (origin, PureWindowsPath(origin).name)]
    if len(origins) > 1:
        raise ApeError(f"Several files were named {name}: {', '.join(origins)}. Give the whole path of one.")
    return origins[0] if origins else None


def _erase(log: Database, entries: str, drafts: str, terms: str, **values: str) -> Erased:
    gone = log.execute(
        f"DELETE FROM entries WHERE {entries} RETURNING source_key, pe, place, pair", values
    ).fetchall()
    draft_count = log.execute(f"DELETE FROM drafts WHERE {drafts}", values).rowcount
    places = ((place, pair) for _, _, place, pair in gone)
    draft_count += log.connection.executemany(
        "DELETE FROM drafts WHERE place = ? AND pair = ?", places
    ).rowcount
    gone_terms = log.execute(f"DELETE FROM terms WHERE {terms} RETURNING target", values).fetchall()
    _erase_quotations(
        log, {row[0] for row in gone}, "\0".join([row[1] for row in gone] + [row[0] for row in gone_terms])
    )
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
