"""Which rules a segment's windows call for, with the cases for and against each."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ape_engine.correct.memory.rules import KEPT, LEFT, OTHER, RIGHT, Outcome, Rule
from ape_engine.correct.memory.store import Case, context
from ape_engine.profile.index import Index
from ape_engine.text.keys import CONTEXT, Keyed

_LEAST_RATE = 0.2  # rules that hold more rarely are not worth the judge's time
_PATIENCE = 4  # a window that was left alone this often in a row proposes nothing
_HABIT, _TURN = 0.7, 3  # a rule that held this often ends when so many segments in a row go one other way

_Evidence = tuple[Rule, tuple[Case, ...], list[Case], bool]


class Support(NamedTuple):
    """A window whose rule leads to a proposal."""

    first: int
    stop: int
    rule: Rule
    cases: tuple[Case, ...]
    held: list[Case]  # those that followed the rule
    same_shape: bool  # else the cases differ from this segment in letter case or spacing

    @property
    def rate(self) -> float:
        """How often the rule held. One case against is assumed, so that a long record beats a short one."""
        return len(self.held) / (len(self.cases) + 1)


def supports(index: Index, mt: Keyed, found: list[tuple[int, int, int]]) -> list[Support]:
    """Once the translator has turned from a habit, its older cases count in no window around it either."""
    derived, shapes = index.windows.derived, mt.shapes if found else ""
    called, turns = [], []
    for first, stop, key in found:
        by_shape, shape = derived.setdefault(key, {}), shapes[first:stop]
        if shape not in by_shape:
            by_shape[shape] = _read(index.windows[key][1], shape)
        turned, evidence = by_shape[shape]
        if turned:
            turns.append((first, stop, turned))
        for each in evidence:
            called.append(Support(first, stop, *each))
    return [
        support
        for support in called
        if not _splits_a_term(support, mt)
        and not any(
            support.first <= first and stop <= support.stop and support.held[0][0] < turned
            for first, stop, turned in turns
        )
    ]


def _read(cases: tuple[Case, ...], shape: str) -> tuple[int, list[_Evidence]]:
    """The segment at which the translator changed their ways, if any, and the rules since."""
    alike = tuple([case for case in cases if case[3] == shape])
    outcomes = [case[1] for case in alike]
    since = alike[: _since_turn(outcomes)]
    if since and len({case[0] for case in since}) >= _TURN:
        return since[-1][0], [(rule, since, held, True) for rule, held in _live_rules(since)]
    own = [(rule, alike, held, True) for rule, held in _live_rules(alike)]
    has_few = len(alike) < min(3, len(cases)) and "A" not in shape
    return 0, [*own, *_borrowed(cases, shape)] if has_few else own


def _since_turn(outcomes: list[Outcome]) -> int:
    """How many of the latest cases agree in breaking with a habit."""
    if outcomes[:_TURN] != outcomes[:1] * _TURN or outcomes[:1] in ([], [OTHER]):
        return 0
    run = len(list(next(groupby(outcomes))[1]))
    before = outcomes[run : run + 2 * _PATIENCE]
    needed = max(2, _HABIT * len(before))
    if _rules_among(before) < needed:
        return 0
    return run if any(before.count(habit) >= needed for habit in before if habit not in (KEPT, OTHER)) else 0


def _rules_among(outcomes: list[Outcome]) -> int:
    return len(outcomes) - outcomes.count(KEPT) - outcomes.count(OTHER)


def _borrowed(cases: tuple[Case, ...], shape: str) -> Iterator[_Evidence]:
    """Rules from cases in another letter case or spacing. A word all in capitals borrows none."""
    for rule, held in _live_rules(cases):
        portable = rule.follows_case or not shape[0].isalpha()
        if portable and all(case[3] != shape for case in held):
            yield rule, cases, held, False


def _live_rules(cases: tuple[Case, ...]) -> list[tuple[Rule, list[Case]]]:
    """The rules that hold often, or have held lately, each with its cases."""
    outcomes = [case[1] for case in cases]
    latest, least = outcomes[:_PATIENCE], _LEAST_RATE * (len(cases) + 1)
    if latest.count(KEPT) == len(latest) or (_rules_among(outcomes) < least and _rules_among(latest) < 2):
        return []
    held: dict[Rule, list[Case]] = {}
    for case in cases:
        if not isinstance(case[1], int):
            held.setdefault(case[1], []).append(case)
    return [
        (Rule(*rule), own) for rule, own in held.items() if len(own) >= least or latest[:3].count(rule) > 1
    ]


def _splits_a_term(support: Support, mt: Keyed) -> bool:
    """Whether the change was only ever made along with one to a neighbour that this segment lacks."""
    held = support.held
    if held[0][0] == held[-1][0] or not held[0][4]:
        return False
    here = context(mt.marks, support.first, support.stop)
    return any(
        held[0][2][near] != here[near]
        and all(case[4] & side and case[2][near] == held[0][2][near] for case in held)
        for side, near in ((LEFT, CONTEXT - 1), (RIGHT, CONTEXT))
    )
