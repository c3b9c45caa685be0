"""Adds any file that we read to a profile, and says what it brought."""

from pathlib import Path

from ape_engine.correct.memory.follower import Progress
from ape_engine.formats.glossary import GLOSSARY_SUFFIXES
from ape_engine.jobs import upkeep
from ape_engine.jobs.desk import Desk
from ape_engine.jobs.finished import Lesson, learn_file, learn_glossary
from ape_engine.profile.transfer import Merged
from ape_engine.text.counting import breakdown, count


def import_file(desk: Desk, path: Path, progress: Progress | None = None) -> str:
    if path.suffix.lower() in GLOSSARY_SUFFIXES:
        return ", ".join(
            f"{count(terms, 'term')} for {pair}" for pair, terms in learn_glossary(desk, path).items()
        )
    if path.suffix.lower() == upkeep.PROFILE_SUFFIX:
        with upkeep.foreign_log(path) as log:
            return describe_merge(upkeep.merge(log, desk.profile, progress))
    return describe_lesson(learn_file(desk, path, progress=progress))


def describe_merge(merged: Merged) -> str:
    return (
        f"added {count(merged.segments, 'segment')} and {count(merged.terms, 'term')}, {merged.known:,} known"
    )


def describe_lesson(lesson: Lesson) -> str:
    parts = [f"learned {count(lesson.triplets, 'post-edited segment')}"]
    if lesson.tm_entries:
        parts.append(f"and as TM only {breakdown(lesson.tm_entries)}")
    if lesson.revised or lesson.unchanged:
        parts.append(
            f"of which {lesson.new:,} new, {lesson.revised:,} revised and {lesson.unchanged:,} known"
        )
    return ", ".join([*parts, f"left out {breakdown(lesson.left_out)}"])
