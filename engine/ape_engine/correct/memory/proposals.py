"""Turns the rules that a segment calls for into the smallest edits that carry them out."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from ape_engine.correct.memory.rules import rewrite
from ape_engine.correct.memory.store import context
from ape_engine.correct.memory.support import Support, supports
from ape_engine.profile.index import Index
from ape_engine.text.keys import CONTEXT, Keyed
from ape_engine.text.tags import closes, opens
from ape_engine.text.tokens import Tokens, is_word, with_digits

_NUMBER = re.compile(r"\d+")


@dataclass(slots=True)
class Proposal:
    """Replaces `mt.text[start:end]`, which holds the words `first` up to `stop`, with `replacement`."""

    start: int
    end: int
    replacement: str
    first: int
    stop: int
    words: list[str]  # of the replacement
    is_style: bool  # it touches only spaces and punctuation
    supports: list[Support] = field(default_factory=list)  # the shortest window first

    def anchor(self, support: Support) -> int:
        """How many words of the support's window the edit leaves as they are."""
        return support.stop - support.first - (self.stop - self.first)


def propose(index: Index, source: str, mt: Keyed, found: list[tuple[int, int, int]]) -> list[Proposal]:
    proposals: dict[tuple[int, int, str], Proposal] = {}
    for support in supports(index, mt, found):
        if (proposal := proposal_for(mt, support)) and _keeps_numbers(proposal, source, mt):
            place = proposal.start, proposal.end, proposal.replacement
            proposals.setdefault(place, proposal).supports.append(support)
    for proposal in proposals.values():
        proposal.supports.sort(key=lambda support: (support.stop - support.first, -len(support.cases)))
    return [proposal for proposal in proposals.values() if _has_a_chance(proposal, mt)]


def _has_a_chance(proposal: Proposal, mt: Keyed) -> bool:
    """Half of all proposals rest on one case in another context. Few of those are worth weighing."""
    if _guts(proposal, mt) and len({case[0] for each in proposal.supports for case in each.held}) == 1:
        return False
    for support in proposal.supports:
        held = [case[2] for case in support.held]
        if len(held) > 1 or (not proposal.anchor(support) and len(support.cases) <= 2):
            return True
        here = context(mt.marks, support.first, support.stop)
        if held[0][CONTEXT - 1] == here[CONTEXT - 1] or held[0][CONTEXT] == here[CONTEXT]:
            return True
    return False


def _guts(proposal: Proposal, mt: Keyed) -> bool:
    """Whether a third of the segment would go. Done once, that was most likely half of a rewrite."""
    lost = proposal.stop - proposal.first - len(proposal.words)
    return lost > 1 and 3 * lost >= len(mt) and not proposal.is_style


@lru_cache(maxsize=1 << 15)
def _tokens(text: str) -> Tokens:
    return Tokens(text)


def proposal_for(mt: Keyed, support: Support) -> Proposal | None:
    """The smallest edit that has the rule's effect, or None if it has none or would disturb a tag."""
    first, stop, rule = support[:3]
    if not rule.text:
        return _deletion(mt, first, stop)
    new = _tokens(rewrite(rule, mt, first, stop))
    words = new.words
    gaps = [_gap(mt, first, rule.gap_before), *new.gaps[1:-1], _gap(mt, stop, rule.gap_after)]
    head = tail = 0
    most = min(len(words), stop - first)
    while head < most and (words[head], gaps[head]) == (mt.words[first + head], mt.gaps[first + head]):
        head += 1
    while head + tail < most and (words[~tail], gaps[~tail]) == (
        mt.words[stop + ~tail],
        mt.gaps[stop - tail],
    ):
        tail += 1
    first, stop = first + head, stop - tail
    words, gaps = words[head : len(words) - tail], gaps[head : len(gaps) - tail]
    start, end = mt.gap_start(first), mt.start(stop)
    text = gaps[0] + "".join(map(str.__add__, words, gaps[1:]))
    if text == mt.text[start:end] or (first == stop and words and _inside_tag_edge(mt, first)):
        return None
    if start + len(gaps[0]) <= end and gaps[0] == mt.gaps[first]:
        start, text = start + len(gaps[0]), text[len(gaps[0]) :]
    if words and gaps[-1] == mt.gaps[stop] and end - len(gaps[-1]) >= start:
        end, text = end - len(gaps[-1]), text[: len(text) - len(gaps[-1])]
    return Proposal(start, end, text, first, stop, words, not any(map(is_word, words + mt.words[first:stop])))


def _gap(mt: Keyed, position: int, learned: str | None) -> str:
    """A segment's outer gaps and line breaks never change, and a space beside a tag never goes."""
    gap = mt.gaps[position]
    if learned is None or position in (0, len(mt)) or "\n" in gap or "\n" in learned:
        return gap
    return gap if not learned and (position in mt.fixed or position - 1 in mt.fixed) else learned


def _inside_tag_edge(mt: Keyed, position: int) -> bool:
    """There, nothing tells whether an inserted word belongs inside the tags or outside them."""
    after_opening = position - 1 in mt.fixed and opens(mt.words[position - 1])
    return after_opening or (position in mt.fixed and closes(mt.words[position]))


def _deletion(mt: Keyed, first: int, stop: int) -> Proposal | None:
    """Deletes the words with one of their two gaps."""
    left = mt.words[first - 1] if first else ""
    right = mt.words[stop] if stop < len(mt) else ""
    at_start, at_end = not left or opens(left), not right or closes(right)
    if at_start and at_end:
        return None
    before, after = mt.gaps[first], mt.gaps[stop]
    if at_start or at_end:
        keep_before = at_start
    elif (not before and left in "([{„“«") or (not after and not is_word(right) and stop not in mt.fixed):
        keep_before = len(before) < len(after)
    else:
        keep_before = len(before) >= len(after) and "\n" not in after
    span = (mt.start(first), mt.start(stop)) if keep_before else (mt.gap_start(first), mt.gap_start(stop))
    return Proposal(*span, "", first, stop, [], not any(map(is_word, mt.words[first:stop])))


def _keeps_numbers(proposal: Proposal, source: str, mt: Keyed) -> bool:
    """No edit brings in a number that the source lacks, or swaps or drops one that the source has."""
    old, new = _numbers(mt.text[proposal.start : proposal.end]), _numbers(proposal.replacement)
    if old == new:
        return True
    in_source = _numbers(source)
    spelled_out = not new and any(map(is_word, proposal.words))
    return new - old <= in_source and (spelled_out or not (old - new) & in_source)


def _numbers(text: str) -> set[str]:
    return set(map(with_digits, _NUMBER.findall(text)))
