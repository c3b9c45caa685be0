import pytest

from formats.cat_files import neutral
from samples import LESSONS


def test_a_confirmed_segment_gets_its_text_again_whatever_the_mt(editor):
    editor.learn("Sign in", "Unterschreiben", "Anmelden")
    assert [editor.suggest("Sign in", mt).text for mt in ("Unterschreiben", "Eintragen", "")] == [
        "Anmelden"
    ] * 3


def test_a_tm_entry_is_an_exact_match(editor):
    editor.learn("Sign in", None, "Anmelden")
    [edit] = editor.suggest("Sign in", "Unterschreiben").edits
    assert (edit.replacement, edit.reason) == ("Anmelden", "Your TM has this translation.")


def test_mt_that_was_confirmed_as_it_came_is_safe_from_rules(editor):
    editor.learn("The car's dashboard", "Das Armaturenbrett", "Das Armaturenbrett")
    editor.learn_many(LESSONS * 2)
    assert editor.suggest("The car's dashboard", "Das Armaturenbrett").edits == ()


@pytest.mark.parametrize(
    ("past", "expected"),
    [
        (["Offen", "Öffnen"], "Auf"),
        (["Offen", "Offen", "Öffnen"], "Auf"),
        (["Offen", "Öffnen", "Öffnen"], "Öffnen"),
    ],
)
def test_translations_that_disagree_give_way_until_the_latest_two_agree(editor, past, expected):
    editor.learn_many(("Open", "Auf", pe) for pe in past)
    assert editor.suggest("Open", "Auf").text == expected


@pytest.mark.parametrize(
    ("opening", "closing", "alone"),
    [neutral("[3 3] [7]").split(), ("<g0>", "</g0>", "<x1/>"), ("{b>", "<b}", "{2}")],
    ids=["another file", "OmegaT", "Phrase"],
)
def test_what_was_learned_with_one_tools_tags_serves_with_anothers(editor, opening, closing, alone):
    editor.learn(*map(neutral, ("[1Save1] it[2]", "[1Rette1] es[2]", "Jetzt[2] [1speichern1]")))
    suggestion = editor.suggest(f"{opening}Save{closing} it{alone}", f"{opening}Rette{closing} es{alone}")
    assert suggestion.text == f"Jetzt{alone} {opening}speichern{closing}"
    assert len(suggestion.edits) == 1  # refusing half of it would lose a tag


def test_a_match_without_the_segments_tags_does_not_strip_them(editor):
    editor.learn("Save it", "Rette es", "Speichern")
    assert editor.suggest("<b>Save</b> it", "<b>Rette</b> es").edits == ()


def test_a_match_does_not_bring_another_segments_link(editor):
    editor.learn('<img alt="Cat"/> Hi', '<img alt="Cat"/> Hi', '<img alt="Katze"/> Hallo')
    assert "Katze" not in editor.suggest('<img alt="Dog"/> Hi', '<img alt="Dog"/> Hi').text


def test_a_match_keeps_the_spaces_at_the_segments_edge(editor):
    editor.learn("Sign in", None, "Anmelden")
    assert editor.suggest(" Sign in ", " Eintragen ").text == " Anmelden "


def test_formatting_that_only_the_past_target_had_is_left_out(editor):
    editor.learn("Sign in now", "Jetzt eintragen", neutral("[1Jetzt1] anmelden"))
    assert editor.suggest("Sign in now", "Jetzt eintragen").text == "Jetzt anmelden"


@pytest.mark.parametrize(
    ("source", "is_used"), [("Please close the door", False), ("Acme Cloud Drive", True)]
)
def test_a_sentence_that_a_tm_left_untranslated_is_no_match(editor, source, is_used):
    editor.learn(source, None, source)
    assert editor.suggest(source, "Deutsch").text == (source if is_used else "Deutsch")


def test_a_sentence_that_a_tm_left_untranslated_does_not_hold_back_a_confirmed_one(editor):
    source = "Sign in to your account"
    editor.learn(source, "Unterschreiben", "Anmelden")
    editor.learn(source, None, source)
    assert editor.suggest(source, "Unterschreiben").text == "Anmelden"


def test_an_empty_translation_is_not_learned(editor):
    assert editor.learn("Sign in", "Eintragen", " ").empty == 1
    assert editor.suggest("Sign in", "Eintragen").text == "Eintragen"
