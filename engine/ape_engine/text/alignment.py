"""Pairs the stretches of an MT segment with what the translator made of them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ape_engine.text.tokens import Tokens, is_word, shortest_word

SHORT_WORD = 3  # letters; most such words are articles and the like
_NEAR = 4  # words
_ALIKE = 0.55  # the character similarity from which two words count as forms of one word
_LONGEST_REFINED = 8  # words; the inside of a longer change is a rewrite, not a row of small edits


class Block(NamedTuple):
    """Words `first` up to `stop` of the MT became words `pe_first` up to `pe_stop` of the post-edit."""

    first: int
    stop: int
    pe_first: int
    pe_stop: int


class Alignment:
    """`changes` are the stretches that differ, and `pieces` the same, cut as finely as likeness allows."""

    def __init__(self, mt: Tokens, pe: Tokens) -> None:
        self.mt, self.pe = mt, pe
        self.kept = [False] * len(mt)
        self.changes: list[Block] = []
        self.pieces: list[Block] = []
        self.respaced: list[int] = []  # gaps that differ between two kept words
        self._firsts: dict[int, int] = {}
        self._stops: dict[int, int] = {}
        self._runs = _kept_runs(mt.words, pe.words)
        position = pe_position = 0
        for first, pe_first, size in self._runs:
            if (position, pe_position) != (first, pe_first):
                self._add_change(Block(position, first, pe_position, pe_first))
            self._add_kept(first, pe_first, size)
            position, pe_position = first + size, pe_first + size
        for block in self.pieces:
            self._attach(block)

    def matches(self) -> list[tuple[int, int]]:
        """The position of each kept word, in the MT and in the post-edit."""
        return [
            (first + step, pe_first + step) for first, pe_first, size in self._runs for step in range(size)
        ]

    def counterpart(self, first: int, stop: int) -> tuple[int, int] | None:
        """The post-edit's words for these MT words, with any that were inserted next to a kept edge.

        None where an edge falls inside a change that could not be cut there.
        """
        if first in self._firsts and stop in self._stops:
            return self._firsts[first], self._stops[stop]
        return None

    @cached_property
    def moves(self) -> list[tuple[int, int]]:
        """The MT and post-edit positions of words that went elsewhere. Short ones may match by chance."""
        arrivals: dict[str, list[int]] = {}
        for change in self.changes:
            for position in range(change.pe_first, change.pe_stop):
                arrivals.setdefault(_whole_word(self.pe, position), []).append(position)
        moves = []
        for change in self.changes:
            for position in range(change.first, change.stop):
                word, expected = _whole_word(self.mt, position), change.pe_first + position - change.first
                if is_word(word) and word in arrivals:
                    distance, arrival = min((abs(place - expected), place) for place in arrivals[word])
                    if distance <= _NEAR or len(word) > SHORT_WORD:
                        moves.append((position, arrival))
        return moves

    def _add_kept(self, first: int, pe_first: int, size: int) -> None:
        self.kept[first : first + size] = [True] * size
        for offset in range(size):
            self._firsts[first + offset] = pe_first + offset
            self._stops[first + offset + 1] = pe_first + offset + 1
            if offset and self.mt.gaps[first + offset] != self.pe.gaps[pe_first + offset]:
                self.respaced.append(first + offset)

    def _add_change(self, change: Block) -> None:
        self.changes.append(change)
        if any(shortest_word(word) > 1 for word in self.mt.words[change.first : change.stop]):
            self.pieces += _split_at_punctuation(self.mt.words, self.pe.words, change)
            return
        for block in _split_at_likenesses(self.mt.words, self.pe.words, change):
            self.pieces.append(block)
            size = block.stop - block.first
            if 1 < size == block.pe_stop - block.pe_first <= 3:
                pairs = zip(range(block.first, block.stop), range(block.pe_first, block.pe_stop), strict=True)
                self.pieces += (Block(i, i + 1, j, j + 1) for i, j in pairs)

    def _attach(self, block: Block) -> None:
        first, stop, pe_first, pe_stop = block
        if first < stop:
            self._firsts[first], self._stops[stop] = pe_first, pe_stop
            return
        if first < len(self.kept) and self.kept[first]:
            self._firsts[first] = pe_first
        if first and self.kept[first - 1]:
            self._stops[first] = pe_stop


def _whole_word(text: Tokens, position: int) -> str:
    return "".join(text.words[position : position + shortest_word(text.words[position])])


def _kept_runs(mt: Sequence[str], pe: Sequence[str]) -> list[tuple[int, int, int]]:
    """Where each run of kept words starts on both sides, and its length. The last run is empty.

    A character that two different words happen to share, as 用户 and 使用者 do, is not kept.
    """
    *runs, last = Indel.opcodes(mt, pe).as_matching_blocks()
    return [
        (first, pe_first, size)
        for first, pe_first, size in runs
        if size >= min(map(shortest_word, mt[first : first + min(size, 3)]))
        or first == pe_first == 0
        or (first + size, pe_first + size) == (last.a, last.b)
    ] + [(last.a, last.b, 0)]


def _split_at_punctuation(mt: Sequence[str], pe: Sequence[str], block: Block) -> list[Block]:
    """Where there are no spaces, only a change of punctuation at an end is known to be a piece apart."""
    first, stop, pe_first, pe_stop = block
    pieces = []
    if min(stop - first, pe_stop - pe_first) > 1 and not is_word(mt[first]) and not is_word(pe[pe_first]):
        pieces.append(Block(first, first + 1, pe_first, pe_first + 1))
        first, pe_first = first + 1, pe_first + 1
    if (
        min(stop - first, pe_stop - pe_first) > 1
        and not is_word(mt[stop - 1])
        and not is_word(pe[pe_stop - 1])
    ):
        stop, pe_stop = stop - 1, pe_stop - 1
        pieces.append(Block(stop, stop + 1, pe_stop, pe_stop + 1))
    return [*pieces, Block(first, stop, pe_first, pe_stop)]


def _split_at_likenesses(mt: Sequence[str], pe: Sequence[str], block: Block) -> Iterator[Block]:
    """Cuts a change around its most alike pair of words, and then each side in the same way."""
    first, stop, pe_first, pe_stop = block
    size, pe_size = stop - first, pe_stop - pe_first
    if size and pe_size and size + pe_size > 2 and max(size, pe_size) <= _LONGEST_REFINED:
        likeness, i, j = max(
            (Indel.normalized_similarity(mt[i].lower(), pe[j].lower()), i, j)
            for i in range(first, stop)
            for j in range(pe_first, pe_stop)
        )
        if likeness >= _ALIKE:
            yield from _split_at_likenesses(mt, pe, Block(first, i, pe_first, j))
            yield Block(i, i + 1, j, j + 1)
            yield from _split_at_likenesses(mt, pe, Block(i + 1, stop, j + 1, pe_stop))
            return
    if size or pe_size:
        yield block
