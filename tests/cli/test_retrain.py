"""`ape retrain` with the real t5-small, on model-written post-edits."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from functools import cache
from itertools import cycle
from pathlib import Path

import pytest

from ape_engine import PostEditor
from ape_engine.errors import ApeError
from ape_engine.formats.plain import write_triplets
from ape_engine.formats.tmx_export import write_tmx
from ape_engine.jobs.retraining import Companion, Request, retrain
from ape_engine.profile.home import existing_profile
from ape_engine.profile.pairs import Pair
from ape_engine.text.codes import Kind, code
from toy_backbones import orders, write_marian

APE = str(Path(sys.executable).with_name("ape"))
LEARNED, UNSEEN = orders(900)[:500], orders(900)[800:]
WRONG = next(each for each in UNSEEN if each.mt.split()[2] == each.pe.split()[2] and each.mt != each.pe)
XLIFF = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="en-GB" target-language="de-DE" datatype="plaintext"><body>
<trans-unit id="1"><source><x id="4"/>{}</source><target><x id="4"/>{}</target></trans-unit>
</body></file></xliff>"""


def learn(triplets, name="acme"):
    with PostEditor.open(name, "en", "de") as editor:
        editor.learn_many(triplets, origin="job.xlf")


def right(editor):
    suggestions = editor.suggest_many(triplet[:2] for triplet in UNSEEN)
    return sum(each.text == triplet.pe for each, triplet in zip(suggestions, UNSEEN, strict=True))


@pytest.fixture(scope="module")
def retraining(t5_small, tmp_path_factory):
    """A data folder with an adopted adapter, and what the command printed."""
    folder = tmp_path_factory.mktemp("retrained")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APE_HOME", str(folder))
        learn(LEARNED)
        line = [APE, "retrain", "--profile", "acme", "--backbone", "t5-small", "--yes"]
        return folder, subprocess.run(line, capture_output=True, text=True, check=True)


@pytest.fixture
def retrained(retraining, home):
    shutil.copytree(retraining[0] / "profiles", home / "profiles")
    shutil.copytree(retraining[0] / "backbones", home / "backbones", copy_function=os.link)


@pytest.fixture
def marian(tmp_path):
    write_marian(tmp_path / "opus")
    return tmp_path / "opus"


def test_the_verdict_is_in_a_translators_words(retraining):
    _, printed = retraining
    assert "on 375 post-edited segments" in printed.stderr
    for words in ("latest 125 segments", "words with the raw MT", "until now", "Adopted as model 1"):
        assert words in printed.stdout


def test_the_adapter_corrects_what_the_memory_cannot_and_can_be_rolled_back(run, retrained):
    with PostEditor.open("acme", "en", "de") as editor:
        assert right(editor) > 90
        assert [editor.suggest(*each[:2]).text for each in UNSEEN[:20]] == [
            each.text for each in editor.suggest_many(each[:2] for each in UNSEEN[:20])
        ]
        assert "retrained on" in run("ape model list --profile acme").out
        run("ape model rollback --profile acme")
        assert right(editor) < 80


def test_ape_xliff_uses_the_adapter_and_keeps_the_codes(run, retrained):
    Path("job.xlf").write_text(XLIFF.format(WRONG.source, WRONG.mt), "utf-8")
    assert run("ape-xliff job.xlf out.xlf --profile acme --json").json["changed"] == 1
    assert f'<x id="4"/>{WRONG.pe}</target>' in Path("out.xlf").read_text("utf-8")


def test_a_profile_holds_only_the_small_adapter(retrained, home):
    sizes = {
        path.name: path.stat().st_size for path in (home / "profiles").rglob("models/**/*") if path.is_file()
    }
    assert set(sizes) == {"adapter.json", "adapter.safetensors", "entries.json", "judge.json"} | {
        *("current", "tried", "lock")
    }
    assert sum(sizes.values()) < 10e6


@pytest.mark.parametrize(
    "guarded",
    ["%1$s", "{count}", "https://example.org/a_b?c=1", "4.096", "read_me.txt", code(Kind.ALONE, 1), "字"],
)
def test_the_model_damages_nothing_that_must_stay(guarded, retrained):
    def with_it(text, place):
        words = text.split()
        return " ".join([*words[:place], guarded, *words[place:]])

    pairs = [(with_it(source, n % 5), with_it(mt, n % 6)) for n, (source, mt, _) in enumerate(UNSEEN[:30])]
    with PostEditor.open("acme", "en", "de", caution="eager") as editor:
        for suggestion in editor.suggest_many(pairs):
            assert [word.rstrip(".") for word in suggestion.text.split()].count(guarded) == 1


def test_empty_and_over_long_segments_come_through(retrained):
    pairs = [
        ("", WRONG.mt),
        (WRONG.source, ""),
        (WRONG.source, " "),
        (WRONG.source, "Lesen " * 300),
        ("a", "x" * 10**5),
    ]
    with PostEditor.open("acme", "en", "de") as editor:
        assert [each.text for each in editor.suggest_many(pairs)] == [mt for _, mt in pairs]


def test_a_confirmed_segment_is_never_replaced(retrained):
    with PostEditor.open("acme", "en", "de") as editor:
        editor.learn(WRONG.source, WRONG.mt, WRONG.mt)
        assert editor.suggest(WRONG.source, WRONG.mt).text == WRONG.mt


def test_the_model_falls_silent_while_the_translator_keeps_refusing_it(retrained):
    with PostEditor.open("acme", "en", "de") as editor:
        job = orders(900)[500:800]
        editor.suggest_many(each[:2] for each in job)
        editor.learn_many((source, mt, mt) for source, mt, _ in job)
        edits = [edit for each in editor.suggest_many(t[:2] for t in UNSEEN) for edit in each.edits]
        assert [edit for edit in edits if edit.proposer == "model"] == []


def test_forgetting_removes_only_an_adapter_that_learned_the_text(run, retrained, home):
    learn([("Project Heron", "Projekt Reiher", "Projekt Heron")])
    assert "model" not in run("ape profile forget --profile acme --text Heron").out
    assert len(run("ape model list --profile acme --json").json) == 1
    assert "Removed 1 model" in run("ape profile forget --profile acme --segment", LEARNED[3].source).out
    assert not list(home.rglob("adapter.*"))
    with PostEditor.open("acme", "en", "de") as editor:
        assert right(editor) < 80


@pytest.mark.parametrize("name", ["adapter.json", "adapter.safetensors", "judge.json", "backbone"])
def test_a_damaged_adapter_is_named_with_the_way_out(name, run, retrained, home):
    if name == "backbone":
        shutil.rmtree(home / "backbones")
    for path in home.rglob(name):
        path.write_bytes(path.read_bytes()[:50])
    Path("job.xlf").write_text(XLIFF.format(WRONG.source, WRONG.mt), "utf-8")
    complaint = run("ape-xliff job.xlf out.xlf --profile acme", status=1).err
    assert name in complaint
    assert "ape model remove" in complaint


def test_an_adapter_that_is_no_better_is_refused_and_the_present_one_stays(run, retrained, marian):
    printed = run(f"ape retrain --profile acme --backbone {marian}").out
    assert "Not adopted" in printed
    assert "words with the new model" in printed
    assert [row["in_use"] for row in run("ape model list --profile acme --json").json] == [True]


def test_with_too_little_data_it_says_how_much_is_needed(run):
    run("ape profile create acme")
    assert run("ape retrain --profile acme --json").json["needed"] == 300
    learn(orders(120) * 5)
    assert "180 more post-edited segments" in run("ape retrain --profile acme").out
    assert run("ape retrain --profile acme --json").json["adopted"] is False


def test_shuffled_post_edits_are_refused(run, shared, marian):
    from ape_engine.formats.plain import read_triplets

    sources, mts, pes = map(list, zip(*read_triplets(shared / "postedits/sap-en-de/stream"), strict=True))
    random.Random(0).shuffle(pes)
    learn(zip(sources, mts, pes, strict=True))
    result = run(f"ape retrain --profile acme --backbone {marian} --json").json
    assert result["adopted"] is False
    assert "line up" in result["reason"]


def test_a_tm_alone_is_enough_to_train_on(run, marian):
    rows = [
        (f"{a.source} {b.source}", f"{a.pe} {b.pe}")
        for seed in (1, 2)
        for a, b in zip(orders(600, seed), orders(600, 9), strict=True)
    ]
    write_tmx(Path("memory.tmx"), rows, "en", "de")
    run("ape profile import memory.tmx --profile acme")
    result = run(f"ape retrain --profile acme --backbone {marian} --minutes 0.1 --json").json
    assert (result["triplets"], result["synthetic_test"]) == (0, True)
    assert result["tm_entries"] > 1000
    assert result["ter_raw"] > 0


def started(marian):
    """A process that has begun its steps, and so heeds Ctrl+C even where this one ignores it."""
    process = subprocess.Popen(
        [APE, "retrain", "--profile", "acme", "--backbone", marian, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any(line.startswith("Training:") for line in process.stderr)
    return process


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_run_blocks_nothing_and_resumes_after_a_stop(run, marian, home):
    learn(orders(900))
    with started(marian) as process:
        process.send_signal(signal.SIGSTOP)
        try:
            learn([("Quit", "Aufgeben", "Beenden")])
            with PostEditor.open("acme", "en", "de") as editor:
                assert editor.suggest("Quit", "Aufgeben").text == "Beenden"
            assert "another run" in run("ape retrain --profile acme", status=1).err
        finally:
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGCONT)
        assert "Run the same command" in process.communicate()[1]
    assert process.returncode == 130
    resumed = run("ape retrain --profile acme --json --minutes 0.1")
    assert "Resuming" in resumed.err
    assert resumed.json["triplets"] + resumed.json["held_back"] == 900
    assert not list(home.rglob("examples.sqlite"))


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_forgetting_ends_a_run_that_is_learning_the_text(run, marian, home):
    learn(orders(900))
    with started(marian) as process:
        process.send_signal(signal.SIGSTOP)
        try:
            run("ape profile forget --profile acme --file job.xlf")
        finally:
            process.send_signal(signal.SIGCONT)
        assert "forgotten meanwhile" in process.communicate()[1]
    assert [path.name for path in home.rglob("models/**/*") if path.is_file()] == ["lock"]


@pytest.mark.parametrize("moment", ["began", "stepped", "working"])
def test_forgetting_is_named_as_the_cause_at_any_moment_of_a_run(run, marian, home, moment):
    learn(orders(900))
    companion = Companion()
    setattr(companion, moment, lambda *_: forget())
    forget = cache(lambda: run("ape profile forget --profile acme --file job.xlf"))
    with pytest.raises(ApeError, match="forgotten meanwhile"):
        retrain(existing_profile("acme"), Pair.of("en", "de"), Request(0.1, str(marian)), companion)
    assert [path.name for path in home.rglob("models/**/*") if path.is_file()] == ["lock"]


def test_learning_says_when_retraining_is_worthwhile(run, marian):
    endings = cycle(each.source for each in orders(899, seed=2))

    def advised(count):
        write_triplets(Path("t"), [(f"{s} {next(endings)}", mt, pe) for s, mt, pe in orders(count)])
        return (
            "ape retrain"
            in run("ape learn --triplets t --profile acme --source-lang en --target-lang de").err
        )

    assert [advised(900), advised(100)] == [False, True]
    assert "adopted" in json.loads(run(f"ape retrain -p acme --backbone {marian} --minutes 0.1 --json").out)
    assert [advised(400), advised(100)] == [False, True]
