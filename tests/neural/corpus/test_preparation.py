import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTruecaser

from ape_engine.errors import ApeError
from ape_engine.formats.plain import read_triplets, write_triplets
from ape_engine.neural.corpus.preparation import Preparation, prepared, restored, truecasers
from ape_engine.neural.corpus.truecasing import Truecaser, detruecase, train_truecaser
from ape_engine.text.segment import Triplet

NATURAL = [
    Triplet("The PDF-file isn't open.", "Die PDF-Datei ist zu.", "Datei (neu): die PDF-Datei ist zu."),
    Triplet("Close the file, Ann.", "Schließe die Datei.", "Die Datei, die offen ist."),
]
STEPS = Preparation("en", "de-DE", aggressive=True)
LINES = ["So the iPhone and the Mac , the mac or the Mac save", "Save the file . Now"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    train_truecaser(LINES, path := tmp_path_factory.mktemp("case") / "en.truecase")
    return path


def test_prepared_text_is_stable_and_is_restored(tmp_path):
    write_triplets(tmp_path / "a", NATURAL)
    casers = truecasers(tmp_path / "a", STEPS, tmp_path / "case")
    once = list(prepared(NATURAL, STEPS, casers))
    assert once[0] == (
        "the PDF @-@ file isn 't open .",
        "die PDF @-@ Datei ist zu .",
        "Datei ( neu ) : die PDF @-@ Datei ist zu .",
    )
    assert list(prepared(once, STEPS, casers)) == once
    assert list(restored(once, "en", "de")) == NATURAL
    assert next(restored(once, "en", "de", detokenise=False)).source == "The PDF-file isn 't open ."


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        ({"normalise": False}, "„ A-B “ – ja ."),
        ({"tokenise": False}, '"A-B" - ja.'),
        ({"normalise": False, "tokenise": False, "aggressive": True}, "„A @-@ B“ – ja."),
        ({"tokenised": True}, "„A-B“ - ja."),
    ],
)
def test_each_step_can_be_switched(steps, result):
    assert next(prepared([Triplet("", "", "„A-B“ – ja.")], Preparation("en", "de", **steps))) == (
        "",
        "",
        result,
    )


def test_the_wmt_tokens_survive_and_come_back_from_the_aggressive_step(shared):
    triplets = read_triplets(shared / "postedits/wmt19-en-de-nmt/dev")
    split = prepared(triplets, Preparation("en", "de", normalise=False, aggressive=True))
    assert list(restored(split, "en", "de", recase=False, detokenise=False)) == triplets
    for before, after in zip(triplets, prepared(triplets, Preparation("en", "de")), strict=True):
        assert [len(text.split()) for text in before] == [len(text.split()) for text in after]


def test_the_model_is_the_one_that_sacremoses_trains(model):
    theirs = MosesTruecaser().train([line.split() for line in LINES])
    assert MosesTruecaser(str(model)).model["casing"] == theirs["casing"]


def test_only_the_capital_of_a_sentence_is_lowered(model):
    text = 'The Save button . " Save it ! Mac : The End ? SAVE'
    assert Truecaser(model).truecase(text) == 'the Save button . " save it ! Mac : The End ? SAVE'


@given(
    st.lists(st.sampled_from(["The", "Mac", "SAVE", "iPhone", "%s", "<b>", "a<B", "www.a.org", *'.:("| ']))
)
def test_detruecasing_undoes_truecasing(model, words):
    assert detruecase(Truecaser(model).truecase(" ".join(words))) == " ".join(words)


def test_a_damaged_truecaser_is_refused(tmp_path):
    (path := tmp_path / "en.truecase").write_text("the (x)\n")
    with pytest.raises(ApeError, match=r"en\.truecase: is not a truecaser"):
        Truecaser(path)
