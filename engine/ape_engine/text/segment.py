"""The values that pass between files, the editor and the log."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

LONGEST_SEGMENT = 5000  # characters; a longer one is not learned from, but matched and replaced whole
LONGEST_CHECKED = 100_000  # a longer one gets no repairs, glossary edits or QA either


class Triplet(NamedTuple):
    source: str
    mt: str
    pe: str


class Status(StrEnum):
    """Whose text a target is. The values are the reasons that summaries count."""

    MT = "machine translation"
    UNMARKED = "unconfirmed"  # of unknown origin; a bare `translated` is no confirmation
    EMPTY = "empty"  # or a placeholder copy of the source
    HUMAN_DRAFT = "human draft"
    TRACKED = "tracked changes"
    TM_MATCH = "TM match"
    CONFIRMED = "confirmed"
    CONFIRMED_TM = "confirmed TM match"  # never paired with MT: its edits correct a match, not an engine
    REJECTED = "rejected"
    LOCKED = "locked"  # or not translatable


OPEN_STATUSES = frozenset({Status.MT, Status.UNMARKED})  # nobody's work yet
CONFIRMED_STATUSES = frozenset({Status.CONFIRMED, Status.CONFIRMED_TM})


@dataclass(frozen=True, slots=True)
class Segment:
    """One segment of a bilingual file. Its texts hold inline codes in the neutral form of `codes`."""

    document: str  # what the file itself calls the document, so it survives renaming; may be empty
    unit: str  # stays the same from the pre-translated file to the finished one
    source: str
    target: str
    source_lang: str  # as the file spells it; empty where the file does not say
    target_lang: str
    status: Status
    candidate: str | None = None  # the unit's own MT candidate
    max_length: int | None = None  # in characters


@dataclass(frozen=True, slots=True)
class Term:
    """A glossary entry. A forbidden term with no source is forbidden in every segment."""

    source: str
    target: str
    forbidden: bool = False
    note: str = ""
