import pytest
from sacrebleu.metrics import BLEU, TER

from ape_engine.errors import ApeError
from ape_engine.text.scores import compare, looks_tokenised

PE = ["Open the file in the editor.", "Close the window now.", "Save all of your work.", "Print the page."]
MT = ["Open a file in a editor.", "Close the window now.", "Save all your work.", "Print a page."]
APE = ["Open the file in the editor.", "Shut the window now.", "Save all your work.", "Print one page."]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Yes , it is ."], True),
        (["打开 文件 ， 然后 保存 。"], True),
        (["Yes, it is."], False),
        (["Prêt ? Oui : allez !", "Bien."], False),
        (["打开文件，然后保存。"], False),
        (["No punctuation"], False),
        ([], False),
    ],
)
def test_text_is_tokenised_when_its_stops_stand_apart(lines, expected):
    assert looks_tokenised(lines) is expected


def test_the_tokenised_corpora_are_told_from_the_natural_ones(shared):
    found = {
        path.parent.name: looks_tokenised(path.read_text("utf-8").split("\n"))
        for path in shared.glob("postedits/*/*.pe")
    }
    assert found
    assert found == {name: name.startswith(("wmt18", "wmt19", "wmt20", "mlqe")) for name in found}


def test_scores_equal_sacrebleus():
    result, ter = compare(MT, APE, PE, False), TER(case_sensitive=True, normalized=True, asian_support=True)
    before, after = (ter.corpus_score(system, [PE]).score for system in (MT, APE))
    assert (result.ter_before, result.ter_after) == pytest.approx((before, after))
    assert result.ter_delta == pytest.approx(after - before)
    assert [result.bleu_before, result.bleu_after] == [BLEU().corpus_score(s, [PE]).score for s in (MT, APE)]


def test_segments_are_counted_as_changed_better_and_worse():
    result = compare(MT, APE, PE, False)
    assert (result.segments, result.changed, result.better, result.worse) == (4, 3, 1, 1)
    assert (result.edits_before, result.edits_after) == ((2, 0, 1, 1), (0, 1, 1, 1))
    assert result.words == (7, 5, 6, 4)


@pytest.mark.parametrize(
    ("better", "worse", "exact"), [(0, 0, 1), (3, 3, 1), (4, 0, 1 / 8), (1, 9, 22 / 1024)]
)
def test_the_p_value_is_near_the_exact_one_and_repeats(better, worse, exact):
    mt, ape = ["x"] * better + ["a"] * worse + ["a"], ["a"] * better + ["x"] * worse + ["a"]
    first, second = (compare(mt, ape, ["a"] * len(mt), True).p_value for _ in range(2))
    assert first == second == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(
    ("mt", "pe", "tokeniser"),
    [
        ("请先打开文件然后保存。", "请先打开文档然后保存。", "zh"),
        ("ファイルをひらいてください。", "ファイルをとじてください。", "char"),
    ],
)
def test_bleu_gives_credit_in_scripts_without_spaces(mt, pe, tokeniser):
    result = compare([mt], [pe], [pe], False)
    assert 50 < result.bleu_before < result.bleu_after
    assert f"tok:{tokeniser}" in result.signature


def test_tokenised_text_draws_no_warning(caplog):
    compare(*[["a b c d ."] * 200] * 3, True)
    assert not caplog.records


def test_no_segments_score_zero():
    result = compare([], [], [], False)
    assert (result.ter_before, result.bleu_after, result.p_value) == (0, 0, 1)


def test_uneven_texts_are_refused():
    with pytest.raises(ApeError, match="4 lines, the APE 3"):
        compare(MT, APE[:3], PE, False)
