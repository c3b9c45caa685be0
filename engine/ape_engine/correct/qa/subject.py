"""What a check is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from ape_engine.correct.glossary import Glossary
from ape_engine.text.languages import primary_subtag
from ape_engine.text.segment import Segment

Fault = tuple[str, tuple[int, int] | None]  # a message, and its place in the target


@dataclass(frozen=True, slots=True)
class Subject:
    segment: Segment
    source: str
    target: str
    source_prose: str  # with placeholders and addresses masked
    target_prose: str
    glossary: Glossary
    other_targets: Sequence[str]

    @property
    def source_language(self) -> str:
        return primary_subtag(self.segment.source_lang)

    @property
    def target_language(self) -> str:
        return primary_subtag(self.segment.target_lang)
