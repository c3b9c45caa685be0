"""What a batch run did, as the terminal and `--json` tell it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ape_engine.cli.terminal import say
from ape_engine.jobs.batch import Row
from ape_engine.jobs.desk import Desk
from ape_engine.text.counting import breakdown, count
from ape_engine.text.edits import describe
from ape_engine.text.segment import Status


@dataclass(frozen=True, slots=True)
class Tally:
    segments: int = 0
    changed: int = 0
    filled: int = 0  # of those changed: empty targets that got the unit's own MT
    edits: Counter[str] = field(default_factory=Counter)  # by proposer
    skipped: Counter[str] = field(default_factory=Counter)  # by reason

    @classmethod
    def of(cls, rows: list[Row]) -> "Tally":
        changed = [row for row in rows if row.changed]
        filled = sum(row.segment.status is Status.EMPTY for row in changed)
        edits = Counter(edit.proposer for row in changed for edit in row.suggestion.edits)
        return cls(
            len(rows), len(changed), filled, edits, Counter(row.skipped for row in rows if row.skipped)
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: own + getattr(other, name) for name, own in self.as_json().items()})

    def as_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __str__(self) -> str:
        filled = f" ({self.filled:,} filled from the file's own MT)" if self.filled else ""
        changed = f"{self.changed:,} changed{filled}"
        return f"{count(self.segments, 'segment')}, {changed}, skipped {breakdown(self.skipped)}"


@dataclass(frozen=True, slots=True)
class FileResult:
    path: Path
    out: Path
    desk: Desk
    tally: Tally = field(default_factory=Tally)
    rows: list[Row] = field(default_factory=list)  # kept only for a report
    error: str | None = None

    def as_json(self) -> dict[str, Any]:
        outcome = {"error": self.error} if self.error else {"out": str(self.out), **self.tally.as_json()}
        return {"path": str(self.path), "profile": self.desk.name, **outcome}


def show_changes(rows: Iterable[Row]) -> None:
    for row in rows:
        if not row.changed:
            continue
        say(f"Segment {row.segment.unit}\n  source  {row.segment.source}")
        say(f"  MT      {row.mt}\n  APE     {row.suggestion.text}")
        for edit in row.suggestion.edits:
            say(f"          {describe(edit.original, edit.replacement)}: {edit.reason}")
        say()
