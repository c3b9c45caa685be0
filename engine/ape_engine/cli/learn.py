"""`ape learn`: logs finished work."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer

from ape_engine.cli import terminal
from ape_engine.cli.options import AsJson, ProfileName, SourceLang, TargetLang, desks
from ape_engine.cli.terminal import say
from ape_engine.errors import ApeError, UsageError
from ape_engine.formats.glossary import GLOSSARY_SUFFIXES
from ape_engine.jobs.desk import Desk, documents_in
from ape_engine.jobs.finished import NO_MT, Lesson, RawMt, learn_file, learn_triplets
from ape_engine.jobs.importing import describe_lesson
from ape_engine.text.segment import Status


def learn(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Finished XLIFF, TMX or PO files, packages or folders."),
    ] = None,
    mt: Annotated[
        Path | None,
        typer.Option(
            metavar="RAW", help="The pre-translated file or folder, if it did not go through ape-xliff."
        ),
    ] = None,
    triplets: Annotated[
        list[Path] | None, typer.Option(metavar="STEM", help="Line-aligned STEM.src, STEM.mt and STEM.pe.")
    ] = None,
    unconfirmed: Annotated[
        bool,
        typer.Option("--unconfirmed", help="Take drafts as finished, for tools that mark no confirmation."),
    ] = False,
    profile: ProfileName = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Learn from finished work. Learning a file twice counts once."""
    if not files and not triplets:
        raise UsageError("Name the finished files, or --triplets STEM.")
    paths, stems = expanded(files or ()), triplets or []
    lessons: dict[Path, Lesson | ApeError] = {}
    with desks(profile, source_lang, target_lang, create=True) as desk_for:
        work = [(path, desk_for(path)) for path in paths + stems]
        raw = _raw_mts(mt, dict.fromkeys(desk for _, desk in work[: len(paths)]))
        for path, desk in work:
            try:
                with terminal.progress(path.name) as progress:
                    if path in stems:
                        lesson = learn_triplets(desk, path, progress)
                    else:
                        lesson = learn_file(desk, path, raw.get(desk), unconfirmed, progress)
            except ApeError as error:
                lessons[path] = error
                is_glossary = path.suffix.lower() in GLOSSARY_SUFFIXES - {".txt"} and path.is_file()
                terminal.complain(
                    f"{path}: add a glossary with `ape profile import`." if is_glossary else error
                )
            else:
                lessons[path] = lesson
                if not as_json:
                    say(f"{path}: {describe_lesson(lesson)} [{desk.name}]{_advice(lesson, path)}")
        for desk in dict.fromkeys(desk for _, desk in work):
            desk.remark_on_retraining()
    if as_json:
        terminal.say_json(_as_json(lessons))
    raise typer.Exit(1 if any(isinstance(lesson, ApeError) for lesson in lessons.values()) else 0)


def expanded(paths: Iterable[Path]) -> list[Path]:
    return [file for path in paths for file in (documents_in(path) if path.is_dir() else [path])]


def _raw_mts(mt: Path | None, used: Iterable[Desk]) -> dict[Desk, RawMt]:
    return {desk: RawMt(desk, list(map(desk.read, expanded([mt])))) for desk in used} if mt else {}


def _advice(lesson: Lesson, path: Path) -> str:
    if lesson.left_out[Status.UNMARKED.value] and not lesson.triplets + lesson.tm_entries.total():
        return "\n  Nothing is marked as confirmed. If the file is finished, add --unconfirmed."
    if lesson.tm_entries[NO_MT] and not lesson.triplets and path.suffix.lower() != ".tmx":
        return "\n  To learn the corrections too, name the pre-translated file with --mt."
    return ""


def _as_json(lessons: dict[Path, Lesson | ApeError]) -> dict[str, Any]:
    done = [lesson for lesson in lessons.values() if isinstance(lesson, Lesson)]
    files = [
        {"path": str(path), **(_sum([lesson]) if isinstance(lesson, Lesson) else {"error": str(lesson)})}
        for path, lesson in lessons.items()
    ]
    return {**_sum(done), "failed": len(lessons) - len(done), "files": files}


def _sum(lessons: list[Lesson]) -> dict[str, Any]:
    names = [field.name for field in fields(Lesson)]
    return {
        name: sum((getattr(lesson, name) for lesson in lessons), getattr(Lesson(), name)) for name in names
    }
