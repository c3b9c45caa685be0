import json
import shutil
from pathlib import Path

import pytest

from ape_engine import PostEditor
from ape_engine.formats.plain import read_lines, write_lines, write_triplets
from ape_engine.neural.translator import load_translator
from ape_engine.text.codes import Kind, code
from toy_models import toy_triplets

SOURCE, MT, PE = "Please open it.", "Datei und Liste drucken.", "Datei und Liste öffnen."
XLIFF = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="en-GB" target-language="{}" datatype="plaintext"><body>
<trans-unit id="1"><source>Please <g id="7">open</g> it.</source>
<target>Datei  und Liste <g id="7">drucken</g>.</target></trans-unit>
</body></file></xliff>"""


@pytest.fixture
def data(toy_task):
    return f"--train {toy_task}/train --valid {toy_task}/valid"


@pytest.fixture
def lines(toy_task):
    return f"--src {toy_task}/test.src --mt {toy_task}/test.mt --out ape.txt"


@pytest.fixture
def attached(run, toy_model):
    run("ape profile create acme")
    run(f"ape model install {toy_model} --profile acme")


@pytest.mark.parametrize("preset", ["transference", "uds"])
def test_a_model_that_has_learned_nothing_is_usable_and_does_no_harm(preset, run, data, lines, toy_task):
    assert "makes none" in run(f"ape train --preset {preset} --size tiny {data} --out m --max-steps 2").out
    assert sorted(path.name for path in Path("m").iterdir()) == [
        "config.json",
        "model.safetensors",
        "training",
        "vocabulary.model",
    ]
    assert "--all-edits" in run(f"ape correct {lines} --model m").err
    assert read_lines(Path("ape.txt")) == read_lines(toy_task / "test.mt")
    run("ape profile create acme --source-lang en --target-lang de")
    assert "Train it further" in run("ape model install m --profile acme", status=1).err


def test_training_reports_progress_and_draws_its_plot(run, data):
    result = run(
        f"ape train --preset uds --copy-head {data} --out m --max-steps 4 --interval 2 --batch 50 --json"
    )
    assert "Step 4: validation loss" in result.err
    assert "step limit" in result.err
    assert result.json["loss"] > 0
    assert Path("m/training/metrics.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("options", ["", "--beam 1", "--length-penalty 0.6 --edit-penalty 0.2 --all-edits"])
def test_a_trained_model_corrects_lines(options, run, lines, toy_model, toy_task):
    assert run(f"ape correct {lines} --model {toy_model} --json {options}").json["changed"] > 40
    assert read_lines(Path("ape.txt")) == read_lines(toy_task / "test.pe")


def test_empty_and_over_long_lines_come_through_whole(run, toy_model):
    mts = ["", "  ", "Datei und " * 200 + "drucken.", "x" * 100_000, MT]
    write_lines(Path("s"), [SOURCE] * len(mts))
    write_lines(Path("m"), mts)
    run(f"ape correct --src s --mt m --out o --model {toy_model} --all-edits")
    assert read_lines(Path("o")) == [*mts[:-1], PE]


def test_averaged_windows_and_the_best_epoch_form_an_ensemble(run, lines, toy_model, toy_task):
    run(f"ape model average {toy_model} --out best --best 2")
    run(f"ape model average {toy_model} --out windows --windows")
    run(f"ape model average {toy_model} --out epoch --best-epoch")
    run(f"ape correct {lines} --model best windows/2 --model epoch")
    assert read_lines(Path("ape.txt")) == read_lines(toy_task / "test.pe")
    assert "holds a model already" in run(f"ape model average {toy_model} --out best", status=2).err


def test_an_ensemble_needs_one_vocabulary(run, data, lines, toy_model):
    run(f"ape train --preset transference {data} --out own --max-steps 0 --copy-head --vocabulary 310")
    run(
        f"ape train --preset transference {data} --out same --max-steps 0 --copy-head --vocabulary-from",
        toy_model,
    )
    assert "--vocabulary-from" in run(f"ape correct {lines} --model {toy_model} own", status=1).err
    run(f"ape correct {lines} --model {toy_model} same")


def test_a_model_that_is_trained_with_no_mt_translates(run, toy_model):
    write_triplets(Path("t"), [(source, "", pe.split()[-1]) for source, _, pe in toy_triplets(200, 1)])
    run("ape train --preset transference --train t --valid t --out m --max-steps 60 --batch 60 --warmup 20")
    assert load_translator(Path("m"))(["Please save it.", "Please open it."]) == ["speichern.", "öffnen."]
    Path("p.en").write_text("Please print it.\n")
    Path("p.de").write_text("Bitte drucken.\n")
    run("ape corpus synthesise made --src p.en --ref p.de --model m")
    assert read_lines(Path("made.mt")) == ["drucken."]
    refused = run("ape corpus synthesise made --src p.en --ref p.de --model", toy_model, status=1)
    assert "cannot translate" in refused.err


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--train missing --valid {task}/valid --out m --preset uds", 1, "missing.src: no such file"),
        ("--train empty --valid {task}/valid --out m --preset uds", 1, "empty: has no triplet"),
        ("--train {task}/valid --valid empty --out m --preset uds", 1, "empty: has no triplet"),
        ("--train uneven --valid {task}/valid --out m --preset uds", 1, "differ in their number of lines"),
        ("--train {task}/valid --valid {task}/valid --out empty.src --preset uds", 1, "cannot be made"),
        ("--train {task}/valid --valid {task}/valid --out m", 2, "--preset"),
        (
            "--train {task}/valid --valid {task}/valid --out m --from {model} --size base",
            2,
            "keeps its shape",
        ),
        ("--train {task}/valid --valid {task}/valid --out m --from {task}", 1, "is not a model"),
        (
            "--train {task}/valid --valid {task}/valid --out m --from {model} --target-lang fr",
            1,
            "not for fr",
        ),
    ],
)
def test_training_refuses_bad_input(options, status, message, run, toy_task, toy_model):
    write_triplets(Path("empty"), [])
    write_triplets(Path("uneven"), toy_triplets(3, 1))
    Path("uneven.pe").write_text("one\n")
    assert message in run(f"ape train {options.format(task=toy_task, model=toy_model)}", status=status).err


def _set(key, value):
    def change(text):
        config = json.loads(text)
        (config if key in config else config["architecture"])[key] = value
        return json.dumps(config).encode()

    return change


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("config.json", lambda data: data[:50], "config.json: is missing, damaged"),
        ("config.json", _set("version", 99), "newer APE Desk"),
        ("config.json", _set("decoder_layers", 10**9), "up to 48 layers"),
        ("config.json", _set("hidden", 10**9), "model.safetensors"),
        ("config.json", _set("rare_pieces", [10**6]), "vocabulary.model"),
        ("model.safetensors", lambda data: data[:5000], "model.safetensors: is missing, damaged"),
        ("vocabulary.model", lambda data: data[:50], "vocabulary.model: is missing, damaged"),
        ("vocabulary.model", lambda data: b"", "vocabulary.model: is missing, damaged"),
    ],
)
def test_a_damaged_model_is_refused_by_name(name, damage, message, run, lines, toy_model):
    shutil.copytree(toy_model, "m", ignore=shutil.ignore_patterns("training"))
    Path("m", name).write_bytes(damage(Path("m", name).read_bytes()))
    assert message in run(f"ape correct {lines} --model m", status=1).err


def test_an_attached_model_edits_an_xliff_file_and_nothing_else_in_it(run, attached):
    Path("job.xlf").write_text(XLIFF.format("de-DE"))
    assert run("ape-xliff job.xlf out.xlf --profile acme --report r.html --json").json["changed"] == 1
    assert 'Datei  und Liste <g id="7">öffnen</g>.</target>' in Path("out.xlf").read_text()
    assert "The neural model" in Path("r.html").read_text()
    Path("job.xlf").write_text(XLIFF.format("fr"))
    assert run("ape-xliff job.xlf out.xlf --profile acme --json").json["changed"] == 0


def test_an_attached_model_yields_to_the_translator(run, attached):
    with PostEditor.open("acme", "en", "de") as editor:
        (edit,) = editor.suggest(SOURCE, MT).edits
        assert (edit.original, edit.replacement, edit.proposer) == ("drucken", "öffnen", "model")
        assert 0.5 < edit.confidence < 1
        coded = f"{code(Kind.ALONE, 1)}Datei speichern."
        assert editor.suggest(SOURCE, coded).text == coded.replace("speichern", "öffnen")
        run("ape profile forget --profile acme --rule drucken öffnen")
        assert editor.suggest(SOURCE, MT).text == MT
        editor.learn(SOURCE, "Ordner speichern.", "Ordner speichern.")
        assert editor.suggest(SOURCE, "Ordner speichern.").text == "Ordner speichern."


def test_an_open_editor_follows_install_rollback_and_remove(run, attached, toy_model):
    def in_use():
        return [(row["version"], row["in_use"]) for row in run("ape model list --profile acme --json").json]

    with PostEditor.open("acme", "en", "de") as editor:
        run(f"ape model install {toy_model} {toy_model} --profile acme")
        assert (in_use(), editor.suggest(SOURCE, MT).text) == ([(1, False), (2, True)], PE)
        run("ape model rollback --profile acme")
        run("ape model rollback --profile acme")
        assert (in_use(), editor.suggest(SOURCE, MT).text) == ([(1, False), (2, False)], MT)
        run("ape model rollback 2 --profile acme")
        run("ape model remove 2 --profile acme")
        assert (in_use(), editor.suggest(SOURCE, MT).text) == ([(1, True)], PE)
        run("ape model remove --profile acme")
        assert (in_use(), editor.suggest(SOURCE, MT).text) == ([], MT)


def test_a_model_serves_one_profile_alone(attached):
    with PostEditor.open("other", "en", "de") as editor:
        assert editor.suggest(SOURCE, MT).text == MT


def test_a_model_is_not_installed_where_the_translator_does_otherwise(run, toy_model):
    with PostEditor.open("acme", "en", "de") as editor:
        editor.learn_many((source, mt, mt) for source, mt, _ in toy_triplets(200, 9))
    with PostEditor.open("fine", "en", "de") as editor:
        editor.learn_many(toy_triplets(200, 9))
    assert "is not installed" in run(f"ape model install {toy_model} --profile acme", status=1).err
    assert "last 200 post-edits" in run(f"ape model install {toy_model} --profile fine").out


def test_a_model_is_not_installed_for_another_language(run, toy_model):
    run("ape profile create acme --source-lang en --target-lang fr")
    assert "not for fr" in run(f"ape model install {toy_model} --profile acme", status=1).err
