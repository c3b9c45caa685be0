"""The memory's rules as a translator would read them."""

from typing import NamedTuple

from ape_engine.correct.memory.proposals import proposal_for
from ape_engine.correct.memory.rules import Rule
from ape_engine.correct.memory.store import Case, Past, find_windows
from ape_engine.correct.memory.support import Support
from ape_engine.profile.index import Index
from ape_engine.text.keys import Keyed


class Habit(NamedTuple):
    original: str
    replacement: str
    context: str  # the words that the rule looks for, where those are more than the original
    made: int
    seen: int


def habits(index: Index, least: int) -> list[Habit]:
    """The changes that were made at least `least` times, and more often than not. Commonest first."""
    found: dict[tuple[str, str], Habit] = {}
    with index.reading():
        for key, (_, cases) in index.windows.rows():
            if len(cases) >= least and (habit := _habit(index, key, cases, least)):
                found[habit[:2]] = max(found.get(habit[:2], habit), habit, key=_rank)
    return sorted(found.values(), key=_rank, reverse=True)


def _rank(habit: Habit) -> tuple[int, int, int]:
    return habit.made, -len(habit.context), -habit.seen


def _habit(index: Index, key: int, cases: tuple[Case, ...], least: int) -> Habit | None:
    outcomes = [case[1] for case in cases]
    rule = max((outcome for outcome in outcomes if not isinstance(outcome, int)), key=outcomes.count)
    held = [case for case in cases if case[1] == rule]
    if len(held) < least or 2 * len(held) < len(cases):
        return None
    mt = Keyed(Past(*index.segments[held[0][0]]).mt or "")
    for first, stop, other in find_windows(index, [mt])[0]:
        if other == key and (edit := proposal_for(mt, Support(first, stop, Rule(*rule), cases, held, True))):
            context = mt.between(first, stop) if (edit.first, edit.stop) != (first, stop) else ""
            return Habit(mt.text[edit.start : edit.end], edit.replacement, context, len(held), len(cases))
    return None
