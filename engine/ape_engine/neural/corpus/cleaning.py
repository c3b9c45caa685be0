"""Drops the triplets that would mislead training, or leak a dev set into it."""

import html
import math
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import regex

from ape_engine.neural.corpus.scratch import scratch_database
from ape_engine.neural.corpus.wrong_language import LanguageCheck
from ape_engine.text.keys import text_key
from ape_engine.text.segment import Triplet
from ape_engine.text.tokens import UNSPACED, UNSPACED_SCRIPTS

_UNSPACED_RUN = regex.compile(f"[{UNSPACED_SCRIPTS}]+")
_NOT_WORDING = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_SHORT = 3  # tokens; one word may well be translated by several, so no side counts as shorter


class Reason(StrEnum):
    """In the order in which they are tried."""

    EMPTY = "empty"
    LENGTH = "length"
    RATIO = "length ratio"
    OVERLAP = "dev overlap"
    SCRIPT = "wrong script"
    LANGUAGE = "wrong language"
    DUPLICATE = "duplicate"


@dataclass(frozen=True, slots=True)
class Cleaning:
    source_lang: str = ""  # a side with no language is checked for neither language nor script
    target_lang: str = ""
    min_tokens: int = 1
    max_tokens: int = 100
    max_ratio: float = 3.0
    blank_mt: bool = False  # whether the mt may be empty, as in a translation model's data


def cleaned(
    triplets: Iterable[Triplet],
    cleaning: Cleaning,
    scratch: Path,
    held_out: Iterable[str] = (),
    dropped: Counter[str] | None = None,
) -> Generator[Triplet, None, None]:
    """The triplets that pass, unchanged and in order. `dropped` counts the others by `Reason`.

    `held_out` are the sources of dev and test sets, and `scratch` is a folder for a temporary file.
    """
    with scratch_database(scratch) as database:
        sieve = _Sieve(cleaning, database, held_out)
        for triplet in triplets:
            if (reason := sieve.reason(triplet)) is None:
                yield triplet
            elif dropped is not None:
                dropped[reason.value] += 1


def token_count(text: str) -> int:
    """Words between spaces. Without spaces a word is two Chinese or Japanese characters, or four others."""
    if text.isascii() or not UNSPACED.search(text):
        return len(text.split())
    runs = _UNSPACED_RUN.findall(text)
    unspaced = sum(math.ceil(len(run) / (2 if run[0] >= "\u2e80" else 4)) for run in runs)
    return unspaced + len(_UNSPACED_RUN.sub(" ", text).split())


class _Sieve:
    def __init__(self, cleaning: Cleaning, database: sqlite3.Connection, held_out: Iterable[str]) -> None:
        self._cleaning, self._database = cleaning, database
        self._source = LanguageCheck(cleaning.source_lang) if cleaning.source_lang else None
        self._target = LanguageCheck(cleaning.target_lang) if cleaning.target_lang else None
        for table in ("held_out", "seen"):
            database.execute(f"CREATE TABLE {table} (key INTEGER PRIMARY KEY)")
        keys = zip(map(_wording_key, held_out))
        self._holds_out = database.executemany("INSERT OR IGNORE INTO held_out VALUES (?)", keys).rowcount > 0

    def reason(self, triplet: Triplet) -> Reason | None:
        if reason := self._by_length(triplet) or self._by_overlap(triplet) or self._by_language(triplet):
            return reason
        key = text_key("\n".join(" ".join(text.split()) for text in triplet))
        is_new = self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount
        return None if is_new else Reason.DUPLICATE

    def _by_length(self, triplet: Triplet) -> Reason | None:
        source, mt, pe = map(token_count, triplet)
        lengths = (source, pe) if self._cleaning.blank_mt and not mt else (source, mt, pe)
        shortest, longest = min(lengths), max(lengths)
        if not shortest:
            return Reason.EMPTY
        if shortest < self._cleaning.min_tokens or longest > self._cleaning.max_tokens:
            return Reason.LENGTH
        return Reason.RATIO if longest > self._cleaning.max_ratio * max(shortest, _SHORT) else None

    def _by_overlap(self, triplet: Triplet) -> Reason | None:
        if not self._holds_out:
            return None
        found = self._database.execute(
            "SELECT 1 FROM held_out WHERE key = ?", (_wording_key(triplet.source),)
        )
        return Reason.OVERLAP if found.fetchone() else None

    def _by_language(self, triplet: Triplet) -> Reason | None:
        """An mt that was left untranslated passes: that is an error to learn from."""
        source, target = self._source, self._target
        if (source and source.wrong_script(triplet.source)) or (
            target and (target.wrong_script(triplet.mt) or target.wrong_script(triplet.pe))
        ):
            return Reason.SCRIPT
        if (source and source.wrong_language(triplet.source)) or (
            target and target.wrong_language(triplet.pe)
        ):
            return Reason.LANGUAGE
        return None


def _wording_key(source: str) -> int:
    """The same however the source was cased, tokenised, escaped or punctuated."""
    text = unicodedata.normalize("NFKC", html.unescape(source)).casefold()
    return text_key(_NOT_WORDING.sub("", text) or "".join(text.split()))
