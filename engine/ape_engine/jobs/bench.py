"""A job that is open in an editor: whose text each segment is, and how it is suggested, learned and saved."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ape_engine.correct.qa import Finding, check_segment
from ape_engine.editor import PostEditor
from ape_engine.errors import ChangedOnDisk
from ape_engine.formats.bilingual import Bilingual
from ape_engine.formats.document import Change
from ape_engine.formats.plain_document import PlainDocument
from ape_engine.formats.reading import read_bytes
from ape_engine.jobs.batch import open_text, raw_mt, what_fits
from ape_engine.jobs.desk import Desk, origin_of
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Draft, Logged, Place, place_of
from ape_engine.text.edits import Suggestion
from ape_engine.text.keys import text_key
from ape_engine.text.segment import CONFIRMED_STATUSES, OPEN_STATUSES, Segment, Status
from ape_engine.text.work import Line, Stage, Work

_STATUSES = {Stage.OPEN: Status.MT, Stage.CONFIRMED: Status.CONFIRMED}
_RIVALS = 20


class Bench:
    def __init__(self, desk: Desk, paths: Sequence[Path]) -> None:
        """`paths` is one bilingual file, or a source and its MT as plain lines."""
        self.desk = desk
        self.document: Bilingual = PlainDocument(*paths) if paths[1:] else desk.read_job(paths[0])
        self.path, self._digest = self.document.path, _digest(self.document.path)
        self._segments = self.document.segments
        self._positions = desk.pairs_of(self.document)
        self._pairs = [next(iter(self._positions))] * len(self._segments) if self._segments else []
        for pair, positions in list(self._positions.items())[1:]:
            for position in positions:
                self._pairs[position] = pair
        self.lines: list[Line] = []
        self.work: dict[int, Work] = {}  # where it is no longer as it was opened

    def __len__(self) -> int:
        return len(self._segments)

    def editor(self, index: int) -> PostEditor:
        return self.desk.editor(self._pairs[index])

    def _by_pair(self, indexes: Iterable[int]) -> dict[Pair, list[int]]:
        if len(self._positions) == 1:
            return {self._pairs[0]: list(indexes)}
        groups: dict[Pair, list[int]] = {}
        for index in indexes:
            groups.setdefault(self._pairs[index], []).append(index)
        return groups

    def read_on(self, count: int) -> list[Line]:
        """The next lines, so that the first can be shown before all are known."""
        start, found = len(self.lines), {}
        for pair, indexes in self._by_pair(range(start, min(start + count, len(self)))).items():
            editor, places = self.desk.editor(pair), [place_of(self._segments[index]) for index in indexes]
            drafts, named = editor.drafts(places), [self._named(place) for place in places]
            logged = editor.logged({*places, *named})
            for index, place, other in zip(indexes, places, named, strict=True):
                state = self._state(index, drafts.get(place), logged.get(place) or logged.get(other))
                limit = self._segments[index].max_length
                found[index] = Line(place.key, place.source, *state, pair.source.tag, pair.target.tag, limit)
        self.lines += (found[index] for index in sorted(found))
        return self.lines[start:]

    def _named(self, place: Place) -> Place:
        """As `ape learn` knows a TMX's segment that has no raw MT."""
        return place if place.document else place._replace(document=self.path.name)

    def _state(self, index: int, draft: Draft | None, logged: Logged | None) -> tuple[str, str, Stage]:
        """The raw MT, the text and the stage."""
        segment = self._segments[index]
        status, text = segment.status, segment.target
        known = (draft.mt if draft else (logged and logged.mt) or segment.candidate) or ""
        if status is Status.LOCKED:
            return "", text, Stage.LOCKED
        if status in CONFIRMED_STATUSES or (logged and logged.pe == text):
            return "" if status is Status.CONFIRMED_TM else known, text, Stage.CONFIRMED
        if status is Status.TM_MATCH:
            return "", text, Stage.MATCH
        if draft and _typed(text) in draft.outputs:
            return known, text, Stage.EDITED
        editable = OPEN_STATUSES | {status} if draft and draft.is_ours(text) else OPEN_STATUSES
        if not (start := open_text(self.document, index, editable)):
            return ("", text, Stage.OPEN) if status is Status.EMPTY else (known, text, Stage.EDITED)
        mt = raw_mt(segment, start, draft, False, OPEN_STATUSES)
        return (mt, start, Stage.OPEN) if mt else (known, text, Stage.EDITED)

    def work_of(self, index: int) -> Work:
        return self.work.get(index) or Work(self.lines[index].text, self.lines[index].stage)

    def suggest(self, indexes: Iterable[int]) -> dict[int, Suggestion]:
        """For open lines. One with no MT can still get a confirmed translation of its source."""
        found = {}
        for pair, own in self._by_pair(indexes).items():
            lines = [self.lines[index] for index in own]
            suggestions = self.desk.editor(pair).suggest_many((line.source, line.mt) for line in lines)
            for index, line, suggested in zip(own, lines, suggestions, strict=True):
                if suggested.text != line.text and not self.document.accepts(index, suggested.text):
                    suggested = what_fits(self.document, index, line.text, line.mt, suggested)[1]
                found[index] = suggested if line.mt or suggested.edits else Suggestion(line.text)
        return found

    @cached_property
    def repeats(self) -> dict[str, list[int]]:
        """The segments of each source that comes more than once."""
        found: dict[str, list[int]] = {}
        for index, segment in enumerate(self._segments):
            found.setdefault(segment.source, []).append(index)
        return {source: indexes for source, indexes in found.items() if len(indexes) > 1}

    def rivals(self, index: int) -> list[int]:
        """Some of the segments that should have the same translation."""
        same = self.repeats.get(self._segments[index].source, ())
        return [other for other in same[:_RIVALS] if self._pairs[other] == self._pairs[index]]

    def is_whole(self, index: int) -> bool:
        """Whether the file can hold the segment's text with its tags."""
        text = self.work_of(index).text
        return text == self._segments[index].target or self.document.accepts(index, text, by_hand=True)

    def confirm(self, index: int) -> None:
        line, work, editor = self.lines[index], self.work_of(index), self.editor(index)
        place = self._place(index)
        if line.mt and not editor.drafts([place]):
            editor.keep_drafts({place: Draft(line.mt)}, origin_of(self.path))
        editor.learn(
            line.source,
            line.mt,
            work.text,
            origin=origin_of(self.path),
            document=place.document,
            unit=place.unit,
            suggested=work.suggestion or Suggestion(line.mt),
            refused=[work.edits[position] for position in work.refused],
        )

    def withdraw(self, index: int) -> None:
        self.editor(index).withdraw(self._place(index))

    def _place(self, index: int) -> Place:
        place = place_of(self._segments[index])
        return place if self.lines[index].mt else self._named(place)

    def findings(self, index: int) -> list[Finding]:
        line, work = self.lines[index], self.work_of(index)
        if work.stage is Stage.LOCKED:
            return []
        others = list(dict.fromkeys(self.work_of(n).text for n in self.rivals(index) if n < len(self.lines)))
        segment = replace(
            self._segments[index],
            target=work.text,
            source_lang=line.source_lang,
            target_lang=line.target_lang,
        )
        return check_segment(
            segment, self.editor(index).glossary(), [text for text in others if text.strip()]
        )

    def save(self, path: Path, overwrite: bool = False) -> list[int]:
        """Gives the segments whose tags are not whole. Those stay in the file as they came."""
        if path == self.path and not overwrite and _digest(path) not in (self._digest, None):
            raise ChangedOnDisk(f"{path.name} has been changed by another program since it was opened.")
        broken = [index for index in sorted(self.work) if not self.is_whole(index)]
        changes = {
            index: self._change(index, segment)
            for index, segment in enumerate(self._segments)
            if index in self.work or self._is_ahead_of_the_file(index, segment)
        }
        for index in broken:
            del changes[index]
        self._keep_drafts(changes, path)
        self.document.write(path, changes)
        self.path, self._digest = path, _digest(path)
        return broken

    def _is_ahead_of_the_file(self, index: int, segment: Segment) -> bool:
        line = self.lines[index]
        is_confirmed = line.stage is Stage.CONFIRMED and segment.status not in CONFIRMED_STATUSES
        return is_confirmed or line.text != segment.target

    def new_comment(self, index: int) -> str:
        """Work that is restored after a crash may hold comments that were saved before it."""
        remarks = self.work_of(index).comment.splitlines()
        saved = [line for note in self.document.notes(index) for line in note.splitlines()] if remarks else []
        return "\n".join(
            each for each in remarks if not any(f": {line}".endswith(f": {each}") for line in saved)
        )

    def _change(self, index: int, segment: Segment) -> Change:
        work = self.work_of(index)
        comment = self.new_comment(index)
        if work.stage in (Stage.MATCH, Stage.LOCKED):
            return Change(segment.target, comment=comment)
        return Change(work.text, status=_STATUSES.get(work.stage, Status.HUMAN_DRAFT), comment=comment)

    def _keep_drafts(self, changes: Mapping[int, Change], path: Path) -> None:
        """So that no later run takes our text, or the translator's, for raw MT."""
        for pair, indexes in self._by_pair(index for index in changes if self.lines[index].mt).items():
            editor, places = self.desk.editor(pair), {index: self._place(index) for index in indexes}
            earlier, updates = editor.drafts(places.values()), {}
            for index, place in places.items():
                mt, work = self.lines[index].mt, self.work_of(index)
                draft = earlier.get(place) or Draft(mt)
                if work.stage is Stage.OPEN and work.suggestion:
                    draft = draft.after(mt, work.suggestion)
                elif work.stage is not Stage.OPEN:
                    draft = replace(draft, outputs=draft.outputs | {_typed(work.text)})
                if draft != earlier.get(place):
                    updates[place] = draft
            editor.keep_drafts(updates, origin_of(path))


def _typed(text: str) -> int:
    """Among a draft's outputs, this says that the text is a person's, where the file cannot."""
    return text_key(f"\0{text}")


def _digest(path: Path) -> bytes | None:
    return hashlib.sha256(read_bytes(path)).digest() if path.is_file() else None
