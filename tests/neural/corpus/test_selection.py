from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.formats.plain import read_triplets, write_triplets
from ape_engine.neural.corpus.ngrams import Lexicon, NgramModel
from ape_engine.neural.corpus.selection import Selection, scored, selected
from ape_engine.neural.corpus.streams import sample
from ape_engine.text.segment import Triplet


def entropy(training, line, order):
    lexicon = Lexicon(training)
    model = NgramModel(lexicon.encode(training), lexicon.size, order)
    return model.cross_entropy(lexicon.encode([line]))[0]


def test_equation_1_sums_the_three_differences(tmp_path):
    """The lexicon is a, unknown and end, so a unigram has (count + kinds / 3) / (all + kinds).

    In the domain, from `a a`: a 8/15, end 5/15, unknown 2/15.
    In general, from `b`: a 1/6, end 5/12, unknown 5/12.
    """
    write_triplets(tmp_path / "near", [Triplet("a a", "a a", "a a")])
    write_triplets(tmp_path / "all", [Triplet("a", "b", "a"), Triplet("b", "b", "b")])
    known = (log2(1 / 6 * 5 / 12) - log2(8 / 15 * 5 / 15)) / 2
    unknown = (log2(5 / 12 * 5 / 12) - log2(2 / 15 * 5 / 15)) / 2
    assert known < 0 < unknown
    for absolute, expected in ((False, known + unknown + known), (True, -known + unknown - known)):
        (score, _), _ = scored(tmp_path / "all", tmp_path / "near", Selection(absolute=absolute, order=1))
        assert score == pytest.approx(expected)


def test_a_bigram_is_interpolated_with_its_unigram():
    first, end = (1 + 8 / 15) / (1 + 1), (1 + 2 * 5 / 15) / (2 + 2)
    assert entropy(["a a"], "A", order=2) == pytest.approx(-log2(first * end) / 2)


@given(st.lists(st.text("ab ", max_size=8), min_size=1, max_size=6), st.integers(1, 3))
def test_a_line_scores_the_same_whatever_is_beside_it(lines, order):
    lexicon = Lexicon(lines)
    model = NgramModel(lexicon.encode(lines[1:]), lexicon.size, order)
    alone = [model.cross_entropy(lexicon.encode([line]))[0] for line in lines]
    assert list(model.cross_entropy(lexicon.encode(lines))) == pytest.approx(alone)
    assert min(alone) > 0


def test_a_sample_comes_from_all_over_the_corpus():
    assert 400 < sum(number < 5000 for number in sample(range(10_000), 1000)) < 600


def test_in_domain_lines_come_first_unless_the_score_is_absolute(shared, tmp_path):
    manuals = read_triplets(shared / "postedits/wmt19-en-de-nmt/dev")
    mixture = read_triplets(shared / "postedits/mlqe-en-de/dev") + manuals[800:]
    write_triplets(tmp_path / "near", manuals[:800])
    write_triplets(tmp_path / "all", mixture)

    def ranked(**settings):
        return list(selected(tmp_path / "all", tmp_path / "near", Selection(**settings), tmp_path))

    everything = ranked()
    assert sorted(everything) == sorted(mixture)
    assert ranked(top=200) == everything[:200]
    assert len(set(everything[:200]) & set(manuals)) >= 180
    assert len(set(ranked(top=200, absolute=True)) & set(manuals)) < 100
    assert len(list(tmp_path.iterdir())) == 6
