"""Language tags as files spell them, and which of them may share data."""

from dataclasses import dataclass
from functools import lru_cache

import langcodes

from ape_engine.errors import ApeError


@dataclass(frozen=True, slots=True)
class Language:
    """A tag with its script made explicit. `region` is empty where the tag names none."""

    tag: str
    name: str
    script: str
    region: str
    main_region: str  # the one that CLDR assumes for a bare tag

    def matches(self, other: "Language") -> bool:
        """`de` matches `de-DE` and `de-AT`, which do not match each other."""
        regions_agree = self.region == other.region or not self.region or not other.region
        return (self.name, self.script) == (other.name, other.script) and regions_agree


@lru_cache(maxsize=512)
def language(tag: str) -> Language:
    try:
        parsed = langcodes.Language.get(tag.strip())
    except ValueError:
        parsed = None
    if parsed is None or not parsed.language:
        raise ApeError(f"{tag!r} is not a language tag. Use one such as de or pt-BR.")
    likely = parsed.maximize()
    return Language(
        parsed.to_tag(), parsed.language, likely.script or "", parsed.territory or "", likely.territory or ""
    )


def primary_subtag(tag: str) -> str:
    """`pt` for `pt_BR`. Unlike `language`, this takes a tag that is missing or malformed."""
    return tag.replace("_", "-").partition("-")[0].lower()


def same_language(one: str, other: str) -> bool:
    return language(one).matches(language(other))
