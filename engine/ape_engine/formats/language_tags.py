"""Picks among the language tags of a multilingual file, some of which may be no tags at all."""

from collections.abc import Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element

from ape_engine.errors import ApeError
from ape_engine.text.languages import same_language


@lru_cache(maxsize=1024)
def tags_match(one: str, other: str) -> bool:
    try:
        return _spelled_alike(one, other) or same_language(one, other)
    except ApeError:
        return False


@lru_cache(maxsize=1024)
def pick_language(tags: Sequence[str], wanted: str) -> tuple[int, ...]:
    """The positions of `wanted` itself in `tags`, or else of those that mean the same language."""
    exact = tuple(index for index, tag in enumerate(tags) if _spelled_alike(tag, wanted))
    return exact or tuple(index for index, tag in enumerate(tags) if tags_match(tag, wanted))


def language_of(element: Element) -> str:
    """Older versions of TMX and TBX write `lang` for `xml:lang`."""
    return (element.get("xml:lang") or element.get("lang", "")).strip()


def _spelled_alike(one: str, other: str) -> bool:
    return one.lower().replace("_", "-") == other.lower().replace("_", "-")
