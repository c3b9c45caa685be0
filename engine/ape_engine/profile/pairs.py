"""Which of a profile's language pairs a request may see.

Each segment is logged under the tags that it came with. A request is for one variant of each language, and
sees that variant and the bare tag: `de-CH` sees `de-CH` and `de`, never `de-DE`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ape_engine.text.languages import Language, language


class Pair(NamedTuple):
    source: Language
    target: Language

    @classmethod
    def of(cls, source_lang: str, target_lang: str) -> "Pair":
        return cls(language(source_lang), language(target_lang))

    @classmethod
    def named(cls, name: str) -> "Pair":
        """The variant that `name` stands for."""
        sides = (side.split("_") for side in name.split("+"))
        return cls(*(Language(code, code, script, region, region) for code, script, region in sides))

    @property
    def name(self) -> str:
        return "+".join(f"{side.name}_{side.script}_{side.region}" for side in self)

    def matches(self, other: "Pair") -> bool:
        return self.source.matches(other.source) and self.target.matches(other.target)

    def __str__(self) -> str:
        return f"{self.source.tag} → {self.target.tag}"


def narrowed(request: Pair, known: Iterable[Pair]) -> Pair:
    """A bare tag stands for the only variant that the profile has of its language, if it has but one."""
    matching = [pair for pair in known if pair.matches(request)]
    sources, targets = [pair.source for pair in matching], [pair.target for pair in matching]
    return Pair(_narrowed(request.source, sources), _narrowed(request.target, targets))


def variant(request: Pair, known: Iterable[Pair]) -> Pair:
    """As `narrowed`, and then a tag that is still bare stands for its language's main variant."""
    return Pair(*(replace(side, region=side.region or side.main_region) for side in narrowed(request, known)))


def distinct(known: Sequence[Pair]) -> list[Pair]:
    """One pair for each variant that the profile serves."""
    return list({variant(pair, known).name: narrowed(pair, known) for pair in known}.values())


def _narrowed(side: Language, known: list[Language]) -> Language:
    regional = {other.region: other for other in known if other.region}
    return next(iter(regional.values())) if not side.region and len(regional) == 1 else side
