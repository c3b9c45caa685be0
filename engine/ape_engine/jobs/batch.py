"""Post-edits a bilingual file."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ape_engine.correct.corrector import suggestion
from ape_engine.correct.memory.follower import Progress
from ape_engine.formats.bilingual import Bilingual
from ape_engine.formats.document import Change
from ape_engine.jobs.crew import suggest_together
from ape_engine.jobs.desk import Desk, origin_of
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Draft, Place, place_of
from ape_engine.text.edits import Edit, Suggestion, apply_edits, describe
from ape_engine.text.segment import OPEN_STATUSES, Segment, Status

_TYPED_OVER = "changed since the last run"


@dataclass(frozen=True, slots=True)
class Row:
    """What became of one segment."""

    segment: Segment  # as it was read
    pair: Pair
    mt: str
    suggestion: Suggestion
    skipped: str | None = None

    @property
    def changed(self) -> bool:
        return self.suggestion.text != self.segment.target


def post_edit_file(
    desk: Desk,
    path: Path,
    out: Path,
    editable: Collection[Status] = OPEN_STATUSES,
    notes: bool = False,
    progress: Progress | None = None,
    make_folders: bool = False,
) -> list[Row]:
    """Writes `out`, and remembers each raw MT for when the finished file is learned."""
    document = desk.read_job(path)
    rows: dict[int, Row] = {}
    for pair, positions in desk.pairs_of(document).items():
        rows.update(_post_edit(desk, document, pair, positions, editable, progress))
    changes = {
        position: Change(row.suggestion.text, _note(row) if notes else "")
        for position, row in rows.items()
        if row.changed
    }
    if make_folders:
        with suppress(OSError):  # writing then fails too, and says why
            out.parent.mkdir(parents=True, exist_ok=True)
    document.write(out, changes)
    return [rows[position] for position in range(len(rows))]


def _post_edit(
    desk: Desk,
    document: Bilingual,
    pair: Pair,
    positions: list[int],
    editable: Collection[Status],
    progress: Progress | None,
) -> Iterator[tuple[int, Row]]:
    segments, editor = document.segments, desk.editor(pair)
    texts = {position: text for position in positions if (text := open_text(document, position, editable))}
    places = {position: place_of(segments[position]) for position in texts}
    drafts = editor.drafts(places.values())
    finished = editor.logged(drafts)
    raw: dict[int, str] = {}
    for position in positions:
        segment, place = segments[position], places.get(position)
        mt = place and raw_mt(segment, texts[position], drafts.get(place), place in finished, editable)
        if mt:
            raw[position] = mt
        else:
            reason = _TYPED_OVER if place else segment.status.value
            yield position, Row(segment, pair, segment.target, Suggestion(segment.target), reason)
    wanted = [(segments[position].source, mt) for position, mt in raw.items()]
    suggestions = suggest_together(editor, desk.profile, pair, wanted, progress)
    updates: dict[Place, Draft] = {}
    for (position, mt), suggested in zip(raw.items(), suggestions, strict=True):
        if suggested.text != texts[position] and not document.accepts(position, suggested.text):
            mt, suggested = what_fits(document, position, texts[position], mt, suggested)
        earlier = drafts.get(places[position])
        if (draft := (earlier or Draft(mt)).after(mt, suggested)) != earlier:
            updates[places[position]] = draft
        yield position, Row(segments[position], pair, mt, suggested)
    editor.keep_drafts(updates, origin_of(document.path))


def open_text(document: Bilingual, position: int, editable: Collection[Status]) -> str | None:
    segment = document.segments[position]
    if segment.status is Status.EMPTY:
        return (
            segment.candidate if segment.candidate and document.accepts(position, segment.candidate) else None
        )
    return segment.target if segment.status in editable and segment.status is not Status.LOCKED else None


def raw_mt(
    segment: Segment, text: str, draft: Draft | None, finished: bool, editable: Collection[Status]
) -> str | None:
    """Our own output gives way to the MT that it was made from. None if a person has typed over either.

    Many tools leave the status alone until a segment is confirmed, so only the text tells.
    """
    if draft is None or text == draft.mt:
        return text
    if draft.is_ours(text):
        return draft.mt if draft.is_from_its_mt(text) else text
    unsure = segment.status is Status.UNMARKED or (segment.status is Status.MT and bool(draft.outputs))
    return None if unsure and not finished and Status.HUMAN_DRAFT not in editable else text


def what_fits(
    document: Bilingual, position: int, text: str, mt: str, suggested: Suggestion
) -> tuple[str, Suggestion]:
    """Drops the edits that would break a code or pass a length limit."""
    if not document.accepts(position, mt):
        return text, Suggestion(text)
    kept: list[Edit] = []
    for edit in sorted(suggested.edits, key=lambda edit: -edit.confidence):
        # Half of a confirmed translation is nobody's text.
        if edit.proposer != "repeat" and document.accepts(position, apply_edits(mt, [*kept, edit])):
            kept.append(edit)
    return mt, suggestion(mt, kept)


def _note(row: Row) -> str:
    by_reason: dict[str, list[str]] = {}
    for edit in row.suggestion.edits:
        by_reason.setdefault(edit.reason, []).append(describe(edit.original, edit.replacement))
    return " ".join(f"{', '.join(changes)}: {reason}" for reason, changes in by_reason.items())
