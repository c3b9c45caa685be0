"""How far a segment of an open job has come. These values pass between an editor's window and the engine."""

from enum import StrEnum
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ape_engine.text.edits import Edit, Suggestion, apply_edits


class Stage(StrEnum):
    OPEN = "open"  # nobody's text yet, so a better suggestion may replace it
    MATCH = "match"  # from a TM
    EDITED = "edited"
    CONFIRMED = "confirmed"
    LOCKED = "locked"


class Line(NamedTuple):
    """A segment as it was opened."""

    key: int  # the same for this segment in every state of the job
    source: str
    mt: str  # empty where none is known
    text: str
    stage: Stage
    source_lang: str
    target_lang: str
    max_length: int | None = None


class Work(NamedTuple):
    text: str
    stage: Stage
    suggestion: Suggestion | None = None  # what the translator was shown
    refused: frozenset[int] = frozenset()  # positions among its edits
    comment: str = ""

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.suggestion.edits if self.suggestion else ()

    def toggled(self, mt: str, position: int) -> "Work | None":
        """With that edit refused, or made again. None if the translator has typed over its place."""
        edit, is_made = self.edits[position], position not in self.refused
        made = [(n, each) for n, each in enumerate(self.edits) if n not in self.refused]
        start = edit.start + sum(
            len(each.replacement) - len(each.original) for n, each in made if n < position
        )
        old, new = (edit.replacement, edit.original) if is_made else (edit.original, edit.replacement)
        untyped = apply_edits(mt, (each for _, each in made))
        for kept in Indel.opcodes(untyped, self.text).as_matching_blocks():
            if kept.a <= start and start + len(old) <= kept.a + kept.size:
                place = kept.b + start - kept.a
                text = self.text[:place] + new + self.text[place + len(old) :]
                return self._replace(text=text, stage=Stage.EDITED, refused=self.refused ^ {position})
        return None
