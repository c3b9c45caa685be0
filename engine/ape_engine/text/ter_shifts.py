"""TER's greedy search for phrases to move, with Tercom's limits. Each word arrives as one character."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import LCSseq, Levenshtein

from ape_engine.text.ter_path import DELETE, INSERT, KEEP, cheapest_path

MAX_WORDS = 1000  # ours: a longer segment is aligned without shifts, in linear time
_MAX_PHRASE = 10
_MAX_JUMP = 50
_MAX_TRIALS = 1000

_Words = TypeVar("_Words", str, list[int])


class Shift(NamedTuple):
    start: int
    length: int
    destination: int

    def landing(self) -> int:
        """Where the phrase starts once it has moved. Tercom reads a place inside the phrase as this one."""
        passed = self.destination > self.start + self.length
        return self.destination - self.length if passed else self.destination


def shifted(words: _Words, shift: Shift) -> _Words:
    start, end, landing = shift.start, shift.start + shift.length, shift.landing()
    rest = words[:start] + words[end:]
    return rest[:landing] + words[start:end] + rest[landing:]


def cost(path: str) -> int:
    return len(path) - path.count(KEEP)


def search(hypothesis: str, reference: str) -> tuple[list[Shift], str]:
    """The shifts to make, in order, and the path that leads from their result to the reference."""
    shifts: list[Shift] = []
    path = cheapest_path(hypothesis, reference)
    longest = max(len(hypothesis), len(reference))
    if longest > MAX_WORDS or cost(path) < 2:
        return shifts, path
    # No word order can bring the cost below the number of words that the two sides do not share.
    floor = longest - LCSseq.similarity("".join(sorted(hypothesis)), "".join(sorted(reference)))
    trials_left = _MAX_TRIALS
    while cost(path) > floor:
        trials = list(islice(_trials(hypothesis, reference, path), trials_left))
        trials_left -= len(trials)
        if not trials_left or not (best := _best(set(trials), hypothesis, reference, cost(path))):
            break
        shift, path = best
        shifts.append(shift)
        hypothesis = shifted(hypothesis, shift)
    return shifts, path


def _trials(hypothesis: str, reference: str, path: str) -> Iterator[Shift]:
    """Moves of a phrase that holds an error to a place where the reference has it and holds one too."""
    hypothesis_moves, reference_moves = path.replace(INSERT, ""), path.replace(DELETE, "")
    places = _places(path)
    for start, twin in _twins(hypothesis, reference):
        wrong_here = wrong_there = False
        for last in range(min(_MAX_PHRASE, len(hypothesis) - start, len(reference) - twin)):
            if hypothesis[start + last] != reference[twin + last] or places[twin + 1] == start + last + 1:
                break
            wrong_here = wrong_here or hypothesis_moves[start + last] != KEEP
            wrong_there = wrong_there or reference_moves[twin + last] != KEEP
            if wrong_here and wrong_there:
                for destination in set(places[twin : twin + last + 2]):
                    yield Shift(start, last + 1, destination)


def _places(path: str) -> list[int]:
    """Item `n` is the number of hypothesis words that the path has used after `n` reference words."""
    places, used = [0], 0
    for move in path:
        if move != INSERT:
            used += 1
        if move != DELETE:
            places.append(used)
    return places


def _twins(hypothesis: str, reference: str) -> Iterator[tuple[int, int]]:
    for start, word in enumerate(hypothesis):
        twin = reference.find(word, start - _MAX_JUMP if start > _MAX_JUMP else 0, start + _MAX_JUMP + 1)
        while twin >= 0:
            yield start, twin
            twin = reference.find(word, twin + 1, start + _MAX_JUMP + 1)


def _best(trials: set[Shift], hypothesis: str, reference: str, to_beat: int) -> tuple[Shift, str] | None:
    """The cheapest trial and its path; among equals the longest, then the earliest.

    The plain edit distance is quick, and is below the path's cost only where the beam binds. So trials are
    ranked by it, and paths are found only until no later trial could win.
    """
    ranked = sorted(
        (Levenshtein.distance(shifted(hypothesis, trial), reference), -trial.length, trial)
        for trial in trials
    )
    best, best_rank = None, (to_beat, -_MAX_PHRASE - 1, Shift(0, 0, 0))
    for distance, shortness, trial in ranked:
        if (distance, shortness, trial) > best_rank:
            break
        path = cheapest_path(shifted(hypothesis, trial), reference)
        if (rank := (cost(path), shortness, trial)) < best_rank:
            best, best_rank = (trial, path), rank
    return best
