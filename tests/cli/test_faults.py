"""The real commands on a disk that fills up, and at the limits."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from ape_engine import PostEditor
from ape_engine.formats.plain import write_triplets
from ape_engine.formats.reading import MAX_BYTES
from ape_engine.neural.pretrained.store import obtain
from cli.job_files import job, targets
from toy_backbones import orders, write_marian

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

LIMITED = """
import os, resource, sys
resource.setrlimit(getattr(resource, sys.argv[1]), (int(sys.argv[2]),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
os.execv(sys.argv[3], sys.argv[3:])
"""
LEARN = "ape learn --triplets work --source-lang en --target-lang de"


def limited(limit, size, line):
    command, *arguments = line.split()
    line = [
        sys.executable,
        "-c",
        LIMITED,
        limit,
        str(size),
        Path(sys.executable).with_name(command),
        *arguments,
    ]
    done = subprocess.run(
        line, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("room", [0, 60_000, 400_000])
def test_learning_on_a_full_disk_keeps_what_was_there_and_can_be_repeated(room, run):
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn("Quit", "Aufgeben", "Beenden")
    write_triplets(Path("work"), orders(900))
    full = limited("RLIMIT_FSIZE", room, LEARN)
    assert (full.returncode, "the disk has room" in full.stderr) == (1, True)
    run(LEARN)
    assert "901 segments" in run("ape profile show").out
    with PostEditor.open("default", "en", "de") as editor:
        assert editor.suggest("Quit", "x").text == "Beenden"


def test_saving_over_a_job_on_a_full_disk_leaves_it_whole(run):
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn("Quit", "Aufgeben", "Beenden")
    job("job.xlf", [("Quit", "Aufgeben")])
    Path("job.xlf").write_bytes(before := Path("job.xlf").read_bytes() + b" " * 900_000)
    assert (
        "job.xlf: cannot be written" in limited("RLIMIT_FSIZE", 500_000, "ape-xliff job.xlf job.xlf").stderr
    )
    assert ([path.name for path in Path().iterdir()], Path("job.xlf").read_bytes()) == (["job.xlf"], before)
    run("ape-xliff job.xlf job.xlf")
    assert targets("job.xlf") == ["Beenden"]


def test_retraining_on_a_full_disk_says_so_and_can_be_repeated(run):
    write_triplets(Path("work"), orders(400))
    write_marian(Path("marian"))
    run(LEARN)
    line = "ape retrain --backbone marian --minutes 0.1"
    obtain("marian", None)
    full = limited("RLIMIT_FSIZE", 100_000, line)
    assert (full.returncode, "Error: " in full.stderr) == (1, True)
    assert "adopted" in run(line, "--json").json


def too_large(path):
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)


def too_tightly_packed(path):
    with (
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as archive,
        archive.open("a.sdlxliff", "w") as member,
    ):
        member.writelines([bytes(1 << 20)] * 120)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("job.xlf", too_large),
        ("job.xlf", lambda path: path.write_text("<xliff>" + "<g>" * 5_000_000)),
        ("job.xlf", lambda path: path.write_text('<xliff><file original="' + "a" * 30_000_000)),
        ("job.sdlppx", too_tightly_packed),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(name, write, run):
    write(Path(name))
    refused = limited("RLIMIT_AS", 500 << 20, f"ape-xliff {name} out")
    assert (refused.returncode, "limit" in refused.stderr) == (1, True), refused.stderr


def test_one_huge_segment_comes_back_whole_and_the_others_are_corrected(run):
    with PostEditor.open("default", "en", "de") as editor:
        editor.learn("Quit", "Aufgeben", "Beenden")
    huge = "%s {a} Wort " * 300_000
    job("job.xlf", [(huge, huge + "!"), ("Quit", "Aufgeben")])
    assert limited("RLIMIT_AS", 700 << 20, "ape-xliff job.xlf out.xlf --report r.html").returncode == 0
    assert targets("out.xlf") == [huge + "!", "Beenden"]
    assert "is not checked" in Path("r.html").read_text("utf-8")
