import pytest

from ape_engine import PostEditor, Term, apply_edits
from formats.cat_files import neutral
from samples import DASHBOARD, LESSONS, NEXT, triplets


def taught(editor, template, fillers):
    """Learns the template's source, MT and post-edit with each filler but the last, which it returns."""
    *lessons, last = [[text.format(*filler) for text in template] for filler in fillers]
    editor.learn_many(lessons)
    return last


def test_an_empty_profile_returns_the_mt_character_for_character(editor):
    mt = '  Er sagte "hallo" ,  10% mehr\u00a0!\n'
    suggestion = editor.suggest('He said "hello", 10% more!', mt)
    assert (suggestion.text, suggestion.edits) == (mt, ())


def test_an_empty_profile_repairs_a_broken_placeholder(editor):
    assert editor.suggest("Hello, %s!", "Hallo, % s!").text == "Hallo, %s!"


def test_a_correction_spreads_and_says_why(editor):
    editor.learn_many(LESSONS)
    suggestion = editor.suggest(*NEXT[:2])
    [edit] = suggestion.edits
    assert suggestion.text == NEXT[2]
    assert (edit.original, edit.replacement, edit.proposer) == ("Armaturenbrett", "Dashboard", "memory")
    assert edit.reason == "You made this change 3 times."
    assert sorted(editor.examples(edit.evidence).values()) == sorted(LESSONS)


def test_one_correction_does_not_outweigh_many_times_left_alone(editor):
    editor.learn_many([(source, mt, mt) for source, mt, _ in DASHBOARD[:7]])
    editor.learn(*DASHBOARD[7])
    assert editor.suggest(*NEXT[:2]).edits == ()


@pytest.mark.parametrize(
    ("template", "fillers"),
    [
        (("Restart the {0} server.", "{1}サーバーを再起動します。", "{1}サーバを再起動します。"),
         [("mail", "メール"), ("backup", "予備の"), ("new", "新しい"), ("test", "試験用")]),
        (("Open the {0} folder", "打开{1}文件夹", "打开{1}目录"),
         [("picture", "图片"), ("music", "音乐"), ("download", "下载"), ("system", "系统")]),
        (("{0} the computer", "{1}เครื่องคอมพิวเตอร์", "{1}พีซี"),
         [("Start", "เปิด"), ("Stop", "ปิด"), ("Repair", "ซ่อม"), ("Buy", "ซื้อ")]),
        (("{0} the computer now", "{1} الكمبيوتر الآن", "{1} الحاسوب الآن"),
         [("Start", "شغل"), ("Stop", "أوقف"), ("Check", "افحص"), ("Clean", "نظف")]),
        (("{0} the file", "फ़ाइल {1}", "संचिका {1}"),
         [("Open", "खोलें"), ("Save", "सहेजें"), ("Delete", "हटाएँ"), ("Send", "भेजें")]),
    ],
    ids=["Japanese", "Chinese", "Thai", "Arabic", "Hindi"],
)  # fmt: skip
def test_rules_are_learned_in_any_script(editor, template, fillers):
    source, mt, pe = taught(editor, template, fillers)
    assert editor.suggest(source, mt).text == pe


WORDS = [("Name", "Nom"), ("Size", "Taille"), ("Owner", "Propriétaire"), ("Place", "Lieu")]


@pytest.mark.parametrize(
    "template",
    [
        ("{0}: none", "{1} : aucun", "{1}\u00a0: aucun"),
        ("{0}?", "{1}?", "{1}\u202f?"),
        ('Click "{0}" now', 'Cliquez sur "{1}" ici', "Cliquez sur «\u00a0{1}\u00a0» ici"),
        ('Click "{0}".', 'Klicken Sie auf "{1}".', "Klicken Sie auf „{1}“."),
        ("The {0} field", "L'option {1}", "L’option {1}"),
        ("Please check {0}", "Prüfen Sie bitte {1}", "Prüfen Sie {1}"),
        ("Please check {0}", "Bitte prüfen Sie {1}", "Prüfen Sie {1}"),
        ("Open the tab {0}", "Ouvrez onglet {1}", "Ouvrez cet onglet {1}"),
        ("{0} red car", "{1} rouge voiture", "{1} voiture rouge"),
    ],
)
def test_style_insertions_deletions_and_reorderings_are_learned(editor, template):
    source, mt, pe = taught(editor, template, WORDS)
    assert editor.suggest(source, mt).text == pe


def test_a_rule_carries_over_to_other_figures(editor):
    template = ("Pay ${0} for {1}", "Zahlen Sie ${0} für {1}", "Zahlen Sie {0} USD für {1}")
    source, mt, pe = taught(editor, template, [(20, "A"), (350, "B"), (99, "C"), (4711, "D")])
    assert editor.suggest(source, mt).text == pe


def test_a_change_of_digits_carries_over_to_other_figures(editor):
    editor.learn_many([(f"In {y}", f"{y} में", f"{z} में") for y, z in [(20, "२०"), (31, "३१"), (45, "४५")]])
    assert editor.suggest("In 1987", "1987 में").text == "१९८७ में"


@pytest.mark.parametrize(("old", "new"), [("2023", "2024"), ("3", "4")])
def test_a_number_that_the_source_has_is_never_replaced(editor, old, new):
    editor.learn_many(triplets(f"plan {new}", f"Konzept {old}", f"Konzept {new}")[:6])
    assert editor.suggest(f"Read plan {old}.", f"Lesen Sie das Konzept {old}.").edits == ()


def test_a_rule_takes_the_case_of_the_word_that_it_replaces(editor):
    editor.learn_many(triplets("provider", "fournisseur", "prestataire")[:6])
    assert editor.suggest("Provider of the month", "Fournisseur du mois").text == "Prestataire du mois"


def test_quotes_change_in_pairs_or_not_at_all(editor):
    taught(editor, ('Click "{0}".', 'Klick auf "{1}".', 'Klick auf „{1}".'), WORDS)
    assert editor.suggest('Click "Go".', 'Klick auf "Los".').edits == ()


@pytest.mark.parametrize(
    "mt",
    [
        "Siehe https://example.com/Armaturenbrett hier",
        "Siehe Armaturenbrett.pdf hier",
        "Siehe {Armaturenbrett} hier",
        '<a title="Armaturenbrett">Siehe</a> hier',
        "Siehe Armaturenbrettleuchte hier",
        "Siehe Armaturenbrett@example.com hier",
    ],
)
def test_addresses_placeholders_and_longer_words_are_left_alone(editor, mt):
    editor.learn_many(DASHBOARD)
    assert editor.suggest("See the dashboard here", mt).text == mt


def test_an_edit_stays_inside_its_tags(editor):
    editor.learn_many(LESSONS)
    source, mt = neutral("Hide [1my dashboard1] [2]"), neutral("[1Mein Armaturenbrett1] [2] ausblenden ")
    assert editor.suggest(source, mt).text == neutral("[1Mein Dashboard1] [2] ausblenden ")


def test_an_edit_never_reaches_across_a_tag(editor):
    taught(editor, ("{0} red car", "{1} rouge voiture", "{1} voiture rouge"), WORDS)
    mt = neutral("Ma [1rouge1] voiture")
    assert editor.suggest(neutral("My [1red1] car"), mt).text == mt


@pytest.mark.parametrize(
    ("template", "source", "mt"),
    [
        (("{0} red car", "{1} rouge voiture", "{1} voiture rouge"), "My car", "Ma voiture"),
        (("{0} red car", "{1} rouge voiture", "{1} voiture rouge"), "A red hat", "Un rouge chapeau"),
        (("{0} password", "{1} mot de passe", "{1} code secret personnel"), "One word", "Un seul mot ici"),
        (("{0} user", "{1}的用户", "{1}的使用者"), "Open the window", "打开窗户"),
        (("{0} user", "{1}的用户", "{1}的使用者"), "The fee is high", "费用很高"),
    ],
)
def test_part_of_a_reordering_or_of_a_term_is_no_rule(editor, template, source, mt):
    *whole, corrected = taught(editor, template, WORDS)
    assert editor.suggest(*whole).text == corrected
    assert editor.suggest(source, mt).text == mt


def test_a_deletion_never_empties_a_pair_of_tags(editor):
    taught(editor, ("Please check {0}", "Prüfen Sie bitte {1}", "Prüfen Sie {1}"), WORDS)
    mt = "Warten Sie <b>bitte</b> hier"
    assert editor.suggest("<b>Please</b> wait here", mt).text == mt


def test_an_edit_that_keeps_being_refused_stops_until_it_is_made_again(editor):
    for term in ("dashboard", "main dashboard", "new dashboard"):
        editor.learn_many(triplets(term))
    refusals = 0
    for source, mt, _ in triplets("car dashboard"):
        refusals += bool(editor.suggest(source, mt).edits)
        editor.learn(source, mt, mt)
    assert 1 <= refusals <= 3
    editor.learn_many(triplets("web dashboard"))
    assert editor.suggest("Hide my dashboard", "Mein Armaturenbrett ausblenden").edits


def test_a_refused_glossary_edit_stops(editor):
    editor.add_terms([Term("dashboard", "Dashboard"), Term("dashboard", "Armaturenbrett", forbidden=True)])
    for source, mt, _ in LESSONS:
        editor.learn(source, mt, mt, refused=editor.suggest(source, mt).edits)
    assert editor.suggest(*NEXT[:2]).edits == ()


def test_the_memory_does_not_bring_in_a_forbidden_term(editor):
    editor.learn_many(DASHBOARD[:6])
    editor.add_terms([Term("", "Dashboard", forbidden=True)])
    assert editor.suggest(*NEXT[:2]).edits == ()


def test_a_new_term_replaces_the_one_that_was_learned_before(editor):
    editor.learn_many(DASHBOARD)
    editor.learn_many(triplets("team dashboard", right="Cockpit")[:3])
    assert (
        editor.suggest("Hide my dashboard", "Mein Armaturenbrett ausblenden").text
        == "Mein Cockpit ausblenden"
    )


def test_a_habit_ends_in_every_context_when_the_mt_is_left_alone_three_times(editor):
    editor.learn_many(DASHBOARD + triplets("main dashboard"))
    editor.learn_many((source, mt, mt) for source, mt, _ in triplets("old dashboard")[:3])
    assert editor.suggest("Admins may lock any new dashboard at will.", NEXT[1]).edits == ()


def test_repeats_of_one_segment_count_once_as_evidence(editor):
    editor.learn_many(LESSONS * 5)
    assert editor.suggest(*NEXT[:2]).edits[0].reason == "You made this change 3 times."


def test_a_revision_takes_the_old_corrections_with_it(editor):
    for final in (2, 1):
        for unit, triplet in enumerate(LESSONS):
            learned = editor.learn(*triplet[:2], triplet[final], document="manual", unit=str(unit))
    assert (learned.new, learned.revised) == (0, 1)
    assert editor.suggest(*NEXT[:2]).edits == ()


def test_each_edit_can_be_refused_alone(editor):
    editor.learn("Save the old file", "Sichere die alte Akte", "Speichere die alte Datei")
    first, second = editor.suggest("Save the old file", "Sichere die alte Akte").edits
    assert apply_edits("Sichere die alte Akte", [first]) == "Speichere die alte Akte"
    assert apply_edits("Sichere die alte Akte", [second]) == "Sichere die alte Datei"


def test_nothing_passes_between_profiles(editor):
    editor.learn_many(DASHBOARD)
    with PostEditor.open("other", "en", "de") as other:
        assert other.suggest(*NEXT[:2]).edits == ()


def test_a_huge_segment_is_matched_whole_and_otherwise_left_alone(editor):
    source, mt, pe = (" ".join([text] * 5000) for text in NEXT)
    editor.learn_many(LESSONS)
    assert editor.suggest(source, mt).text == mt
    editor.learn(source, mt, pe)
    assert editor.suggest(source, mt).text == pe


def test_half_of_one_rewrite_does_not_gut_another_segment(editor):
    editor.learn_many(
        (f"Use the file {n}.", f"Nutze die Akte {n}.", f"Nutze die Datei {n}.") for n in "abcde"
    )
    editor.learn("Open the file.", "Öffnen Sie die Akte.", "Datei öffnen.")
    assert editor.suggest("Close the file.", "Schließen Sie die Akte.").text == "Schließen Sie die Datei."
