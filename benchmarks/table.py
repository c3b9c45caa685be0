"""`make bench`: APE Desk beside its peers, in one table: python benchmarks/table.py CORPORA WORK [PART...]

The first run builds a profile of 500,000 segments and retrains another, which WORK keeps for the next.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import files
import ter
from ape_engine import PostEditor
from ape_engine.formats.plain import read_triplets
from ape_engine.profile.home import find_profile
from workloads import COMMANDS, SETS, Row, process_cost, supply, write_xliff

TOOLKIT = "translate-toolkit"
LOAD_AND_SAVE = """import sys
from translate.storage.xliff import xlifffile
xlifffile.parsefile(sys.argv[1]).savefile(sys.argv[2])"""


def with_a_model(corpora: Path, scratch: Path) -> Iterator[Row]:
    import model
    import retraining

    work = Path(os.environ["APE_HOME"])
    if not (note := work / "nmt.json").exists():
        note.write_text(json.dumps(retraining.retrain("nmt", retraining.RUNS["nmt"], corpora, work)))
    yield from model.suggesting("nmt", read_triplets(corpora / SETS[0] / "dev"))
    yield from model.training("nmt", read_triplets(corpora / SETS[0] / "train"))


def reading_and_writing(corpora: Path, scratch: Path) -> Iterator[Row]:
    files.generate(path := scratch / "generated.xlf", 50_000)
    for percent in (0, 10, 100):
        (ours, our_peak), (theirs, their_peak) = files.best(path, percent)
        work = f"Reading and writing 50,000 units, {percent}% changed"
        yield Row(work, TOOLKIT, f"{ours:.2f} : {theirs:.2f} s", theirs / ours, 2)
        yield Row(
            "Its memory", TOOLKIT, f"{our_peak:.0f} : {their_peak:.0f} MB", our_peak / their_peak, 0.5, True
        )


def batch_command(corpora: Path, scratch: Path) -> Iterator[Row]:
    job, out = scratch / "job.xlf", scratch / "out.xlf"

    def run(units: int, turn: int) -> float:
        triplets, home = supply(corpora), os.environ["APE_HOME"]
        os.environ["APE_HOME"] = str(scratch / f"{units}-{turn}")
        with PostEditor.open("default", "en", "de") as editor:
            editor.learn_many(islice(triplets, 1_000))
        write_xliff(job, islice(distinct(triplets), units))
        taken, _ = process_cost(COMMANDS / "ape-xliff", job, out)
        os.environ["APE_HOME"] = home
        return taken

    turns = [
        (run(50_000, n), process_cost(sys.executable, "-c", LOAD_AND_SAVE, job, out)[0]) for n in range(3)
    ]
    (ours, theirs), large = map(min, zip(*turns, strict=True)), run(500_000, 0)
    peer = f"{TOOLKIT}, only loading and saving"
    yield Row("`ape-xliff` on 50,000 segments", peer, f"{ours:.2f} : {theirs:.2f} s", ours / theirs, 5, True)
    yield Row(
        "`ape-xliff` on 500,000", "Itself on 50,000", f"{large:.1f} : {ours:.2f} s", large / ours, 11, True
    )


def distinct(triplets: Iterator) -> Iterator:
    seen = set()
    for triplet in triplets:
        if triplet[:2] not in seen:
            seen.add(triplet[:2])
            yield triplet


def scoring(corpora: Path, scratch: Path) -> Iterator[Row]:
    results = [ter.race(ter.sample(folder, 200)) for folder in ter.folders(corpora)]
    unequal, theirs, ours = map(sum, zip(*results, strict=True))
    figures = f"{ours:.2f} : {theirs:.1f} s, {unequal} counts unequal"
    yield Row("TER with its trace", "sacrebleu", figures, theirs / ours, 10)


def large_profile(corpora: Path, scratch: Path) -> Iterator[Row]:
    def measured(size: int) -> list[float]:
        if not ((found := find_profile(name := f"size-{size}")) and found.pairs()):
            with PostEditor.open(name, "en", "de") as editor:
                editor.learn_many(islice(supply(corpora), size))
        script, out = Path(__file__).with_name("memory.py"), scratch / "times.json"
        _, peak = process_cost(sys.executable, script, corpora, name, out)
        return [peak, *json.loads(out.read_text())]

    (_, _, *small), (peak, opening, *large) = measured(15_000), measured(500_000)
    for name, ours, base in zip(("suggest", "learn"), large, small, strict=True):
        figures = f"{ours * 1e3:.1f} : {base * 1e3:.1f} ms"
        yield Row(f"`{name}` on a profile of 500,000", "Itself on 15,000", figures, ours / base, 2, True)
    yield Row("Opening it, and a first suggestion", "1 s", f"{opening:.2f} s", opening, 1, True)
    yield Row("Its memory", "500 MB", f"{peak:.0f} MB", peak / 500, 1, True)


PARTS = {
    "model": with_a_model,
    "files": reading_and_writing,
    "batch": batch_command,
    "ter": scoring,
    "profile": large_profile,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    arguments = parser.parse_args()
    if not (arguments.corpora / SETS[0]).is_dir():
        parser.error(f"{arguments.corpora} lacks {SETS[0]}. Name the folder of corpora: make bench CORPORA=…")
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ["APE_HOME"] = str(arguments.work.resolve())
    print("| Work | Against | Ours : theirs | Ratio | Target |\n" + "| --- " * 5 + "|")
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            for row in PARTS[part](arguments.corpora, Path(scratch)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
