import subprocess
import sys
from pathlib import Path

import pytest

from cli.job_files import finished, job, plain, save, targets
from formats.cat_files import standard, tmx
from samples import LESSONS, NEXT

EXPANDING = '<!DOCTYPE xliff [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>' + standard("&b;")
EXTERNAL = '<!DOCTYPE xliff [<!ENTITY a SYSTEM "secret.txt">]>' + standard("&a;")
NO_LANGUAGE = standard().replace(' target-language="de"', "")


def is_one_message(result, *words):
    return not result.out and result.err.count("Error:") == 1 and all(word in result.err for word in words)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (standard()[:-30], "line"),
        ("<html><body/></html>", "XLIFF or TMX"),
        ("PK\x03\x04", "XLIFF or TMX"),
        (EXPANDING, "entit"),
        (EXTERNAL, "entit"),
        (NO_LANGUAGE, "--target-lang"),
        (standard().replace('"de"', '"German"'), "not a language tag"),
    ],
)
@pytest.mark.parametrize("command", ["ape-xliff in.xlf out.xlf --report r.html", "ape learn in.xlf"])
def test_a_bad_file_gets_one_message_and_leaves_nothing_behind(run, home, command, content, cause):
    save("in.xlf", content)
    assert is_one_message(run(command, status=1), "in.xlf", cause)
    assert [path.name for path in Path().iterdir()] == ["in.xlf"]
    assert not home.exists()


@pytest.mark.parametrize(
    "command",
    [
        "ape learn --triplets job --source-lang en --target-lang de",
        "ape replay job",
        "ape score --mt job.mt --ape job.mt --pe job.pe",
        "ape correct --src job.src --mt job.pe --out job.ape --source-lang en --target-lang de",
    ],
)
def test_uneven_files_are_refused(run, home, command):
    plain("job", LESSONS)
    save("job.pe", "One line\n")
    assert is_one_message(run(command, status=1), "job.pe has 1")
    assert not home.exists()
    assert not Path("job.ape").exists()


@pytest.mark.parametrize(
    "arguments", ["missing/out.xlf", "in.xlf/out.xlf", "out.xlf --report missing/r.html"]
)
def test_an_unwritable_output_leaves_no_file(run, arguments):
    job("in.xlf", LESSONS)
    assert is_one_message(run(f"ape-xliff in.xlf {arguments}", status=1), "cannot be written")
    assert [path.name for path in Path().iterdir()] == ["in.xlf"]


def test_an_unwritable_data_folder_is_named(run, home):
    job("in.xlf", LESSONS)
    save(home, "a file")
    assert is_one_message(run("ape-xliff in.xlf out.xlf", status=1), "APE_HOME")


@pytest.mark.parametrize(
    "command",
    [
        "ape learn",
        "ape-xliff in.xlf",
        "ape-xliff in.xlf out.xlf --report in.xlf",
        "ape-xliff in.xlf out.xlf --target-lang German",
        "ape-xliff . in.xlf",
        "ape profile forget",
    ],
)
def test_wrong_usage_exits_with_two(run, command):
    job("in.xlf", LESSONS)
    assert "Error:" in run(command, status=2).err


def test_only_learning_creates_a_profile(run):
    finished("done.xlf", LESSONS)
    assert is_one_message(run("ape-xliff done.xlf out.xlf --profile acme", status=1), "no profile 'acme'")
    run("ape learn done.xlf --profile acme")
    run("ape-xliff done.xlf out.xlf --profile acme")
    assert [profile["name"] for profile in run("ape profile list --json").json] == ["acme"]


@pytest.mark.parametrize("command", ["ape-xliff done.xlf out.xlf", "ape learn done.xlf", "ape profile show"])
def test_once_there_is_a_client_a_forgotten_flag_is_an_error(run, command):
    finished("done.xlf", LESSONS)
    run("ape learn done.xlf")
    run("ape profile create acme")
    assert is_one_message(run(command, status=2), "--profile", "acme, default")


def test_a_missing_language_comes_from_the_flag_or_from_a_profile_with_one_pair(run):
    plain("old", LESSONS)
    job("in.xlf", [NEXT], target_lang=None)
    run("ape learn --triplets old --source-lang en --target-lang de")
    run("ape-xliff in.xlf out.xlf")
    assert targets("out.xlf") == [NEXT[2]]
    run("ape learn --triplets old --source-lang en --target-lang nl")
    assert is_one_message(run("ape-xliff in.xlf out.xlf", status=1), "en → de, en → nl", "--target-lang")
    run("ape-xliff in.xlf out.xlf --target-lang de_DE")


def test_flags_stand_in_for_a_faulty_language_but_not_for_a_sound_one(run):
    finished("done.xlf", LESSONS)
    run("ape learn done.xlf")
    job("jobs/in.xlf", LESSONS, target_lang="German")
    save("jobs/in.tmx", tmx().replace('"de"', '"nl"'))
    summary = run("ape-xliff jobs out --source-lang en --target-lang de --json").json
    assert (summary["segments"], summary["changed"]) == (4, 3)


def test_the_batch_command_loads_no_heavy_library(tmp_path):
    job(tmp_path / "in.xlf", LESSONS)
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    script += "from ape_engine.cli.xliff import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "in.xlf", "out.xlf"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert {"torch", "PySide6", "sacrebleu", "matplotlib", "translate", "jinja2"}.isdisjoint(
        done.stdout.split()
    )
    assert "3 segments" in done.stdout
