"""Which of a profile's language pairs a request may see.

Each segment is logged under the tags that it came with. A bare target tag is its language's main variant
and no other, because clients send one job as both `fr` and `fr-CA`. A bare source tag goes with any
region.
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
        return self.source.matches(other.source) and _regional(self.target).matches(_regional(other.target))

    def __str__(self) -> str:
        return f"{self.source.tag} → {self.target.tag}"


def narrowed(request: Pair, known: Iterable[Pair]) -> Pair:
    """A bare source tag stands for the only variant of its language in the profile, if there is but one."""
    regional = {
        pair.source.region: pair.source for pair in known if pair.source.region and pair.matches(request)
    }
    return Pair(regional.popitem()[1], request.target) if len(regional) == 1 else request


def variant(request: Pair, known: Iterable[Pair]) -> Pair:
    """As `narrowed`, with a region on both sides."""
    return Pair(*map(_regional, narrowed(request, known)))


def distinct(known: Sequence[Pair]) -> list[Pair]:
    """One pair for each variant that the profile serves."""
    return list({variant(pair, known).name: narrowed(pair, known) for pair in known}.values())


def _regional(side: Language) -> Language:
    return side if side.region else replace(side, region=side.main_region)
