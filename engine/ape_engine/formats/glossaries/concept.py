"""One meaning with its wordings in two languages, which every glossary layout comes down to."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from ape_engine.errors import ApeError
from ape_engine.text.segment import Term

_FORBIDDEN = re.compile(
    r"(?i)(?:deprecated|superseded|forbidden|prohibited|banned|blacklisted|rejected|obsolete|avoid"
    r"|not.?recommended|not.?allowed|(?:do.?not|don.t|never).?use|non.?term|verboten|interdit|prohibido|vietato)"
    r"(?:.?terms?)?(?:-admn-sts)?"
)


class Wording(NamedTuple):
    text: str
    status: str = ""
    note: str = ""

    @property
    def forbidden(self) -> bool:
        return says_forbidden(self.status)


def says_forbidden(status: str) -> bool:
    return bool(_FORBIDDEN.fullmatch(status.strip()))


def says_preferred(status: str) -> bool:
    return status.lower().startswith("preferred")


def terms_of(sources: Sequence[Wording], targets: Sequence[Wording]) -> Iterator[Term]:
    """Preferred targets come first. A source term counts whatever its status: authors use it anyway."""
    ranked = sorted(targets, key=lambda each: (each.forbidden, not says_preferred(each.status)))
    for source in sources or [Wording("")]:
        for target in ranked:
            if source.text or target.forbidden:
                composed = (
                    normalize("NFC", source.text),
                    normalize("NFC", target.text),
                )  # as MT spells accents
                yield Term(*composed, target.forbidden, target.note or source.note)


def lacks_pair(path: Path, present: Sequence[str], source_lang: str, target_lang: str) -> ApeError:
    return ApeError(
        f"{path}: has no terms from {source_lang} into {target_lang}; it names {', '.join(present[:12])}. "
        "Choose two of those with --source-lang and --target-lang, or correct the file's headings."
    )
