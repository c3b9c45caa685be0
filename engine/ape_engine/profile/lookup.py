"""Finds past segments for the translator to read: fuzzy matches, and a concordance."""

from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz, process

from ape_engine.profile.log import PairLog
from ape_engine.profile.records import Logged
from ape_engine.text.segment import LONGEST_SEGMENT
from ape_engine.text.tags import plain

_LEAST_PERCENT, _MATCHES, _HITS = 60, 5, 200


class Match(NamedTuple):
    percent: int
    source: str
    translation: str


class Lookup:
    """Is called while the log is being read. It holds the sources in memory from its first match on."""

    def __init__(self, log: PairLog) -> None:
        self._log = log
        self._entries: list[int] = []
        self._sources: list[str] = []

    def matches(self, source: str) -> list[Match]:
        for entry, text in self._log.sources_after(self._entries[-1] if self._entries else 0):
            self._entries.append(entry)
            self._sources.append(text[:LONGEST_SEGMENT])
        near = process.extract(
            source[:LONGEST_SEGMENT],
            self._sources,
            scorer=fuzz.ratio,
            score_cutoff=_LEAST_PERCENT,
            limit=_HITS,
        )
        scores = {self._entries[position]: int(score) for _, score, position in near}
        latest_first = reversed(self._log.entries(scores))  # without those that were removed since
        found = dict.fromkeys(Match(scores[each.entry], each.source, each.pe) for each in latest_first)
        return sorted(found, key=lambda match: -match.percent)[:_MATCHES]

    def concordance(self, text: str) -> list[Logged]:
        wanted = plain(text).casefold()
        word = max(wanted.split(), key=len, default="")

        def holds(side: str) -> bool:
            return word in side.casefold() and wanted in plain(side).casefold()

        return list(
            islice((each for each in self._log.newest_first() if holds(each.source) or holds(each.pe)), _HITS)
        )
