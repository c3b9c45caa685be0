import pytest
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.neural.changes import edits_between
from ape_engine.neural.conventions import Conventions, View
from ape_engine.neural.vocabulary import learn_vocabulary
from ape_engine.text.codes import CODE, Kind, code
from ape_engine.text.edits import apply_edits
from ape_engine.text.placeholders import placeholders

OPEN, CLOSE, ALONE = code(Kind.OPEN, 1), code(Kind.CLOSE, 1), code(Kind.ALONE, 2)
LINES = [
    "klicken Sie auf die PDF @-@ Datei , um das Bild zu öffnen .",
    "wenn Sie die Ebene ( 12 ) wählen , wird der Ordner geöffnet .",
    'wählen Sie " Neu " : 0 3 4 5 6 7 8 9 % s { } / x y j q W K',
] * 20
VOCABULARY = learn_vocabulary(LINES, 500)
PLAIN, PROCESSED = Conventions("de"), Conventions("de", tokenised=True, hyphens_split=True, truecased=True)


def corrected(mt, old, new, conventions=PLAIN, source=""):
    """As if the model had replaced `old` in the text that it was given."""
    view = View(mt, conventions, VOCABULARY)
    given_text = VOCABULARY.decode(view.pieces)
    assert old in given_text
    output = view.decode(VOCABULARY.encode(given_text.replace(old, new)))
    edits = edits_between(source, mt, view.decode(view.pieces), output, VOCABULARY.knows)
    assert all(mt[edit.start : edit.end] == edit.original for edit in edits)
    return apply_edits(mt, edits)


def test_a_corpus_shows_its_conventions():
    assert Conventions.of(LINES, "de") == PROCESSED
    assert Conventions.of(["Klicken Sie hier.", "Gut, danke."], "de") == PLAIN


@pytest.mark.parametrize(
    ("mt", "seen"),
    [
        (f"Klicken Sie auf die {OPEN}PDF-Datei{CLOSE}.", "klicken Sie auf die PDF @-@ Datei ."),
        ("klicken Sie auf die PDF-Datei .", "klicken Sie auf die PDF @-@ Datei ."),
        ("Ordner,\n  Bild.", "Ordner , Bild ."),
    ],
)
def test_a_model_sees_a_segment_as_its_training_text_was_written(mt, seen):
    assert VOCABULARY.decode(View(mt, PROCESSED, VOCABULARY).pieces) == seen


@pytest.mark.parametrize(
    ("mt", "old", "new", "wanted"),
    [
        ('Wählen  Sie "Neu"(Bild).', "Bild", "Ordner", 'Wählen  Sie "Neu"(Ordner).'),
        ("Klicken Sie um das Bild zu öffnen.", "Sie um", "Sie , um", "Klicken Sie, um das Bild zu öffnen."),
        (
            "klicken Sie um das Bild zu öffnen .",
            "Sie um",
            "Sie , um",
            "klicken Sie , um das Bild zu öffnen .",
        ),
        ("Klicken Sie die Datei.", "klicken", "wählen", "Wählen Sie die Datei."),
        ("Wählen Sie die PDF Datei.", "PDF Datei", "PDF @-@ Datei", "Wählen Sie die PDF-Datei."),
        ("die PDF @-@ Datei .", "Datei", "Bild @-@ Datei", "die PDF @-@ Bild @-@ Datei ."),
    ],
)
def test_an_edit_to_processed_text_lands_on_the_original(mt, old, new, wanted):
    assert corrected(mt, old, new, PROCESSED) == wanted


@pytest.mark.parametrize(
    ("mt", "old", "new", "wanted"),
    [
        (f"die {OPEN}Datei{CLOSE} öffnen", "Datei", "Ebene", f"die {OPEN}Ebene{CLOSE} öffnen"),
        (f"auf {OPEN}Datei{CLOSE} klicken", "auf", "auf die", f"auf die {OPEN}Datei{CLOSE} klicken"),
        (f"auf {OPEN}Neu{CLOSE} um", "Neu um", "Neu, um", f"auf {OPEN}Neu{CLOSE}, um"),
        (" das Bild\r\n\tund die Datei ", "Datei", "Ebene", " das Bild\r\n\tund die Ebene "),
        ("das Bild 🙂 und die Datei", "🙂 und die Datei", "x und die Ebene", "das Bild 🙂 und die Ebene"),
        ("das Bild %s und die Datei", "%s und die Datei", "und die Ebene", "das Bild %s und die Ebene"),
    ],
)
def test_codes_spaces_and_unknown_characters_survive_the_edits_around_them(mt, old, new, wanted):
    assert corrected(mt, old, new) == wanted


@pytest.mark.parametrize(
    ("mt", "old", "new"),
    [
        (f"die {OPEN}Datei{CLOSE} öffnen", "die Datei", "das Bild"),
        (f"auf {ALONE} klicken", "auf", "auf Neu"),
        ("auf https://example.com/bild klicken", "bild", "datei"),
        ("die Datei bild.png öffnen", "bild", "ebene"),
        ("das Café öffnen", "Café", "Bild"),
        ("die Ebene 12 öffnen", "12", "13"),
        ("die Ebene 12 öffnen", " 12", ""),
        ("die Ebene öffnen", "Ebene", "Ebene {0}"),
        ("die Ebene öffnen", "Ebene", "Ebene\x07"),
        ("die Ebene öffnen", "die Ebene öffnen", ""),
    ],
)
def test_a_change_that_would_damage_the_segment_is_left_out(mt, old, new):
    assert corrected(mt, old, new, source="Open layer 12") == mt


def test_a_wrong_number_may_become_the_sources():
    assert corrected("die Ebene 13 öffnen", "13", "12", source="Open layer 12") == "die Ebene 12 öffnen"


def test_a_moved_word_is_one_edit():
    mt, output = "wenn Sie wählen die Ebene, wird das Bild", "wenn Sie die Ebene wählen, wird der Bild"
    edits = edits_between("", mt, mt, output, VOCABULARY.knows)
    assert [apply_edits(mt, [edit]) for edit in edits] == [
        output.replace("der", "das"),
        mt.replace("das", "der"),
    ]


WORDS = st.lists(
    st.sampled_from(
        [
            *[
                "Sie",
                "die",
                "Datei",
                "PDF-Datei",
                ",",
                ".",
                '"',
                "(",
                "12",
                "%s",
                "{0}",
                "é",
                "🙂",
                "▁",
                "<b>",
                "</b>",
                "-",
                "\n",
                "\t",
                "\xa0",
            ],
            " ",
            " ",
            " ",
            OPEN,
            CLOSE,
            ALONE,
        ]
    ),
    max_size=14,
).map("".join)


@given(WORDS, st.sampled_from([PLAIN, PROCESSED]))
def test_processing_alone_changes_nothing(mt, conventions):
    assert corrected(mt, "", "", conventions) == mt


@given(WORDS, st.sampled_from([PLAIN, PROCESSED]), st.data())
def test_no_output_can_damage_codes_placeholders_or_unknown_characters(mt, conventions, data):
    view = View(mt, conventions, VOCABULARY)
    output = list(view.pieces)
    for _ in range(3):
        at = data.draw(st.integers(0, len(output)))
        output[at : at + data.draw(st.integers(0, 2))] = data.draw(
            st.lists(st.integers(4, len(VOCABULARY) - 1), max_size=2)
        )
    edits = edits_between("", mt, view.decode(view.pieces), view.decode(output), VOCABULARY.knows)
    for text in (apply_edits(mt, edits), *(apply_edits(mt, [edit]) for edit in edits)):
        assert (CODE.findall(text), placeholders(text)) == (CODE.findall(mt), placeholders(mt))
        assert [text.count(each) for each in "é🙂▁\n\t"] == [mt.count(each) for each in "é🙂▁\n\t"]


@pytest.mark.parametrize("output", ["Prüfen Sie Datei{count} erneut", "Prüfen Sie {count}mal erneut"])
def test_no_word_is_run_together_with_a_placeholder(output):
    mt = "Prüfen Sie {count} erneut"
    assert edits_between("Check {count} again", mt, mt, output, lambda _: True) == []
