"""Looks after a profile as a whole: forgetting, merging and exporting."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ape_engine.correct.decisions import is_banned
from ape_engine.correct.memory.follower import Follower, Progress
from ape_engine.correct.memory.listing import Habit, habits
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.bilingual import read_bilingual
from ape_engine.formats.plain import write_triplets
from ape_engine.formats.tmx_export import write_tmx
from ape_engine.jobs.desk import origin_of
from ape_engine.profile import erasure
from ape_engine.profile.database import Database
from ape_engine.profile.erasure import Erased
from ape_engine.profile.home import LOG, Profile
from ape_engine.profile.log import PairLog, bans
from ape_engine.profile.models import shelves
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Logged, Place, place_of
from ape_engine.profile.schema import open_log
from ape_engine.profile.transfer import Merged, merge_logs
from ape_engine.text.segment import Triplet

PROFILE_SUFFIX = ".apeprofile"


def forget_segment(profile: Profile, text: str) -> Erased:
    return _forget(profile, lambda log: erasure.erase_segment(log, text))


def forget_text(profile: Profile, text: str) -> Erased:
    return _forget(profile, lambda log: erasure.erase_text(log, text))


def forget_file(profile: Profile, path: Path) -> Erased:
    """A file that is no longer there, or a stem of triplets, is found by its path or its name."""

    def erase(log: Database) -> Erased:
        origin = erasure.origin_named(log, origin_of(path))
        if origin is None and not path.exists():
            origin = erasure.origin_named(log, str(path))
        return erasure.erase_file(log, origin or origin_of(path), _places(path))

    return _forget(profile, erase)


def _places(path: Path) -> dict[Pair | None, list[Place]]:
    places: dict[Pair | None, list[Place]] = {}
    with suppress(ApeError):
        for segment in read_bilingual(path).segments:
            tags = segment.source_lang, segment.target_lang
            places.setdefault(Pair.of(*tags) if all(tags) else None, []).append(place_of(segment))
    return places


def _forget(profile: Profile, erase: Callable[[Database], Erased]) -> Erased:
    """Scrubs even where nothing was found, which completes an earlier call that was cut short."""
    with profile.open_log() as log:
        with log.transaction():
            erased = erase(log)
            # Earlier revisions count too: their text is gone, and may have held what is forgotten.
            removed = {entry for (entry,) in log.execute("SELECT entry FROM removals")}
        adapters = sum(shelf.forget(removed) for shelf in shelves(profile))
        log.scrub()
        for variant in profile.indexed_variants():
            with _caught_up(profile, log, variant) as follower:
                follower.memory.index.database.scrub()
    return replace(erased, adapters=adapters)


@contextmanager
def _caught_up(
    profile: Profile, log: Database, pair: Pair, progress: Progress | None = None
) -> Iterator[Follower]:
    follower = Follower(PairLog(log, pair), profile)
    with follower.memory.index.database:
        follower.catch_up(-1, progress)
        yield follower


def set_ban(profile: Profile, original: str, replacement: str, banned: bool = True) -> bool:
    """Stops an edit from being suggested, or lets it be again. False if that was so already."""
    add = "INSERT OR IGNORE INTO bans VALUES (?, ?)"
    remove = "DELETE FROM bans WHERE original = ? AND replacement = ?"
    with profile.open_log() as log, log.transaction():
        return bool(log.execute(add if banned else remove, (original, replacement)).rowcount)


def list_rules(profile: Profile, pair: Pair, least: int) -> list[Habit]:
    with profile.open_log() as log, _caught_up(profile, log, pair) as follower:
        banned = bans(log)
        found = habits(follower.memory.index, least)
    return [habit for habit in found if not any(is_banned(*habit[:2], ban) for ban in banned)]


@contextmanager
def foreign_log(path: Path) -> Iterator[Database]:
    """An exported profile or a copy of a profile's folder, opened as a copy so that it stays as it is."""
    file = path / LOG if path.is_dir() else path
    with TemporaryDirectory() as folder:
        copy = Path(folder, LOG)
        try:
            for part in ("", "-wal") if Path(f"{file}-wal").exists() else ("",):
                shutil.copyfile(f"{file}{part}", f"{copy}{part}")
        except OSError as error:
            raise ApeError(f"{file}: cannot be read ({error.strerror}). Name an exported profile.") from error
        try:
            if not copy.stat().st_size:
                raise ApeError(f"{copy} is empty.")
            with open_log(copy) as log:
                yield log
        except ApeError as error:
            raise ApeError(str(error).replace(str(copy), str(path))) from error


def merge(source: Database, profile: Profile, progress: Progress | None = None) -> Merged:
    with profile.open_log() as log:
        merged = merge_logs(source, log)
        for pair in profile.pairs():
            with _caught_up(profile, log, pair, progress):
                pass
    return merged


def export_profile(profile: Profile, path: Path) -> int:
    """One file with all pairs, glossaries and decisions, for a colleague or as a backup."""
    with TemporaryDirectory() as folder:
        with profile.open_log() as log, open_log(Path(folder, LOG)) as copy:
            merged = merge_logs(log, copy)
        with Path(folder, LOG).open("rb") as file:
            write_atomically(path, iter(lambda: file.read(1 << 20), b""))
    return merged.segments


def export_tmx(profile: Profile, pair: Pair, path: Path) -> int:
    translations = dict.fromkeys((source, pe) for _, source, _, pe in _entries(profile, pair))
    write_tmx(path, translations, pair.source.tag, pair.target.tag)
    return len(translations)


def export_triplets(profile: Profile, pair: Pair, stem: Path) -> int:
    """TM entries have no MT, and are left out."""
    triplets = [Triplet(source, mt, pe) for _, source, mt, pe in _entries(profile, pair) if mt]
    write_triplets(stem, triplets)
    return len(triplets)


def _entries(profile: Profile, pair: Pair) -> list[Logged]:
    with profile.open_log() as database:
        log = PairLog(database, pair)
        with log.reading():
            return log.entries_after(0)
