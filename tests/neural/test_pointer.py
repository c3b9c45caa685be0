import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.neural.architecture import START
from ape_engine.neural.batches import padded
from ape_engine.neural.pointer import follow


def trail_of(mt, output):
    return follow(padded([list(mt.encode())]), np.array([[START, *output.encode()]]))


@pytest.mark.parametrize(
    ("mt", "output", "position", "in_step"),
    [
        ("abcdef", "", 0, True),
        ("abcdef", "abc", 3, True),
        ("abcdef", "abX", 2, False),
        ("abcdef", "abXc", 3, True),
        ("abcdef", "abXd", 4, True),
        ("abcdef", "abe", 5, True),
        ("abab", "aba", 3, True),
        ("abcdefghij", "ai", 1, False),
        ("abcdefghij", "ahij", 10, True),
    ],
)
def test_the_pointer_follows_insertions_replacements_and_deletions(mt, output, position, in_step):
    trail = trail_of(mt, output)
    assert (trail.positions()[0, -1], trail.in_step()[0, -1]) == (position, in_step)


def test_a_repeated_piece_is_used_up_from_the_left():
    assert (trail_of("abab", "ab").left[-1, 0, :4] <= 0).tolist() == [True, True, False, False]


@given(st.text("abc", max_size=8), st.text("abc", max_size=8))
def test_the_trail_equals_a_plain_alignment(mt, output):
    table = [list(range(len(mt) + 1))]
    for letter in output:
        row = [table[-1][0] + 3]
        for n, other in enumerate(mt):
            row.append(min(table[-1][n + 1] + 3, row[-1] + 1, table[-1][n] if letter == other else 99))
        table.append(row)
    assert trail_of(mt, output).cost[:, 0].tolist() == table


@given(st.text("abc", max_size=8), st.text("abc", min_size=1, max_size=8), st.data())
def test_following_in_two_parts_equals_following_at_once(mt, output, data):
    cut = data.draw(st.integers(0, len(output) - 1))
    rest = follow(
        padded([list(mt.encode())]), np.array([list(output[cut:].encode())]), trail_of(mt, output[:cut])
    )
    assert all(map(np.array_equal, rest, (part[cut + 1 :] for part in trail_of(mt, output))))
