"""Adds confirmed segments to the index, takes them out again, and finds what it holds on a new one.

The rows:

- `windows`: a run of MT words that was once changed → `(lengths, cases)`. Its cases are the latest times
  that it occurred, changed or not, newest first. On a pair of words, `lengths` has bit n set if a window of
  n words starts so, which spares looking up every run of every segment.
- `grams`: a word or a pair of words → a `Gram`.
- `terms`: a source term → the number of sources that hold it.
- `segments`: a segment's number, which is the id of its first entry in the log → a `Past`.
- `twins`: a triplet's text → `(segment number, copies)`, so that repeats count once as evidence.
- `entries`: a log entry's id → its key in `twins`.

Each row is bounded, so neither learning nor suggesting slows as a profile grows.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, count
from typing import NamedTuple

from ape_engine.correct.memory.rules import KEPT, OTHER, Outcome, outcome, ties, windows
from ape_engine.profile.index import Index, State, Table
from ape_engine.text.alignment import Alignment
from ape_engine.text.keys import CONTEXT, FIXED_KEY, Keyed, extend, grams, pair_keys, source_terms, text_key
from ape_engine.text.tokens import Tokens

_CASES = 32  # to a window
_RECENT = 12  # segments to a gram

# The segment's number, the outcome, the marks of the words on both sides, the window's shapes, and its ties.
Case = tuple[int, Outcome, str, str, int]


class Gram(NamedTuple):
    in_mt: int = 0  # segments
    in_pe: int = 0
    in_both: int = 0
    recent_mt: tuple[int, ...] = ()
    recent_pe: tuple[int, ...] = ()


UNSEEN = Gram()


class Past(NamedTuple):
    terms: tuple[int, ...]
    marks: str
    shapes: str
    untouched: str  # a 1 for each MT word that was kept
    source: str
    mt: str | None
    pe: str


class Totals(NamedTuple):
    last: int = 0  # the newest segment's number
    segments: int = 0


def totals(index: Index) -> Totals:
    return Totals(*(index.state[State.TOTALS] or ()))


def twin_key(source: str, mt: str | None, pe: str) -> int:
    return text_key(f"{source}\0{mt}\0{pe}")


def find_windows(index: Index, segments: Iterable[Keyed]) -> list[list[tuple[int, int, int]]]:
    """For each segment, the first word, the stop and the key of each window that the index knows."""
    table = index.windows
    keyed = [(mt.keys, pair_keys(mt.keys)) for mt in segments]
    table.load(chain.from_iterable(chain.from_iterable(keyed)))
    runs = [_runs(table, singles, pairs) for singles, pairs in keyed]
    table.load(key for found in runs for _, _, key in found)
    return [[run for run in found if (row := table.get(run[2])) and row[1]] for found in runs]


def _runs(table: Table, singles: list[int], pairs: list[int]) -> list[tuple[int, int, int]]:
    runs = [(first, first + 1, singles[first]) for first in compress(count(), map(table.get, singles))]
    for first in compress(count(), map(table.get, pairs)):
        lengths = table[key := pairs[first]][0]
        runs.append((first, first + 2, key))
        for size in range(3, min(lengths.bit_length(), len(singles) - first + 1)):
            if singles[first + size - 1] == FIXED_KEY:
                break
            key = extend(key, singles[first + size - 1])
            if lengths >> size & 1:
                runs.append((first, first + size, key))
    return runs


def context(marks: str, first: int, stop: int) -> str:
    return marks[first : first + CONTEXT] + marks[stop + CONTEXT : stop + 2 * CONTEXT]


def add(index: Index, entry: int, source: str, mt: str | None, pe: str) -> None:
    """Indexes one entry of the log. Without an MT it is a TM entry: evidence, but no rules."""
    key = twin_key(source, mt, pe)
    index.entries.put(entry, key)
    if twin := index.twins[key]:
        index.twins.put(key, (twin[0], twin[1] + 1))
        return
    index.state.put(State.TOTALS, (entry, totals(index).segments + 1))
    index.twins.put(key, (entry, 1))
    keyed_mt, keyed_pe, terms = Keyed(mt or ""), Keyed(pe), source_terms(Tokens(source))
    untouched = _add_cases(index, entry, keyed_mt, keyed_pe) if mt else ""
    index.segments.put(entry, Past(tuple(terms), keyed_mt.marks, keyed_mt.shapes, untouched, source, mt, pe))
    _count(index, entry, terms, keyed_mt, keyed_pe, 1)


def remove(index: Index, entry: int) -> None:
    """Takes out an entry with its cases, and so every rule that rested on it alone."""
    if (key := index.entries[entry]) is None:
        return
    index.entries.put(entry, None)
    number, copies = index.twins[key]
    index.twins.put(key, (number, copies - 1) if copies > 1 else None)
    if copies > 1:
        return
    past = Past(*index.segments[number])
    mt = Keyed(past.mt or "")
    for _, _, window in find_windows(index, [mt])[0]:
        if row := index.windows[window]:
            _put_cases(index, window, tuple(case for case in row[1] if case[0] != number))
    _count(index, number, past.terms, mt, Keyed(past.pe), -1)
    index.segments.put(number, None)
    last, segments = totals(index)
    index.state.put(State.TOTALS, (last, segments - 1))


def _add_cases(index: Index, number: int, mt: Keyed, pe: Keyed) -> str:
    alignment = Alignment(mt, pe)
    known = {(first, stop): key for first, stop, key in find_windows(index, [mt])[0]}
    fresh = {
        mt.key(first, stop): (first, stop)
        for first, stop in sorted(windows(alignment).difference(known))
        if not isinstance(outcome(alignment, first, stop), int)
    }
    index.windows.load(fresh)
    earlier = _earlier_cases(index, mt, fresh) | {key: index.windows[key][1] for key in known.values()}
    for key, (first, stop) in fresh.items():
        _note_length(index, mt, first, stop)
        known.update(dict.fromkeys(_occurrences(mt, first, stop), key))
    cases: dict[int, list[Case]] = {}
    for (first, stop), key in known.items():
        if len(new := cases.setdefault(key, [])) < _CASES // 4:
            new.append(_case(alignment, mt, number, first, stop))
    for key, new in cases.items():
        _put_cases(index, key, (*new, *earlier[key])[:_CASES])
    return "".join("01"[kept] for kept in alignment.kept)


def _case(alignment: Alignment, mt: Keyed, number: int, first: int, stop: int) -> Case:
    result = outcome(alignment, first, stop)
    tied = 0 if result == KEPT else ties(alignment, first, stop)
    return number, result, context(mt.marks, first, stop), mt.shapes[first:stop], tied


def _occurrences(mt: Keyed, first: int, stop: int) -> Iterator[tuple[int, int]]:
    wanted, size = mt.marks[first + CONTEXT : stop + CONTEXT], stop - first
    position = mt.marks.find(wanted) - CONTEXT
    while position >= 0:
        if mt.keys[position : position + size] == mt.keys[first:stop]:
            yield position, position + size
        position = mt.marks.find(wanted, position + CONTEXT + 1) - CONTEXT


def _note_length(index: Index, mt: Keyed, first: int, stop: int) -> None:
    if stop - first > 2:
        head = mt.key(first, first + 2)
        lengths, cases = index.windows[head] or (0, ())
        index.windows.put(head, (lengths | 1 << stop - first, cases))


def _earlier_cases(index: Index, mt: Keyed, fresh: dict[int, tuple[int, int]]) -> dict[int, list[Case]]:
    """A new window starts with the times that its words occurred before anyone changed them so."""
    index.grams.load(grams(mt.exact_keys))
    holders = {key: _holders(index, mt, first, stop) for key, (first, stop) in fresh.items()}
    index.segments.load(number for numbers in holders.values() for number in numbers)
    wanted = {key: mt.marks[first + CONTEXT : stop + CONTEXT] for key, (first, stop) in fresh.items()}
    return {
        key: [case for number in numbers if (case := _earlier_case(index, number, wanted[key]))]
        for key, numbers in holders.items()
    }


def _holders(index: Index, mt: Keyed, first: int, stop: int) -> Iterable[int]:
    """Recent segments whose MT may hold these words: those that hold their rarest pair."""
    keys = mt.exact_keys[first + 1 : stop + 1]
    rows = (index.grams[key] or UNSEEN for key in (pair_keys(keys) or keys))
    recent: tuple[int, ...] = min(rows)[3]
    return recent


def _earlier_case(index: Index, number: int, wanted: str) -> Case | None:
    _, marks, shapes, untouched, *_ = index.segments[number]
    first = marks.find(wanted) - CONTEXT
    if first < 0:
        return None
    stop = first + len(wanted)
    result = OTHER if "0" in untouched[first:stop] else KEPT
    return number, result, context(marks, first, stop), shapes[first:stop], 0


def _put_cases(index: Index, key: int, cases: tuple[Case, ...]) -> None:
    """A window lives only while one of its cases holds a rule."""
    lengths = (index.windows[key] or (0,))[0]
    if all(isinstance(case[1], int) for case in cases):
        cases = ()
    index.windows.put(key, (lengths, cases) if lengths or cases else None)


def _count(index: Index, number: int, terms: Iterable[int], mt: Keyed, pe: Keyed, step: int) -> None:
    """Counts a segment's terms and grams in (`step` 1) or out (-1)."""
    index.terms.load(terms)
    for term in terms:
        index.terms.put(term, (index.terms[term] or 0) + step or None)
    of_mt, of_pe = set(grams(mt.exact_keys) if mt.words else ()), set(grams(pe.exact_keys))
    table = index.grams
    table.load(of_mt | of_pe)
    for key in of_mt | of_pe:
        in_mt, in_pe, in_both, recent_mt, recent_pe = table[key] or UNSEEN
        if key in of_mt:
            in_mt, recent_mt = in_mt + step, _recount(recent_mt, number, step)
            in_both += step * (key in of_pe)
        if key in of_pe:
            in_pe, recent_pe = in_pe + step, _recount(recent_pe, number, step)
        table.put(key, (in_mt, in_pe, in_both, recent_mt, recent_pe) if in_mt or in_pe else None)


def _recount(recent: tuple[int, ...], number: int, step: int) -> tuple[int, ...]:
    return (
        (number, *recent[: _RECENT - 1]) if step > 0 else tuple(other for other in recent if other != number)
    )
