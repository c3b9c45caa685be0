"""Divides a log into the segments that an adapter is trained on and those that it is judged by."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ape_engine.profile.records import Logged
from ape_engine.text.segment import LONGEST_SEGMENT
from ape_engine.text.tags import plain

FEWEST_POST_EDITS, FEWEST_TM_ENTRIES = 300, 1_000
MOST_ENTRIES = 30_000  # the latest of each kind; more would not fit any time budget
_WITH_TM = 15_000  # TM entries fill the training set up to this size
_HELD_SHARE, _FEWEST_HELD, _MOST_HELD, _HELD_PER_MINUTE = 0.25, 100, 1_500, 100
_STRANGERS = 3  # other segments' translations with which each MT is compared
_RELATED = 0.3  # the share of character trigrams from which two texts are related, whatever the others share
_MOST_MISMATCHED = 0.3
_NOT_LETTERS = re.compile(r"[\W\d_]+")


class Split(NamedTuple):
    triplets: list[Logged]
    translations: list[Logged]  # TM entries, the latest first
    held_back: list[Logged]


class Unfit(Exception):
    """The log cannot teach an adapter. Where it is too small, `needed` more post-edits would do."""

    def __init__(self, reason: str, needed: int = 0) -> None:
        super().__init__(reason)
        self.needed = needed

    @classmethod
    def for_lack(cls, post_edits: int, tm_entries: int) -> "Unfit":
        needed = FEWEST_POST_EDITS - post_edits
        return cls(
            f"It takes {needed:,} more post-edited segments ({FEWEST_POST_EDITS} in all, repeats aside), "
            f"or {FEWEST_TM_ENTRIES - tm_entries:,} more TM entries. The edit memory works meanwhile.",
            needed,
        )


def split(entries: Sequence[Logged], minutes: float) -> Split:
    """Holds back the latest work, since that is most like the next. A repeat stays with its first use."""
    usable = [each for each in entries if max(len(text or "") for text in each[1:]) <= LONGEST_SEGMENT]
    latest = {(plain(each.source), each.mt and plain(each.mt)): each for each in usable}
    triplets = _matched(sorted(each for each in latest.values() if each.mt))
    edited = {_likeness_key(each) for each in triplets}
    translations = sorted(
        each for each in latest.values() if not each.mt and _likeness_key(each) not in edited
    )
    judged = triplets
    if len(edited) < FEWEST_POST_EDITS:
        judged = translations
        if (known := len(set(map(_likeness_key, translations)))) < FEWEST_TM_ENTRIES:
            raise Unfit.for_lack(len(edited), known)
    groups: dict[str, Logged] = {}
    for each in judged:
        groups[_likeness_key(each)] = each  # its place is the first one's
    count = max(_FEWEST_HELD, int(min(_HELD_SHARE * len(groups), _MOST_HELD, _HELD_PER_MINUTE * minutes)))
    held = dict(list(groups.items())[-count:])
    triplets, translations = (
        [e for e in kind if _likeness_key(e) not in held] for kind in (triplets, translations)
    )
    return Split(triplets, translations[::-1][: max(0, _WITH_TM - len(triplets))], list(held.values()))


def _likeness_key(entry: Logged) -> str:
    """Equal for sources that differ only in numbers, punctuation, codes or letter case."""
    return _NOT_LETTERS.sub("", plain(entry.source).casefold())


def _matched(triplets: Sequence[Logged]) -> list[Logged]:
    """Without those whose translation is of another segment, as where files have slipped by a line."""
    wrong = mismatched([(each.mt or "", each.pe) for each in triplets])
    if len(triplets) >= _FEWEST_HELD and sum(wrong) > _MOST_MISMATCHED * len(triplets):
        raise Unfit(
            f"In {sum(wrong):,} of {len(triplets):,} segments the translation is no nearer to its MT "
            "than other segments' are. Check that the learned files line up, and forget those that do not."
        )
    return [each for each, is_wrong in zip(triplets, wrong, strict=True) if not is_wrong]


def mismatched(pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """For each MT and translation, whether they are unrelated, and a stranger's translation is as near."""
    found, step = [], len(pairs) // (_STRANGERS + 1)
    for number, (mt, pe) in enumerate(pairs):
        strangers = (pairs[number - step * turn][1] for turn in range(1, _STRANGERS + 1) if step)
        own = _overlap(mt, pe)
        found.append(own < _RELATED and any(_overlap(mt, other) >= own for other in strangers))
    return found


def _overlap(one: str, other: str) -> float:
    ours, theirs = ({text[n : n + 3] for n in range(len(text) or 1)} for text in (one.lower(), other.lower()))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
