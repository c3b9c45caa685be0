"""Prints what changed, and why."""

from collections.abc import Iterable

from ape_engine.cli.terminal import say
from ape_engine.jobs.batch import Row
from ape_engine.text.edits import describe


def show_changes(rows: Iterable[Row]) -> None:
    for row in rows:
        if not row.changed:
            continue
        say(f"Segment {row.segment.unit}\n  source  {row.segment.source}")
        say(f"  MT      {row.mt}\n  APE     {row.suggestion.text}")
        for edit in row.suggestion.edits:
            say(f"          {describe(edit.original, edit.replacement)}: {edit.reason}")
        say()
