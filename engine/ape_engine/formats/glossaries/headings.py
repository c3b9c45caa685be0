"""What a column's heading says that it holds."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, localedata

from ape_engine.formats.glossaries.concept import says_forbidden
from ape_engine.formats.language_tags import tags_match
from ape_engine.text.languages import primary_subtag


class Role(Enum):
    """The values are the words for each, and the first role with a word in the heading is its role."""

    FORBIDDEN = "forbidden deprecated prohibited banned avoid verboten interdit prohibido"
    STATUS = "status state statut estado"
    NOTE = "note notes comment comments definition description remark remarks kommentar hinweis commentaire"
    TARGET = "target tgt trg translation ziel zielsprache übersetzung cible traduction destino traducción"
    SOURCE = "source src original quelle ausgangssprache quellsprache origen"
    TERM = "term terms text begriff terme término language lang preferred approved word phrase"


class Heading(NamedTuple):
    role: Role | None = None
    language: str = ""


_NAMING_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "ja", "zh", "ko")
_VARIETIES = {"uk": "GB", "usa": "US", "simplified": "Hans", "traditional": "Hant", "prc": "CN"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_](?:[a-z]{2}|\d{3}))?", re.IGNORECASE)
_WORD = re.compile(r"[^\s()\[\]:,/_.*?!-]+")
_ROLE_WORDS = frozenset(word for role in Role for word in role.value.split())


def heading_of(cell: str, languages: tuple[str, ...]) -> Heading:
    """`languages` are the ones asked for. Each may also be named in either of them."""
    if says_forbidden(cell.rstrip("?!:")):
        return Heading(Role.FORBIDDEN)
    words = _WORD.findall(cell.casefold())
    role = next((role for role in Role if not set(role.value.split()).isdisjoint(words)), None)
    rest = [word for word in words if word not in _ROLE_WORDS]
    language = _tag(cell, languages) or _tag("-".join(rest), languages) or _named(rest, languages)
    if rest and not language:  # "Source file" and "Term type" hold no terms, but "Usage note" is a note
        return Heading(role if role in (Role.FORBIDDEN, Role.STATUS, Role.NOTE) else None)
    return Heading(role or (Role.TERM if language else None), language)


def _tag(text: str, languages: tuple[str, ...]) -> str:
    """Most words of three letters are some language's tag, so those count only if they were asked for."""
    if not (found := _TAG.fullmatch(text)):
        return ""
    is_common = len(found[1]) == 2 and found[1].lower() in Locale("en").languages
    return text if is_common or any(tags_match(text, each) for each in languages) else ""


def _named(words: list[str], languages: tuple[str, ...]) -> str:
    """The tag for "German", "Deutsch" or "English (United States)"."""
    names, regions = _names(languages)
    for split in range(min(len(words), 4), 0, -1):
        name, rest = " ".join(words[:split]), " ".join(words[split:])
        if name not in names:
            continue
        tag, spelled = names[name], "-".join(words[split:])
        if not rest or "-" in tag:
            return tag
        if tags_match(spelled, tag):  # "German (de-AT)"
            return spelled
        if rest in regions:
            return f"{tag}-{regions[rest]}"
    return ""


@lru_cache(maxsize=8)
def _names(languages: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    own = map(primary_subtag, languages)
    locales = [Locale(name) for name in dict.fromkeys((*_NAMING_LANGUAGES, *own)) if localedata.exists(name)]
    names = {
        _plain(name): tag.replace("_", "-") for each in locales[::-1] for tag, name in each.languages.items()
    }
    regions = {_plain(name): region for each in locales for region, name in each.territories.items()}
    return names, regions | {region.lower(): region for region in regions.values()} | _VARIETIES


def _plain(name: str) -> str:
    return " ".join(_WORD.findall(name.casefold()))
