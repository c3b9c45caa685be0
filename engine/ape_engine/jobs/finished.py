"""Learns from finished work: bilingual files, plain triplets and glossaries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ape_engine.correct.corrector import suggestion
from ape_engine.correct.decisions import verdicts
from ape_engine.correct.memory.follower import Progress
from ape_engine.editor import PostEditor
from ape_engine.errors import ApeError
from ape_engine.formats.bilingual import Bilingual
from ape_engine.formats.glossary import glossary_languages, read_glossary
from ape_engine.formats.plain import read_triplets
from ape_engine.jobs.desk import Desk, origin_of
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Draft, Entry, Learned, Place, place_of
from ape_engine.text.segment import CONFIRMED_STATUSES, OPEN_STATUSES, Segment, Status

_UNCONFIRMED = OPEN_STATUSES | {Status.HUMAN_DRAFT}
_NOT_MT = frozenset({Status.LOCKED, Status.TM_MATCH, Status.CONFIRMED_TM})
_LEFT_OUT = {Status.MT: "unconfirmed MT"}  # other statuses are their own reason
NO_MT = "no raw MT known"


@dataclass(slots=True)
class Lesson:
    """What a file taught. Its `triplets` and `tm_entries` are together `new`, `revised` or `unchanged`."""

    segments: int = 0
    triplets: int = 0
    tm_entries: Counter[str] = field(default_factory=Counter)  # by why they have no MT
    left_out: Counter[str] = field(default_factory=Counter)
    new: int = 0
    revised: int = 0
    unchanged: int = 0

    def count(self, learned: Learned) -> None:
        self.new += learned.new
        self.revised += learned.revised
        self.unchanged += learned.unchanged


class MtSource(Protocol):
    def of(self, pair: Pair, segment: Segment) -> str | None: ...


def pretranslation(segment: Segment) -> str | None:
    """The MT that a pre-translated file holds for a segment."""
    text = segment.candidate if segment.status is Status.EMPTY else segment.target
    return None if segment.status in _NOT_MT else text


class RawMt:
    """The MT in pre-translated files, found for a finished segment even if a tool renumbered it."""

    def __init__(self, desk: Desk, documents: Sequence[Bilingual]) -> None:
        self._texts: dict[Pair, dict[tuple[str, ...], set[str]]] = {}
        for document in documents:
            for pair, positions in desk.pairs_of(document).items():
                for segment in map(document.segments.__getitem__, positions):
                    self._add(pair, segment)

    def _add(self, pair: Pair, segment: Segment) -> None:
        if text := pretranslation(segment):
            for key in _looser_keys(segment):
                self._texts.setdefault(pair, {}).setdefault(key, set()).add(text)

    def of(self, pair: Pair, segment: Segment) -> str | None:
        for texts in (texts for own, texts in self._texts.items() if own.matches(pair)):
            for key in _looser_keys(segment):
                if len(found := texts.get(key, ())) == 1:
                    return next(iter(found))
        return None


def _looser_keys(segment: Segment) -> list[tuple[str, ...]]:
    place = place_of(segment)
    return [place, place[1:], place[2:]]


def learn_file(
    desk: Desk,
    path: Path,
    raw: MtSource | None = None,
    unconfirmed: bool = False,
    progress: Progress | None = None,
) -> Lesson:
    """With `unconfirmed`, drafts count as finished too: for tools that cannot mark a confirmation."""
    document = desk.read(path)
    lesson = Lesson(len(document.segments))
    for pair, positions in desk.pairs_of(document).items():
        editor = desk.editor(pair)
        reading = _Reading(editor, [document.segments[position] for position in positions], path, lesson)
        lesson.count(editor.record(list(reading.entries(pair, raw, unconfirmed)), progress))
    return lesson


class _Reading:
    """The segments of one pair in a finished file, with what the log knows of them."""

    def __init__(self, editor: PostEditor, segments: list[Segment], path: Path, lesson: Lesson) -> None:
        self._segments, self._origin, self._lesson = segments, origin_of(path), lesson
        self._file_name = Path(self._origin).name
        self._drafts = editor.drafts(list(map(place_of, segments)))
        self._places = [self._place(segment) for segment in segments]
        self._logged = {place: entry.mt for place, entry in editor.logged(self._places).items()}

    def _place(self, segment: Segment) -> Place:
        """A TMX has no name of its own. Two memories are two documents, unless one went out as a job."""
        place = place_of(segment)
        named = place.document or place in self._drafts
        return place if named else place._replace(document=self._file_name)

    def entries(self, pair: Pair, raw: MtSource | None, unconfirmed: bool) -> Iterator[Entry]:
        seen: set[tuple[str, str | None, str]] = set()
        for segment, place in zip(self._segments, self._places, strict=True):
            draft = self._drafts.get(place)
            mt = None
            if segment.status is not Status.CONFIRMED_TM:
                given = raw.of(pair, segment) if raw else None
                mt = draft.mt if draft else given or self._logged.get(place) or segment.candidate
            reason = _reason_to_leave_out(segment, draft, unconfirmed)
            repeated = (segment.source, mt, segment.target) in seen or (
                mt is None and (segment.source, "", segment.target) in seen
            )
            if reason or (repeated and place not in self._logged):
                self._lesson.left_out[reason or "repeat"] += 1
                continue
            seen.update(((segment.source, mt, segment.target), (segment.source, "", segment.target)))
            yield self._entry(segment, place, mt, draft)

    def _entry(self, segment: Segment, place: Place, mt: str | None, draft: Draft | None) -> Entry:
        if not mt:
            self._lesson.tm_entries["TM match" if segment.status is Status.CONFIRMED_TM else NO_MT] += 1
            return Entry(segment.source, None, segment.target, self._origin, place)
        self._lesson.triplets += 1
        if not draft:
            return Entry(segment.source, mt, segment.target, self._origin, place)
        shown = suggestion(mt, draft.edits)
        answers = verdicts(mt, shown, segment.target)
        return Entry(segment.source, mt, segment.target, self._origin, place, shown.text, answers)


def _reason_to_leave_out(segment: Segment, draft: Draft | None, unconfirmed: bool) -> str | None:
    if not segment.source.strip() or not segment.target.strip():
        return Status.EMPTY.value
    if segment.status in CONFIRMED_STATUSES:
        return None
    if draft and draft.is_ours(segment.target) and segment.status in _UNCONFIRMED:
        return "our own unreviewed output"
    if unconfirmed and segment.status in _UNCONFIRMED:
        is_untouched_mt = segment.status is Status.MT and not draft and not segment.candidate
        return _LEFT_OUT[Status.MT] if is_untouched_mt else None
    return _LEFT_OUT.get(segment.status, segment.status.value)


def learn_triplets(desk: Desk, stem: Path, progress: Progress | None = None) -> Lesson:
    triplets, origin = read_triplets(stem), origin_of(stem)
    document = Path(origin).name
    entries = [
        Entry(source, mt if mt.strip() else None, pe, origin, Place(document, str(line), source))
        for line, (source, mt, pe) in enumerate(triplets, 1)
        if source.strip() and pe.strip()
    ]
    without_mt = sum(entry.mt is None for entry in entries)
    empty = Counter({Status.EMPTY.value: len(triplets) - len(entries)})
    lesson = Lesson(len(triplets), len(entries) - without_mt, +Counter({NO_MT: without_mt}), +empty)
    lesson.count(desk.editor(desk.pair(stem)).record(entries, progress))
    return lesson


def learn_glossary(desk: Desk, path: Path) -> dict[Pair, int]:
    """Adds a glossary to each of the profile's pairs that it has. Gives the number of terms for each."""
    found, refusals = {}, []
    for pair in _glossary_pairs(desk, path):
        try:
            found[pair] = read_glossary(path, pair.source.tag, pair.target.tag)
        except ApeError as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    for pair, terms in found.items():
        desk.editor(pair).add_terms(terms, origin_of(path))
    return {pair: len(terms) for pair, terms in found.items()}


def _glossary_pairs(desk: Desk, path: Path) -> list[Pair]:
    """A glossary that names no languages serves one pair only: its terms must not reach another."""
    try:
        return [desk.pair(path)]
    except ApeError:
        languages = glossary_languages(path)
        if len(languages) > 1 and (known := desk.known_pairs()):
            return known
        if len(languages) == 2 and not any(desk.asked):
            return [desk.pair(path, *languages)]
        raise
