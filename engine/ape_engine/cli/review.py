"""Gathers what the report shows of a finished run: its rows, their QA findings and the past examples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ape_engine.cli.report import ReportFile, ReportRow, write_report
from ape_engine.cli.results import FileResult
from ape_engine.correct.qa import check_segments
from ape_engine.jobs.batch import Row
from ape_engine.jobs.desk import Desk
from ape_engine.profile.pairs import Pair


def write_review(path: Path, results: Sequence[FileResult], folder: Path) -> None:
    """Files are named from `folder` down, so that a page sent to a client shows no more of the disk."""
    profiles = ", ".join(dict.fromkeys(result.desk.name for result in results))
    files = [
        ReportFile(str(result.path.relative_to(folder)), _reviewed(result.desk, result.rows), result.error)
        for result in results
    ]
    write_report(path, profiles, files)


def _reviewed(desk: Desk, rows: list[Row]) -> list[ReportRow]:
    by_pair: dict[Pair, dict[int, Row]] = {}
    for position, row in enumerate(rows):
        by_pair.setdefault(row.pair, {})[position] = row
    reviewed = {}
    for pair, own in by_pair.items():
        editor = desk.editor(pair)
        segments = [
            replace(
                row.segment,
                target=row.suggestion.text,
                source_lang=pair.source.tag,
                target_lang=pair.target.tag,
            )
            for row in own.values()
        ]
        findings = check_segments(segments, editor.glossary())
        examples = editor.examples(
            {n for row in own.values() for edit in row.suggestion.edits for n in edit.evidence}
        )
        for (position, row), segment, found in zip(own.items(), segments, findings, strict=True):
            reviewed[position] = ReportRow(segment, row.mt, row.suggestion, row.skipped, found, examples)
    return [reviewed[position] for position in range(len(rows))]
