import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ape_engine.formats.plain import read_triplets
from ape_engine.jobs.split import Unfit, mismatched, split
from ape_engine.profile.records import Logged
from toy_backbones import orders


def logged(rows):
    return [Logged(number, *row) for number, row in enumerate(rows, 1)]


def test_the_latest_quarter_is_held_back_as_far_as_the_time_allows():
    entries = logged(orders(800))
    assert split(entries, 40) == (entries[:600], [], entries[600:])
    assert split(entries, 1.5).held_back == entries[650:]


@settings(max_examples=15)
@given(st.integers())
def test_repeats_and_near_repeats_stay_on_one_side(seed):
    chance, rows = random.Random(seed), orders(500)
    variants = (str.upper, lambda text: f"{chance.randrange(99)}. {text}", lambda text: text[:-1], str)
    repeats = [
        (chance.choice(variants)(source), chance.choice((mt, pe, None)), pe)
        for source, mt, pe in chance.choices(rows, k=400)
    ]
    mixed = rows + repeats
    chance.shuffle(mixed)
    triplets, translations, held_back = split(logged(mixed), 40)
    trained, held = ({each.pe for each in side} for side in (triplets + translations, held_back))
    assert len(held) == len(held_back) == 125
    assert trained.isdisjoint(held)


def test_a_tm_is_judged_on_itself_only_where_post_edits_are_too_few():
    memory = [(f"{a.source} {b.source}", None, a.pe) for a in orders(40) for b in orders(30)]
    assert not any(each.mt for each in split(logged(memory + orders(299)), 40).held_back)
    parts = split(logged(orders(300) + memory), 40)
    assert all(each.mt for each in parts.held_back)
    assert len(parts.translations) == 1200
    with pytest.raises(Unfit, match="1 more TM entries"):
        split(logged(memory[:999]), 40)


@pytest.mark.parametrize(
    "stem", ["wmt20-en-de/dev", "mlqe-en-zh/dev", "mlqe-ru-en/dev", "docs-ja-en-google/stream"]
)
def test_heavy_post_editing_is_told_from_lines_that_have_slipped(stem, shared):
    _, mts, pes = zip(*read_triplets(shared / "postedits" / stem), strict=True)
    assert sum(mismatched(list(zip(mts, pes, strict=True)))) < 0.05 * len(mts)
    assert sum(mismatched(list(zip(mts, pes[1:], strict=False)))) > 0.3 * len(mts)
