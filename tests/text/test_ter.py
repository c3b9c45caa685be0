from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import TER

from ape_engine.text.scores import looks_tokenised
from ape_engine.text.ter import Operation, align, ter_edits
from ape_engine.text.ter_shifts import MAX_WORDS
from ape_engine.text.ter_words import ter_words

PIECES = [*"ab15.,-'s (\t\n\xa0漢かカ、。！&;", "'s", "&amp;", "&lt;", "&quot;", "lt;", "quot;", "\n-"]
natural_texts = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)
sentences = st.lists(st.sampled_from("abcde"), max_size=14).map(" ".join)


def oracle(hypothesis, reference, tokenised):
    metric = TER(case_sensitive=True, normalized=not tokenised, asian_support=not tokenised)
    score = metric.sentence_score(hypothesis, [reference])
    return score.num_edits, score.ref_length


def drawn(hypothesis, reference):
    alignment = align(hypothesis, reference)
    return [
        (
            step.operation,
            " ".join(hypothesis[slice(*alignment.hypothesis_spans[word])] for word in step.hypothesis),
            " ".join(reference[slice(*alignment.reference_spans[word])] for word in step.reference),
        )
        for step in alignment.steps
    ]


@pytest.mark.parametrize(
    ("hypothesis", "reference", "steps"),
    [
        ("", "", []),
        ("Open  it.", "Open it .", []),
        ("Open it", "Open it now", [("insert", "", "now")]),
        ("Open it now", "Open it", [("delete", "now", "")]),
        ("Open it", "open it", [("substitute", "Open", "open")]),
        ("Today we open the file", "we open the file Today", [("shift", "Today", "Today")]),
        ("a b c d e f g", "c d e f x a b", [("shift", "a b", "a b"), ("substitute", "g", "x")]),
        ("打开文件。", "打开文档。", [("substitute", "件", "档")]),
        ("A &amp; B", "A &lt; B", [("substitute", "&amp;", "&lt;")]),
        ("an e\n-mail", "an fax", [("substitute", "e\n-mail", "fax")]),
    ],
)
def test_the_trace_names_each_edit_and_its_characters(hypothesis, reference, steps):
    assert drawn(hypothesis, reference) == steps


@settings(max_examples=400)
@given(sentences, sentences)
def test_totals_equal_sacrebleus_where_many_paths_tie(hypothesis, reference):
    assert ter_edits(hypothesis, reference, True) == oracle(hypothesis, reference, True)


@settings(max_examples=600)
@given(natural_texts | st.text(max_size=20), natural_texts)
def test_natural_text_is_normalised_as_sacrebleu_does_it(hypothesis, reference):
    tokeniser = TER(case_sensitive=True, normalized=True, asian_support=True).tokenizer
    assert ter_words(hypothesis) == tokeniser(hypothesis.rstrip()).split()
    assert ter_edits(hypothesis, reference) == oracle(hypothesis, reference, False)
    assert len(align(hypothesis, reference).steps) == ter_edits(hypothesis, reference)[0]


@pytest.mark.parametrize("seed", range(30))
def test_totals_equal_sacrebleus_where_its_beam_hides_the_cheapest_path(seed):
    random = Random(seed)
    common, extra, more = ([str(random.randrange(400)) for _ in range(size)] for size in (20, 130, 35))
    texts = [extra[: random.randint(25, 130)] + common, common[: random.randint(1, 20)] + more[:seed]]
    hypothesis, reference = (" ".join(words[:: 1 if seed % 2 else -1]) for words in random.sample(texts, 2))
    assert ter_edits(hypothesis, reference, True) == oracle(hypothesis, reference, True)


def test_the_search_gives_up_after_as_many_trials_as_sacrebleus():
    random = Random(1)
    hypothesis, reference = (" ".join(random.choices("ab", k=36)) for _ in range(2))
    assert ter_edits(hypothesis, reference, True) == oracle(hypothesis, reference, True)


@given(sentences, sentences)
def test_the_trace_accounts_for_every_word(hypothesis, reference):
    alignment, words = align(hypothesis, reference, True), hypothesis.split()
    rebuilt = [None if partner is None else words[partner] for partner in alignment.partners]
    used = [partner for partner in alignment.partners if partner is not None]
    for step in alignment.steps:
        if step.operation is Operation.DELETE:
            used += step.hypothesis
        elif step.operation is not Operation.SHIFT:
            rebuilt[step.reference[0]] = reference.split()[step.reference[0]]
    assert rebuilt == reference.split()
    assert sorted(used) == list(range(len(words)))


def test_a_huge_segment_is_aligned_without_shifts():
    words = [str(number) for number in range(20 * MAX_WORDS)]
    moved = [*words[1:5], words[0], *words[5:]]
    assert ter_edits(" ".join(moved[:MAX_WORDS]), " ".join(words[:MAX_WORDS])) == (1, MAX_WORDS)
    assert ter_edits(" ".join(moved), " ".join(words)) == (2, len(words))


def test_totals_equal_sacrebleus_on_a_sample_of_every_corpus(shared):
    paths = sorted(shared.glob("postedits/*/*.mt"))
    assert paths
    for path in paths:
        mt, pe = (path.with_suffix(side).read_text("utf-8").split("\n")[:1000] for side in (".mt", ".pe"))
        tokenised = looks_tokenised(pe)
        for pair in list(zip(mt, pe, strict=True))[::70]:
            assert ter_edits(*pair, tokenised) == oracle(*pair, tokenised), path
