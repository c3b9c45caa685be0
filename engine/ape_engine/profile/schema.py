"""The edit log's tables. Users keep logs for years: a change here needs a new version and a migration."""

from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.profile.database import Database

VERSION = 1
_APPLICATION = int.from_bytes(b"APEd")
ENTRY_COLUMNS = "source_key, place, document, unit, source, mt, pe, suggested, edits, origin, time"
INSERT_ENTRY = f"INSERT INTO entries (pair, {ENTRY_COLUMNS}) VALUES (?{', ?' * len(ENTRY_COLUMNS.split())})"

_TABLES = """
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, target TEXT NOT NULL, UNIQUE (source, target)
);

-- Confirmed segments. Their texts never change: a revision removes the row and adds a new one.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pair INTEGER NOT NULL,
    place INTEGER,  -- the key of document, unit and source together, or NULL for a segment of no document
    source_key INTEGER NOT NULL,
    document TEXT,
    unit TEXT,
    source TEXT NOT NULL,
    mt TEXT,  -- NULL for a TM entry
    pe TEXT NOT NULL,
    suggested TEXT,  -- NULL if we suggested nothing
    edits TEXT,  -- JSON: [start, end, replacement, proposer, accepted] for each edit suggested
    origin TEXT NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX entries_by_place ON entries (place) WHERE place IS NOT NULL;
CREATE INDEX entries_by_source ON entries (source_key, time);

-- The same verdicts as in entries.edits, under the key of each edit's old and new text.
CREATE TABLE verdicts (
    edit_key INTEGER NOT NULL, entry INTEGER NOT NULL, pair INTEGER NOT NULL, accepted INTEGER NOT NULL,
    PRIMARY KEY (edit_key, entry)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_entry ON verdicts (entry);

-- What indexes have to take out again.
CREATE TABLE removals (id INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER NOT NULL);
CREATE TRIGGER on_removal AFTER DELETE ON entries BEGIN
    INSERT INTO removals (entry) VALUES (old.id);
    DELETE FROM verdicts WHERE entry = old.id;
END;

-- The raw MT of segments that went out to be finished, and what we made of it.
CREATE TABLE drafts (
    place INTEGER NOT NULL,
    pair INTEGER NOT NULL,
    document TEXT NOT NULL,
    source TEXT NOT NULL,
    mt TEXT NOT NULL,
    edits TEXT,  -- JSON: [start, end, replacement, proposer] for each edit of the latest run
    outputs TEXT,  -- JSON: keys of the texts that we wrote for it
    origin TEXT NOT NULL,
    UNIQUE (place, pair)
);

CREATE TABLE terms (
    pair INTEGER NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, forbidden INTEGER NOT NULL,
    note TEXT NOT NULL, origin TEXT NOT NULL, id INTEGER PRIMARY KEY AUTOINCREMENT,
    UNIQUE (pair, source, target)
);

-- Edits that are never to be suggested, in any of the profile's language pairs.
CREATE TABLE bans (original TEXT NOT NULL, replacement TEXT NOT NULL, UNIQUE (original, replacement));
"""


def open_log(path: Path | None) -> Database:
    """Opens a log, or makes one of an empty or missing file."""
    database = Database(path, durable=True)
    try:
        with database.explained():
            _check(database)
    except ApeError:
        database.close()
        raise
    return database


def _check(database: Database) -> None:
    if not database.value("SELECT count(*) FROM sqlite_schema"):
        stamp = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};"
        database.connection.executescript(f"BEGIN IMMEDIATE; {_TABLES} {stamp} COMMIT;")
    if database.value("PRAGMA application_id") != _APPLICATION:
        raise ApeError(f"{database.path} is not an APE Desk profile.")
    if database.value("PRAGMA user_version") > VERSION:
        raise ApeError(f"{database.path} was made by a newer APE Desk. Upgrade to open it.")
