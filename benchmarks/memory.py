"""Times the editor and `ape-xliff` on a profile on disk: python benchmarks/memory.py CORPORA [--segments N]

The profile is filled from the English-German training sets, and timed on dev segments that it has not seen.
Beyond the sets' size, further copies get other word endings, so that vocabulary and rules keep growing.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

from ape_engine import PostEditor, Triplet
from ape_engine.formats.plain import read_triplets
from workloads import COMMANDS, SETS, seconds, supply, write_xliff


def command_seconds(folder: Path, triplets: list[Triplet], runs: int) -> float:
    times = []
    for run in range(runs):
        write_xliff(folder / "in.xlf", triplets, f"{len(triplets)}-{run}")
        command = [COMMANDS / "ape-xliff", folder / "in.xlf", folder / "out.xlf"]
        times.append(seconds(lambda c: subprocess.run(c, check=True, capture_output=True), command))
    return statistics.median(times)


def report(label: str, times: list[float]) -> None:
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{label}: median {median * 1e3:.2f} ms, 95th percentile {slow * 1e3:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--segments", type=int, default=15_000)
    parser.add_argument("--batch", type=int, default=5000, help="distinct segments in the large file")
    arguments = parser.parse_args()
    unseen = read_triplets(arguments.corpora / SETS[0] / "dev")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["APE_HOME"] = scratch
        triplets = supply(arguments.corpora)
        with PostEditor.open("default", "en", "de") as editor:
            taken = seconds(editor.learn_many, islice(triplets, arguments.segments))
        size = sum(path.stat().st_size for path in Path(scratch).rglob("*.sqlite")) / 1e6
        print(f"learn_many: {arguments.segments / taken:,.0f} segments a second, {size:,.0f} MB on disk")
        print(f"ape-xliff, 20 segments: {command_seconds(Path(scratch), unseen[:20], 5):.2f} s")
        taken = command_seconds(Path(scratch), list(islice(triplets, arguments.batch)), 1)
        print(f"ape-xliff, {arguments.batch:,} segments: {arguments.batch / taken:,.0f} a second")
        start = time.perf_counter()
        with PostEditor.open("default", "en", "de") as editor:
            print(f"open: {(time.perf_counter() - start) * 1e3:.0f} ms")
            times = [(seconds(editor.suggest, *t[:2]), seconds(editor.learn, *t)) for t in unseen]
        report("suggest", [pair[0] for pair in times])
        report("learn", [pair[1] for pair in times])


if __name__ == "__main__":
    main()
