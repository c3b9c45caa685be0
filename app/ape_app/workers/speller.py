"""Checks spelling with the Hunspell dictionaries that are installed."""

import os
import re
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import regex

from ape_app.workers.worker import Worker, give_way
from ape_engine.profile.home import home
from ape_engine.text.languages import language
from ape_engine.text.placeholders import prose

_FOLDERS = (
    "/usr/share/hunspell",
    "/usr/share/myspell",
    "/usr/share/myspell/dicts",
    "/usr/local/share/hunspell",
    "~/Library/Spelling",
    "/Library/Spelling",
    "/Applications/LibreOffice.app/Contents/Resources/extensions",
    "C:/Program Files/LibreOffice/share/extensions",
)
_WORD = regex.compile(r"(?<![\w@#])\p{L}[\p{L}\p{M}]{1,39}(?:['’]\p{L}+)?(?!\w)")
_SUGGESTIONS = 3


def find_dictionary(tag: str) -> Path | None:
    """Its path without a suffix. `de` takes `de_DE`, or else any other German."""
    side = language(tag)
    folders: list[str | Path] = [
        home() / "dictionaries",
        *filter(None, os.environ.get("DICPATH", "").split(os.pathsep)),
        *_FOLDERS,
    ]
    found = [
        path.with_suffix("")
        for folder in folders
        for pattern in ("*.aff", "dict-*/*.aff")
        for path in sorted(Path(folder).expanduser().glob(pattern))
        if re.split("[_-]", path.stem)[0] == side.name and path.with_suffix(".dic").is_file()
    ]
    region = side.region or side.main_region
    return min(found, key=lambda path: region not in re.split("[_-]", path.name), default=None)


@cache
def _dictionary(tag: str) -> Any:
    from spylls.hunspell import Dictionary

    with suppress(OSError, ValueError, LookupError):
        return (path := find_dictionary(tag)) and Dictionary.from_files(str(path))
    return None


@lru_cache(maxsize=50_000)
def _is_known(tag: str, word: str) -> bool:
    return bool(_dictionary(tag).lookup(word.replace("’", "'")))


class Speller(Worker):
    def __init__(self) -> None:
        super().__init__()
        give_way()

    def misspelled(self, tag: str, text: str, source: str) -> list[tuple[int, int]] | None:
        """None with no dictionary. A word that the source has too is taken for a name."""
        if not _dictionary(tag):
            return None
        names = set(_WORD.findall(source))
        words = _WORD.finditer(prose(text))
        return [word.span() for word in words if word[0] not in names and not _is_known(tag, word[0])]

    def corrections(self, tag: str, words: list[str]) -> list[list[str]]:
        return [list(islice(_dictionary(tag).suggest(word), _SUGGESTIONS)) for word in words]
