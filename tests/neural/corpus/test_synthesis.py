from collections import Counter
from itertools import count, islice
from statistics import quantiles

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.formats.plain import read_triplets, stream_triplets
from ape_engine.neural.corpus.edit_statistics import learn_edits
from ape_engine.neural.corpus.noise import noised
from ape_engine.neural.corpus.synthesis import translated
from ape_engine.text.codes import Kind, code
from ape_engine.text.placeholders import placeholders
from ape_engine.text.segment import Triplet
from ape_engine.text.ter import Operation, align

HEAVY = learn_edits(
    [
        Triplet("", "c d a b x % {9}.", "a b c d y s."),
        Triplet("", "a e f, g", "a"),
        Triplet("", "b", "a b c"),
    ]
)


def noisy(references, statistics, seed=0):
    return [triplet.mt for triplet in noised((("", each) for each in references), statistics, seed)]


def profile(triplets):
    steps = [align(mt, pe, tokenised=True).steps for _, mt, pe in triplets]
    rates = [len(each) / len(pe.split()) for each, (_, _, pe) in zip(steps, triplets, strict=True)]
    made = Counter(step.operation for each in steps for step in each)
    shares = [made[operation] / made.total() for operation in Operation]
    return [rates.count(0) / len(rates), *quantiles(rates, n=5), *shares]


@pytest.mark.parametrize("name", ["wmt18-en-de-smt", "wmt19-en-de-nmt"])
def test_noise_has_the_real_untouched_share_edit_rates_and_kinds_of_edit(shared, name):
    statistics = learn_edits(islice(stream_triplets(shared / "postedits" / name / "train"), 1500))
    real = read_triplets(shared / "postedits" / name / "dev")
    synthetic = list(noised(((source, pe) for source, _, pe in real), statistics))
    assert profile(synthetic) == pytest.approx(profile(real), abs=0.05)


@pytest.mark.parametrize(
    ("mt", "pe", "reference", "expected"),
    [
        ("Die Schicht, ja.", "Die Ebene, ja.", "Eine Ebene, bitte!", "Eine Schicht, bitte!"),
        ("die Schicht , ja .", "die Ebene , ja .", "eine Ebene , bitte .", "eine Schicht , bitte ."),
        ("打开文档。", "打开文件。", "保存文件。", "保存文档。"),
    ],
)
def test_real_confusions_recur_with_the_spacing_of_the_reference(mt, pe, reference, expected):
    assert noisy([reference], learn_edits([Triplet("", mt, pe)] * 200)) == [expected]


def test_the_seed_decides_the_noise():
    references = ["a b c d y s."] * 20
    assert noisy(references, HEAVY, 1) == noisy(references, HEAVY, 1) != noisy(references, HEAVY, 2)


PARTS = ["a ", "b ", "y", "s ", ", ", "%s ", "{name}", '<a href="b c">', code(Kind.OPEN, 1), " www.a.org/b "]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.integers(0, 99))
def test_placeholders_and_addresses_are_neither_lost_nor_moved_nor_added(reference, seed):
    (mt,) = noisy([reference], HEAVY, seed)
    assert placeholders(mt) == placeholders(reference)
    assert mt.count("www.a.org/b") == reference.count("www.a.org/b")


def test_translation_goes_batch_by_batch():
    sizes = []

    def translate(sources):
        sizes.append(len(sources))
        return [source.upper() for source in sources]

    triplets = translated(((f"s{number}", f"r{number}") for number in count()), translate, batch_size=3)
    assert list(islice(triplets, 4))[-1] == ("s3", "S3", "r3")
    assert sizes == [3, 3]
