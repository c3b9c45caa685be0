from collections import Counter

import pytest

from ape_engine.errors import ApeError
from ape_engine.formats.plain import read_lines, read_triplets
from ape_engine.neural.corpus.cleaning import Cleaning, cleaned, token_count
from ape_engine.neural.corpus.scratch import scratch_database
from ape_engine.text.segment import Triplet

ENGLISH = "you can change the size of the window when the file is open ."
GERMAN = "die Größe lässt sich ändern , wenn die Datei schon geöffnet ist ."
FRENCH = "vous pouvez changer la taille de la fenêtre lorsque le fichier est ouvert ."


def drops(folder, triplets, cleaning=None, held_out=()):
    dropped = Counter()
    rows = [Triplet(*each) for each in triplets]
    kept = list(cleaned(rows, cleaning or Cleaning("en", "de"), folder, held_out, dropped))
    assert kept == [row for row in dict.fromkeys(rows) if row in kept]
    assert len(kept) + dropped.total() == len(rows)
    assert not list(folder.iterdir())
    return dropped


@pytest.mark.parametrize(
    ("triplet", "reason"),
    [
        (("Save", " ", "Speichern"), "empty"),
        (("a " * 101, "b " * 100, "b " * 100), "length"),
        (("Save", GERMAN, GERMAN), "length ratio"),
        (("Save the file", "保存文件", "Datei speichern"), "wrong script"),
        (("Сохранить PDF", "PDF speichern", "PDF speichern"), "wrong script"),
        ((ENGLISH, GERMAN, FRENCH), "wrong language"),
        ((ENGLISH, GERMAN, ENGLISH), "wrong language"),
        ((GERMAN, GERMAN, GERMAN), "wrong language"),
    ],
)
def test_each_fault_is_dropped_for_its_reason(tmp_path, triplet, reason):
    assert drops(tmp_path, [(ENGLISH, GERMAN, GERMAN), triplet]) == {reason: 1}


@pytest.mark.parametrize("target_lang", ["de", "ru", "ja", "zh-TW", "sr-Latn", "de-Latf", "tlh"])
def test_names_code_and_short_strings_pass_in_any_language(tmp_path, target_lang):
    texts = [
        "OK",
        "5 μΩ",
        "100 %",
        "a " * 100,
        "Adobe Creative Cloud Libraries For Enterprise Teams",
        "for item in items: print(item) if item is not None else continue",
        "git commit --amend when the last message was wrong",
        "https://example.org/how/to/change/the/size",
    ]
    assert not drops(tmp_path, [(text,) * 3 for text in texts], Cleaning("en", target_lang))


def test_an_untranslated_mt_is_kept_as_an_error_to_learn_from(tmp_path):
    assert not drops(tmp_path, [(ENGLISH, ENGLISH, GERMAN)])


def test_an_empty_mt_may_be_allowed(tmp_path):
    assert drops(tmp_path, [("a", "", "b"), ("a", "", "")], Cleaning(blank_mt=True)) == {"empty": 1}


@pytest.mark.parametrize(
    ("text", "count"), [("ファイルを保存します", 5), ("保存 PDF 文件", 3), ("บันทึกไฟล์", 3)]
)
def test_text_without_spaces_is_counted_in_likely_words(text, count):
    assert token_count(text) == count


def test_only_a_whole_triplet_repeats(tmp_path):
    triplets = [("a b", "c", "d"), ("a b", "c", "D"), ("a  b ", "c", "d"), ("a", "b c", "d")]
    assert drops(tmp_path, triplets) == {"duplicate": 1}


def test_dev_sources_are_found_however_they_are_cased_and_cut(tmp_path):
    sources = ["don 't drag @-@ select .", "DON&apos;T drag-select", "don't drag", "?"]
    triplets = [(source, "x", "y") for source in sources]
    assert drops(tmp_path, triplets, held_out=["Don’t drag-select.", "!"]) == {"dev overlap": 2}


def test_a_full_disk_is_explained_and_leaves_nothing(tmp_path):
    with pytest.raises(ApeError, match=r"disk is full.*free space"), scratch_database(tmp_path) as database:
        database.executescript("PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(100000)")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["wmt19-en-de-nmt", "wmt19-en-ru-nmt", "mlqe-en-zh"])
def test_real_post_edits_are_hardly_ever_lost(shared, tmp_path, name):
    triplets = read_triplets(shared / "postedits" / name / "dev")[:400]
    assert len(list(cleaned(triplets, Cleaning(*name.split("-")[1:3]), tmp_path))) >= 396


def test_the_known_leak_between_the_wmt_sets_is_found(shared, tmp_path):
    dev = read_triplets(shared / "postedits/wmt19-en-de-nmt/dev")
    sources = set(read_lines(shared / "postedits/wmt18-en-de-smt/train.src"))
    kept = list(cleaned(dev, Cleaning(), tmp_path, map(str.upper, sources)))
    assert kept == [triplet for triplet in dev if triplet.source not in sources]
    assert 0 < len(kept) < 100
