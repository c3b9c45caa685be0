"""What a profile holds, in numbers."""

from dataclasses import dataclass

from ape_engine.profile.home import Profile, bindings
from ape_engine.profile.log import PairLog, bans
from ape_engine.profile.pairs import Pair


@dataclass(frozen=True, slots=True)
class PairSummary:
    source_lang: str
    target_lang: str
    triplets: int
    tm_entries: int
    terms: int
    edits_accepted: int
    edits_refused: int


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    path: str
    segments: int
    pairs: list[PairSummary]
    folders: list[str]
    files: dict[str, int]  # the segments learned from each
    never_suggested: list[tuple[str, str]]


def summarise(profile: Profile) -> Summary:
    pairs = profile.pairs()
    folders = [folder for folder, name in bindings().items() if name == profile.name]
    with profile.open_log() as log, log.explained():
        files = dict(
            log.execute("SELECT origin, count(*) FROM entries GROUP BY origin ORDER BY max(id) DESC")
        )
        segments = sum(files.values())
        files.pop("", None)
        banned = bans(log)
        counts = [_counts(PairLog(log, pair), pair) for pair in pairs]
    return Summary(profile.name, str(profile.folder), segments, counts, folders, files, banned)


def _counts(log: PairLog, pair: Pair) -> PairSummary:
    with log.reading():
        return PairSummary(pair.source.tag, pair.target.tag, *log.counts())
