"""One self-contained HTML page that shows what post-editing changed, why, and what is left to check."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from markupsafe import Markup

from ape_engine.cli.highlight import Mark, edit_marks, highlight, is_long, word_marks
from ape_engine.correct.qa import Finding
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.text.edits import Edit, Suggestion
from ape_engine.text.languages import language
from ape_engine.text.segment import Segment, Triplet

_RIGHT_TO_LEFT = frozenset({"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa"})
_MAX_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class ReportRow:
    segment: Segment  # the spans of `findings` lie in its target
    mt: str
    suggestion: Suggestion
    skipped: str | None
    findings: Sequence[Finding]
    examples: Mapping[int, Triplet]  # the past segments that `Edit.evidence` names

    @property
    def changed(self) -> bool:
        return self.suggestion.text != self.mt


@dataclass(frozen=True, slots=True)
class ReportFile:
    name: str
    rows: Sequence[ReportRow]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class _Tally:
    segments: int
    changed: int
    flagged: int
    edits: Counter[str]  # by proposer
    findings: Counter[str]  # by check
    skipped: Counter[str]  # by reason


def write_report(path: Path, profile: str, files: Sequence[ReportFile]) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("ape_resources"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(highlight=highlight, writing=_writing, thousands="{:,}".format)
    page = environment.get_template("report.html").stream(
        profile=profile,
        files=files,
        total=_tally([row for file in files for row in file.rows]),
        tally=_tally,
        sides=_sides,
        change=_change,
        examples=_examples,
    )
    page.enable_buffering(1000)
    # A file name that is not valid Unicode arrives with lone surrogates.
    write_atomically(path, (chunk.encode("utf-8", "replace") for chunk in page))


def _tally(rows: Sequence[ReportRow]) -> _Tally:
    return _Tally(
        segments=len(rows),
        changed=sum(row.changed for row in rows),
        flagged=sum(bool(row.findings) for row in rows),
        edits=Counter(edit.proposer for row in rows for edit in row.suggestion.edits),
        findings=Counter(finding.check for row in rows for finding in row.findings),
        skipped=Counter(row.skipped for row in rows if row.skipped),
    )


@cache
def _writing(tag: str) -> Markup:
    """The attributes that give a text its direction, and Han characters their regional shapes."""
    try:
        known = language(tag)
    except ApeError:
        return Markup('dir="auto"')
    return Markup('lang="{}" dir="{}"').format(known.tag, "rtl" if known.script in _RIGHT_TO_LEFT else "ltr")


def _sides(row: ReportRow) -> tuple[Markup, Markup | None]:
    """The MT, and the text that now stands in its place, if that differs."""
    faults = [Mark(*finding.span, "mark") for finding in row.findings if finding.span]
    final = row.suggestion.text if row.changed else row.segment.target
    removed, added = edit_marks(row.suggestion.edits)
    before, after = (
        highlight(text, marks + faults if text == row.segment.target else marks)
        for text, marks in ((row.mt, removed), (final, added))
    )
    return before, None if final == row.mt else after


def _change(edit: Edit) -> list[Markup]:
    """The edit's two halves, or nothing where they are too long to repeat."""
    if is_long(edit):
        return []
    halves = (edit.original, "del"), (edit.replacement, "ins")
    return [highlight(text, [Mark(0, len(text), element)]) for text, element in halves if text]


def _examples(row: ReportRow, edit: Edit) -> list[tuple[Markup, Markup, Markup]]:
    """Past segments behind `edit`, with the translator's own changes marked."""
    known = [row.examples[id_] for id_ in edit.evidence if id_ in row.examples]
    return [_example(triplet) for triplet in known[:_MAX_EXAMPLES]]


@lru_cache(maxsize=1024)  # one past segment often stands behind many edits
def _example(triplet: Triplet) -> tuple[Markup, Markup, Markup]:
    source, mt, pe = triplet
    removed, added = word_marks(mt, pe) if mt else ([], [])
    return highlight(source), highlight(mt, removed), highlight(pe, added)
