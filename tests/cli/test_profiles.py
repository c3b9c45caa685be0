from pathlib import Path

import pytest
from translate.storage.tmx import tmxfile

from ape_engine import PostEditor
from cli.job_files import finished, job, plain, save, stored_bytes, targets
from samples import DASHBOARD, LESSONS, NEXT, triplets

SECRET = triplets("Zorblax merger", "Zorblax-Zusammenschluss", "Quuxfusion")[:4]


def corrects(triplet=NEXT, profile="default", target_lang="de"):
    with PostEditor.open(profile, "en", target_lang) as editor:
        return editor.suggest(*triplet[:2]).text == triplet[2]


def learn(run, stem, rows, options=""):
    plain(stem, rows)
    run(f"ape learn --triplets {stem} --source-lang en --target-lang de {options}")


def test_a_bound_folder_chooses_the_profile_for_everything_below_it(run):
    learn(run, "old", LESSONS, "--profile acme")
    run("ape profile create other")
    for folder in ("clients/acme/june", "clients/other"):
        job(f"{folder}/in.xlf", [NEXT])
    run("ape profile bind clients --profile other")
    run("ape profile bind clients/acme acme")
    run("ape-xliff clients out")
    assert (targets("out/acme/june/in.xlf"), targets("out/other/in.xlf")) == ([NEXT[2]], [NEXT[1]])
    run("ape profile unbind clients")
    run("ape-xliff clients out", status=2)


def test_an_exported_tmx_is_read_by_others_and_serves_as_a_memory(run):
    learn(run, "old", LESSONS)
    run("ape profile export all.tmx")
    assert [(unit.source, unit.target) for unit in tmxfile.parsefile("all.tmx").units] == [
        t[::2] for t in LESSONS
    ]
    run("ape profile import all.tmx --profile copy")
    assert corrects(LESSONS[0], "copy")


@pytest.mark.parametrize(
    "way", ["merge theirs.apeprofile", "import theirs.apeprofile", "merge theirs", "merge {folder}"]
)
def test_a_colleagues_profile_merges_and_counts_once(run, home, way):
    learn(run, "mine", LESSONS[:1], "--profile mine")
    learn(run, "theirs", LESSONS[1:2], "--profile theirs")
    with PostEditor.open("theirs", "en", "de") as editor:
        editor.learn(*LESSONS[2])
    save("terms.csv", "en;de\ndoor;Tür\n")
    run("ape profile import terms.csv --profile theirs")
    run("ape profile export theirs.apeprofile --profile theirs")
    for _ in range(2):
        run(f"ape profile {way.format(folder=home / 'profiles/theirs')} --profile mine")
    [pair] = run("ape profile show mine --json").json["pairs"]
    assert (pair["triplets"], pair["terms"]) == (3, 1)
    assert corrects(profile="mine")


def test_in_a_merge_the_later_revision_stands(run):
    for profile, final in (("first", "Alt"), ("second", "Neu")):
        finished("done.xlf", [("Title", "", final)])
        run(f"ape learn done.xlf --profile {profile}")
    run("ape profile merge first --profile second")
    run("ape profile merge second --profile first")
    assert all(corrects(("Title", "Titel", "Neu"), profile) for profile in ("first", "second"))


@pytest.mark.parametrize("content", ["", "not a database, " * 20])
def test_a_file_that_is_no_profile_is_not_merged(run, home, content):
    save("x.apeprofile", content)
    assert "x.apeprofile" in run("ape profile merge x.apeprofile", status=1).err
    assert not home.exists()


def test_a_glossary_is_obeyed_and_a_new_version_replaces_the_old(run):
    for right in ("Dashboard", "Cockpit"):
        save("terms.csv", f"English;German;Status\ndashboard;{right};\ndashboard;Armaturenbrett;forbidden\n")
        run("ape profile import terms.csv")
        assert corrects(triplets(right=right)[0])
    run("ape profile forget --file terms.csv")
    assert corrects(triplets(right="Armaturenbrett")[0])


def test_a_glossary_with_no_languages_does_not_reach_every_pair(run):
    learn(run, "old", LESSONS)
    run("ape learn --triplets old --source-lang en --target-lang nl")
    save("terms.txt", "door\tTür\n")
    assert "--target-lang" in run("ape profile import terms.txt", status=1).err
    run("ape profile import terms.txt --target-lang de")
    assert [pair["terms"] for pair in run("ape profile show --json").json["pairs"]] == [1, 0]


def test_a_forgotten_rule_stays_forgotten_until_it_is_allowed(run, home):
    learn(run, "old", LESSONS)
    assert "3 of 3   “Armaturenbrett” → “Dashboard”" in run("ape profile rules").out
    run("ape profile forget --rule Armaturenbrett Dashboard")
    learn(run, "more", DASHBOARD[3:6])
    next(home.rglob("index.*.sqlite")).unlink()
    assert not corrects()
    assert corrects(LESSONS[0])
    assert run("ape profile rules --json").json == []
    run("ape profile allow Armaturenbrett Dashboard")
    assert corrects()


@pytest.mark.parametrize(
    "ways",
    [
        [["--file", "done.xlf"]],
        [["--file", "in.xlf"]],
        [["--text", "zorblax"]],
        [["--segment", source] for source, _, _ in SECRET],
    ],
    ids=["finished file", "raw file", "text", "segments"],
)
def test_forgotten_text_is_nowhere_on_the_disk(run, home, ways):
    learn(run, "old", LESSONS)
    job("in.xlf", SECRET)
    run("ape-xliff in.xlf out.xlf")
    finished("done.xlf", SECRET[:3])
    run("ape learn done.xlf")
    run("ape-xliff in.xlf out.xlf")
    with PostEditor.open("default", "en-GB", "de") as still_open:
        assert still_open.suggest(*SECRET[3][:2]).text == SECRET[3][2]
        assert b"Quuxfusion" in stored_bytes(home)
        for way in ways:
            run("ape profile forget", *way)
        assert not any(word in stored_bytes(home).lower() for word in (b"zorblax", b"quux"))
        assert still_open.suggest(*SECRET[3][:2]).edits == ()
    assert corrects()


def test_forgetting_a_file_removes_our_quotations_of_it_in_other_jobs(run, home):
    learn(run, "secret", SECRET[:3])
    job("next.xlf", SECRET[2:], document="next")
    assert run("ape-xliff next.xlf out.xlf --json").json["changed"] == 2
    for part in Path().glob("secret.*"):
        part.unlink()
    run("ape profile forget --file secret")
    assert b"quux" not in stored_bytes(home).lower()


def test_forgetting_a_file_spares_the_same_job_in_another_language(run):
    for language in ("de", "nl"):
        finished(f"{language}.xlf", LESSONS, target_lang=language)
        run(f"ape learn {language}.xlf")
    Path("de.xlf").rename("renamed.xlf")
    run("ape profile forget --file renamed.xlf")
    assert (corrects(LESSONS[0]), corrects(LESSONS[0], target_lang="nl")) == (False, True)


def test_forgetting_a_file_spares_an_earlier_job_that_had_its_name(run):
    for document, rows in (("manual", LESSONS), ("merger", SECRET)):
        finished("done.xlf", rows, document=document)
        run("ape learn done.xlf")
    run("ape profile forget --file done.xlf")
    assert (corrects(LESSONS[0]), corrects(SECRET[0])) == (True, False)


def test_forgetting_what_was_never_learned_says_so(run):
    learn(run, "old", LESSONS)
    assert "holds nothing" in run("ape profile forget --segment Open", status=1).err
    assert corrects()


def test_deleting_a_profile_needs_a_yes_and_takes_its_bindings_along(run, home):
    learn(run, "old", SECRET, "--profile acme")
    run("ape profile bind . acme")
    run("ape profile delete acme", status=2)
    run("ape profile delete acme --yes")
    assert b"acme" not in stored_bytes(home)
    assert b"Zorblax" not in stored_bytes(home)
    assert "No profiles" in run("ape profile list").out
