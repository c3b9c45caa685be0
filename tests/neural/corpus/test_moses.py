import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from ape_engine.neural.corpus.moses import join_hyphens, moses, split_hyphens
from ape_engine.text.codes import Kind, code

OPEN, CLOSE, ALONE = (code(kind, 1) for kind in Kind)
PROSE = [
    ("en-GB", """Don't close Mr. Lee's "drag-and-drop" window (yet), it costs $5,300.50."""),
    ("de_AT", "Öffnen Sie z. B. die PDF-Datei, bzw. Punkt 3!"),
    ("fr", "L'homme qu'il voit est-il là ?"),
    ("", "Salt & pepper aren't free."),
]
PROTECTED = ["%1$s", "{user-name}", "&amp;", ALONE, "https://example.org/a-b?c=1&d", '<img alt="a-b (c)"/>']


@pytest.mark.parametrize("aggressive", [False, True])
@pytest.mark.parametrize(("language", "text"), PROSE)
def test_prose_is_cut_as_moses_cuts_it_only_once_and_comes_back(language, text, aggressive):
    tokens = moses(language).tokenise(text, aggressive)
    assert tokens.split() == MosesTokenizer(language[:2] or "en").tokenize(text, aggressive, escape=False)
    assert moses(language).tokenise(tokens, aggressive) == tokens
    assert split_hyphens(tokens) == moses(language).tokenise(text, aggressive=True)
    assert moses(language).detokenise(tokens) == text


def test_punctuation_is_normalised_as_by_moses_but_numbers_keep_their_value():
    text = "„Ja“ – sagte er ( leise ) …"
    assert moses("de").normalise(text) == MosesPunctNormalizer("de").normalize(text) != text
    assert moses("de").normalise("1\u00a0000") == "1\u00a0000"


@pytest.mark.parametrize("kept", PROTECTED)
def test_placeholders_and_addresses_stay_whole(kept):
    text = f"See QZ0X, {kept}, first."
    tokens = moses("en").tokenise(moses("en").normalise(text), aggressive=True)
    assert tokens == f"See QZ0X , {kept} , first ."
    assert split_hyphens(tokens) == tokens
    assert moses("en").detokenise(tokens) == text


@pytest.mark.parametrize(("opening", "closing"), [(OPEN, CLOSE), ('<a href="x">', "</a>")])
def test_paired_codes_become_tokens_and_close_up_again(opening, closing):
    text = f"Press <Enter> or {opening}Save{closing}."
    tokens = moses("en").tokenise(text)
    assert tokens == f"Press <Enter> or {opening} Save {closing} ."
    assert moses("en").detokenise(tokens) == text


@pytest.mark.parametrize("word", ["Cafe\u0301s", "Soft\u00adware", "می\u200cروم", "हिन्दी"])
def test_marks_and_joiners_stay_in_their_word(word):
    assert moses("en").tokenise(word) == word


def test_czech_numbers_stay_apart():
    assert moses("cs").detokenise("a b 1 2 .") == "a b 1 2."


@given(st.lists(st.sampled_from([*PROTECTED, OPEN, CLOSE, *"ab1-.,'\"( QZX", "'s", "字"])).map("".join))
def test_tokenising_changes_only_spaces_and_hyphens_join_exactly(text):
    assert moses("en").tokenise(text).replace(" ", "") == text.replace(" ", "")
    assert join_hyphens(split_hyphens(text)) == text


def test_hyphens_need_neither_sacremoses_nor_torch():
    script = (
        "import sys; from ape_engine.neural.corpus.moses import split_hyphens; split_hyphens('a-b');"
        "sys.exit(bool({'sacremoses', 'torch'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
