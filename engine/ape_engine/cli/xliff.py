"""`ape-xliff`: post-edits a file or a folder."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ape_engine.cli import terminal
from ape_engine.cli.changes import show_changes
from ape_engine.cli.options import AsJson, ProfileName, SourceLang, TargetLang, desks
from ape_engine.cli.terminal import breakdown, count, say
from ape_engine.errors import ApeError, UsageError
from ape_engine.jobs.batch import EDITABLE, Row, post_edit_file
from ape_engine.jobs.desk import documents_in
from ape_engine.text.segment import Status

app = terminal.new_app()


class Also(StrEnum):
    DRAFTS = "drafts"
    MATCHES = "matches"
    CONFIRMED = "confirmed"


_WIDENED = {
    Also.DRAFTS: {Status.HUMAN_DRAFT},
    Also.MATCHES: {Status.TM_MATCH},
    Also.CONFIRMED: {Status.CONFIRMED, Status.CONFIRMED_TM},
}


@dataclass(slots=True)
class Tally:
    segments: int = 0
    changed: int = 0
    filled: int = 0  # of those changed: empty targets that got the unit's own MT
    edits: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, rows: list[Row]) -> "Tally":
        changed = [row for row in rows if row.changed]
        self.segments += len(rows)
        self.changed += len(changed)
        self.filled += sum(row.segment.status is Status.EMPTY for row in changed)
        self.edits.update(edit.proposer for row in changed for edit in row.suggestion.edits)
        self.skipped.update(row.skipped for row in rows if row.skipped)
        return self

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    def __str__(self) -> str:
        filled = f" ({self.filled:,} filled from the file's own MT)" if self.filled else ""
        changed = f"{self.changed:,} changed{filled}"
        return f"{count(self.segments, 'segment')}, {changed}, skipped {breakdown(self.skipped)}"


@app.command()
def post_edit(
    source: Annotated[Path, typer.Argument(metavar="IN", help="An XLIFF or TMX file, or a folder of them.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file or folder to write.")],
    profile: ProfileName = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="R.html", help="Write a page with each change, its reason, and QA findings."),
    ] = None,
    notes: Annotated[
        bool, typer.Option("--notes", help="Write the reasons as notes for the CAT tool.")
    ] = False,
    show: Annotated[bool, typer.Option("--show", help="Print each change and its reason.")] = False,
    also: Annotated[
        list[Also] | None,
        typer.Option(help="Edit these too, where a tool marks its MT wrongly or not at all."),
    ] = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Correct the machine translation in IN as this profile's translator would, and write OUT.

    Human work, TM matches and locked segments are left alone. Changed segments stay drafts.
    """
    jobs = _jobs(source, out, report)
    editable = EDITABLE.union(*(_WIDENED[kind] for kind in also or ()))
    total, files, pages = Tally(), list[dict[str, Any]](), []
    with desks(profile, source_lang, target_lang, create=False) as desk_for:
        for desk, (path, target) in zip([desk_for(path) for path, _ in jobs], jobs, strict=True):
            result: dict[str, Any] = {"path": str(path), "profile": desk.name}
            rows: list[Row] = []
            try:
                with terminal.progress(path.name) as progress:
                    rows = post_edit_file(desk, path, target, editable, notes, progress, source.is_dir())
            except ApeError as error:
                terminal.complain(error)
                result["error"] = str(error)
            else:
                tally = Tally().add(rows)
                result |= {"out": str(target), **tally.as_json()}
                if not as_json:
                    show_changes(rows if show else [])
                    say(f"{target}: {tally} [{desk.name}]")
            files.append(result)
            total.add(rows)
            if report:
                pages.append(
                    (
                        str(path.relative_to(source) if source.is_dir() else path.name),
                        desk,
                        rows,
                        result.get("error"),
                    )
                )
        failed = sum("error" in result for result in files)
        if report and failed < len(files):
            from ape_engine.cli.review import write_review

            write_review(report, pages)
    if as_json:
        terminal.say_json({**total.as_json(), "failed": failed, "files": files})
    elif len(files) > 1:
        say(
            f"In all: {count(len(files) - failed, 'file')}, {total}"
            + (f"; {failed:,} failed" if failed else "")
        )
    raise typer.Exit(1 if failed else 0)


def _jobs(source: Path, out: Path, report: Path | None) -> list[tuple[Path, Path]]:
    """Each file to read, with the file to write."""
    if not source.is_dir():
        jobs = [(source, out / source.name if out.is_dir() else out)]
    elif out.exists() and not out.is_dir():
        raise UsageError(f"{source} is a folder, so {out} must be one too.")
    else:
        inside = source.resolve() in out.resolve().parents
        jobs = [
            (path, out / path.relative_to(source)) for path in documents_in(source, out if inside else None)
        ]
    if report and any(report.resolve() == path.resolve() for job in jobs for path in job):
        raise UsageError(
            f"{report}: the report would overwrite one of the job's files. Give it another name."
        )
    if report and not report.parent.is_dir() and not (source.is_dir() and report.parent == out):
        raise ApeError(f"{report}: cannot be written, because its folder does not exist.")
    return jobs


def main() -> None:
    terminal.run(app)
