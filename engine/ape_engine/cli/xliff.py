"""`ape-xliff`: post-edits a file or a folder."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ape_engine.cli import terminal
from ape_engine.cli.options import AsJson, ProfileName, SourceLang, TargetLang, desks
from ape_engine.cli.results import FileResult, Tally, show_changes
from ape_engine.cli.terminal import say
from ape_engine.errors import ApeError, UsageError
from ape_engine.jobs.batch import post_edit_file
from ape_engine.jobs.desk import documents_in
from ape_engine.text.counting import count
from ape_engine.text.segment import CONFIRMED_STATUSES, OPEN_STATUSES, Status

app = terminal.new_app()


class Also(StrEnum):
    DRAFTS = "drafts"
    MATCHES = "matches"
    CONFIRMED = "confirmed"


_WIDENED = {
    Also.DRAFTS: {Status.HUMAN_DRAFT},
    Also.MATCHES: {Status.TM_MATCH},
    Also.CONFIRMED: CONFIRMED_STATUSES,
}


@app.command()
def post_edit(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="An XLIFF, TMX or PO file, a package, or a folder.")
    ],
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
        typer.Option(
            metavar="KIND", help="Also edit drafts, matches or confirmed, where a tool marks MT wrongly."
        ),
    ] = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Correct the machine translation in IN as this profile's translator would, and write OUT.

    Human work, TM matches and locked segments are left alone. Changed segments stay drafts.
    """
    jobs = _jobs(source, out, report)
    editable = OPEN_STATUSES.union(*(_WIDENED[kind] for kind in also or ()))
    results: list[FileResult] = []
    with desks(profile, source_lang, target_lang, create=False) as desk_for:
        for desk, (path, target) in zip([desk_for(path) for path, _ in jobs], jobs, strict=True):
            try:
                with terminal.progress(path.name) as progress:
                    rows = post_edit_file(desk, path, target, editable, notes, progress, source.is_dir())
            except ApeError as error:
                terminal.complain(error)
                results.append(FileResult(path, target, desk, error=str(error)))
                continue
            results.append(FileResult(path, target, desk, Tally.of(rows), rows if report else []))
            if not as_json:
                show_changes(rows if show else [])
                say(f"{target}: {results[-1].tally} [{desk.name}]")
        if report and not all(result.error for result in results):
            from ape_engine.cli.review import write_review

            write_review(report, results, source if source.is_dir() else source.parent)
    _sum_up(results, as_json)
    raise typer.Exit(1 if any(result.error for result in results) else 0)


def _sum_up(results: list[FileResult], as_json: bool) -> None:
    total = sum((result.tally for result in results), Tally())
    failed = sum(bool(result.error) for result in results)
    if as_json:
        terminal.say_json(
            {**total.as_json(), "failed": failed, "files": [each.as_json() for each in results]}
        )
    elif len(results) > 1:
        failures = f"; {failed:,} failed" if failed else ""
        say(f"In all: {count(len(results) - failed, 'file')}, {total}{failures}")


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
