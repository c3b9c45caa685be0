from collections import Counter
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from ape_engine import PostEditor, apply_edits
from ape_engine.correct.memory import store
from ape_engine.profile.index import Index
from ape_engine.profile.pairs import Pair
from ape_engine.text.codes import CODE
from ape_engine.text.keys import Keyed
from ape_engine.text.tokens import Tokens
from formats.cat_files import neutral

PIECES = neutral(
    "a A the The ß İ cat 12 345 7 १२ 猫 は , . \" „ ( ) ' %s <b> </b> [1 1] [2] x.pdf \u0301"
).split()
GAPS = [" ", " ", " ", "", "\u00a0", "\n", "  "]
words = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), max_size=7)
texts = words.map("".join)


@st.composite
def jobs(draw):
    """Segments that all need the same few corrections, so that rules really fire."""
    swaps = draw(
        st.lists(st.tuples(st.sampled_from(PIECES + GAPS[3:]).filter(bool), texts), min_size=1, max_size=2)
    )
    job = []
    for number in range(8):
        mt = pe = draw(texts) + swaps[0][0] + " " + draw(texts)
        for old, new in swaps:
            pe = pe.replace(old, new[:6])
        job.append((f"Source {'I' * number}", mt, pe))
    return job


def scratch():
    return PostEditor(None, Pair.of("en", "de"))


@given(st.text() | texts)
def test_tokens_join_to_the_text(text):
    tokens = Tokens(text)
    assert "".join(map("".join, zip(tokens.gaps, [*tokens.words, ""], strict=True))) == text
    assert len(Keyed(text).shapes) == len(tokens)


@given(texts, texts.filter(str.strip))
def test_a_repeat_gets_exactly_the_confirmed_text(mt, pe):
    with scratch() as editor:
        editor.learn(neutral("[1Source1][2]"), mt, pe)
        suggestion = editor.suggest(neutral("[1Source1][2]"), mt)
    assert suggestion.text == apply_edits(mt, suggestion.edits) == pe


@settings(max_examples=150)
@given(jobs())
def test_learned_edits_are_spans_of_the_mt_that_leave_its_codes_and_edges_alone(job):
    with scratch() as editor:
        editor.learn_many(job[:5])
        pairs = [triplet[:2] for triplet in job[5:]]
        suggestions = editor.suggest_many(pairs)
        assert [s.text for s in suggestions] == [editor.suggest(*pair).text for pair in pairs]
    for (_, mt), suggestion in zip(pairs, suggestions, strict=True):
        assert suggestion.text == apply_edits(mt, suggestion.edits)
        assert all(
            mt[edit.start : edit.end] == edit.original != edit.replacement for edit in suggestion.edits
        )
        assert all(left.end <= right.start for left, right in pairwise(suggestion.edits))
        assert CODE.findall(suggestion.text) == CODE.findall(mt)
        before, after = Tokens(mt), Tokens(suggestion.text)
        assert (before.gaps[0], before.gaps[-1]) == (after.gaps[0], after.gaps[-1])
        assert Counter(before.words)["%s"] == Counter(after.words)["%s"]


@settings(max_examples=60)
@given(jobs(), st.permutations(range(8)))
def test_removing_every_segment_leaves_no_text_in_the_index(job, order):
    index = Index(None)
    with index.writing():
        for number, triplet in enumerate(job, 1):
            store.add(index, number, *triplet)
        for position in order:
            store.remove(index, position + 1)
    assert [cases for _, (_, cases) in index.windows.rows() if cases] == []
    assert [list(table.rows()) for table in (index.grams, index.terms, index.segments, index.twins)] == [
        []
    ] * 4
