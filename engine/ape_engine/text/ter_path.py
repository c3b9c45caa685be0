"""The cheapest path of insertions, deletions and substitutions, chosen as sacrebleu's TER chooses it.

Which shifts TER tries depends on how ties between paths are broken, and on a beam around the diagonal of the
table, so a library's alignment would give other totals. Each word arrives as one character. A row of the
table is kept as bit vectors of differences between neighbouring cells (Myers 1999), one bit to a column.
"""

import math

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

KEEP, SUBSTITUTE, DELETE, INSERT = "=", "s", "d", "i"

_BEAM = 25
_SAFE_DISTANCE = _BEAM - 2  # no path this cheap can reach the beam's edge

# The first column of a row, then the columns that are best entered diagonally, and those entered from above.
_Row = tuple[int, int, int]


def cheapest_path(hypothesis: str, reference: str) -> str:
    """One move for each step from `hypothesis` to `reference`, left to right."""
    head = tail = 0
    if Levenshtein.distance(hypothesis, reference, score_cutoff=_SAFE_DISTANCE) <= _SAFE_DISTANCE:
        tail = Postfix.similarity(hypothesis, reference)
        hypothesis, reference = hypothesis[: len(hypothesis) - tail], reference[: len(reference) - tail]
        head = Prefix.similarity(hypothesis, reference)
    rows = _table(hypothesis[head:], reference[head:])
    return _walk_back(hypothesis, reference, rows, head) + KEEP * tail


def _table(hypothesis: str, reference: str) -> list[_Row]:
    if not hypothesis or not reference:
        return []
    rows = []
    rises = falls = previous_start = previous_end = 0
    for word, (start, end, reach, walled) in zip(hypothesis, _beam(hypothesis, reference), strict=True):
        # Beyond the beam of the row above, cells are given costs that can tie with a real path but never win.
        columns = (1 << end - start) - 1
        rises = (rises | -1 << previous_end - previous_start) >> start - previous_start & columns
        falls >>= start - previous_start
        if walled:
            rises, falls = rises & ~1, falls | 1
        matches, found = 0, reference.find(word, start, reach)
        while found >= 0:
            matches |= 1 << found - start
            found = reference.find(word, found + 1, reach)
        level = ((matches & rises) + rises ^ rises) | matches | falls
        grows, shrinks = falls | ~(level | rises), rises & level
        reachable = (1 << reach - start) - 1
        rows.append((start, (matches | ~level) & reachable & ~walled, grows & reachable))
        grows = grows << 1 | 1
        rises, falls = (shrinks << 1 | ~(level | grows)) & columns, grows & level & columns
        previous_start, previous_end = start, end
    return rows


def _beam(hypothesis: str, reference: str) -> list[tuple[int, int, int, int]]:
    """For each row, the reference words `start:end` that the beam covers.

    Also `reach`, past which the row above offers no way in, and `walled`: 1 where the first cell has no
    diagonal neighbour in the beam.
    """
    height, length = len(hypothesis), len(reference)
    if length < _BEAM:
        return [(0, length, length, 0)] * height
    slope = length / height
    width = math.ceil(slope / 2 + _BEAM) if slope / 2 > _BEAM else _BEAM
    windows, previous_edge, previous_end = [], 0, length
    for row in range(1, height + 1):
        centre = int(row * slope)
        edge = max(centre - width, 0)
        end = length if row == height else min(centre + width - 1, length)
        windows.append((max(edge - 1, 0), end, min(previous_end + 1, end), int(0 < edge == previous_edge)))
        previous_edge, previous_end = edge, end
    return windows


def _walk_back(hypothesis: str, reference: str, rows: list[_Row], head: int) -> str:
    """Prefers a diagonal move, then a deletion. The first `head` words are equal and have no rows."""
    moves = []
    i, j = len(hypothesis) - 1, len(reference) - 1
    while i >= head and j >= head:
        start, diagonal, above = rows[i - head]
        column = 1 << j - head - start
        if diagonal & column:
            move = KEEP if hypothesis[i] == reference[j] else SUBSTITUTE
        else:
            move = DELETE if above & column else INSERT
        moves.append(move)
        i, j = i - (move != INSERT), j - (move != DELETE)
    while i != j:
        same = i >= 0 and j >= 0 and hypothesis[i] == reference[j]
        move = KEEP if same else DELETE if i > j else INSERT
        moves.append(move)
        i, j = i - (move != INSERT), j - (move != DELETE)
    return KEEP * (i + 1) + "".join(reversed(moves))
