"""Reads and writes one generated XLIFF with APE Desk and with translate-toolkit, side by side.

    python benchmarks/files.py [--units 50000] [--runs 3] [--changed 0 10 100]

Each run is a fresh process. Times are its processor seconds without imports; memory is its peak.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_SOURCE_WORDS = "open the file and save your changes before you close this window with a click"
_TARGET_WORDS = "öffnen Sie die Datei und speichern Ihre Änderungen bevor das Fenster sich schließt"

Job = Callable[[Path, Path, int], None]


def generate(path: Path, units: int) -> None:
    """About 300 bytes a unit. One unit in five holds a pair of inline codes."""
    chance = random.Random(1)

    def sentence(words: str, number: int) -> str:
        first, *rest = chance.choices(words.split(), k=12)
        return f'<g id="1">{first}</g> ' * (number % 5 == 4) + " ".join([*rest, str(number)])

    with path.open("w", encoding="utf-8") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
            '<file original="job" source-language="en" target-language="de" datatype="plaintext"><body>\n'
        )
        for number in range(units):
            file.write(
                f'<trans-unit id="{number}">\n  <source>{sentence(_SOURCE_WORDS, number)}</source>\n'
                '  <target state="needs-review-translation" state-qualifier="mt-suggestion">'
                f"{sentence(_TARGET_WORDS, number)}</target>\n</trans-unit>\n"
            )
        file.write("</body></file></xliff>\n")


def is_changed(index: int, percent: int) -> bool:
    """Spread over units with and without codes alike."""
    return index % 101 * 100 < percent * 101


def ape_desk() -> Job:
    from ape_engine.formats.document import Change, read_document

    def job(source: Path, out: Path, percent: int) -> None:
        document = read_document(source)
        numbered = enumerate(document.segments)
        document.write(out, {n: Change(each.target + "!") for n, each in numbered if is_changed(n, percent)})

    return job


def toolkit() -> Job:
    from translate.storage.xliff import xlifffile

    def job(source: Path, out: Path, percent: int) -> None:
        store = xlifffile.parsefile(str(source))
        for index, unit in enumerate(store.units):
            _, target = unit.source, unit.target
            if is_changed(index, percent):
                unit.target = target + "!"
        store.savefile(str(out))

    return job


TOOLS = {"ape": ape_desk, "toolkit": toolkit}


def run_once(tool: str, source: Path, percent: int) -> None:
    job = TOOLS[tool]()
    start = time.process_time()
    job(source, source.with_suffix(".out"), percent)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else kilobytes
    print(json.dumps([seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)]))


def measure(tool: str, source: Path, percent: int) -> tuple[float, float]:
    command = [sys.executable, __file__, "--once", tool, str(source), str(percent)]
    seconds, megabytes = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return seconds, megabytes


def compare(source: Path, percent: int, runs: int) -> str:
    """The best of `runs` for each tool, taken in turns."""
    rounds = [[measure(tool, source, percent) for tool in TOOLS] for _ in range(runs)]
    (ours, our_peak), (theirs, their_peak) = (min(results) for results in zip(*rounds, strict=True))
    return (
        f"| {percent}% | {ours:.2f} s, {our_peak:.0f} MB | {theirs:.2f} s, {their_peak:.0f} MB "
        f"| {theirs / ours:.1f}× | {our_peak / their_peak:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--units", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--changed", type=int, nargs="+", default=[0, 10, 100], help="percent of targets")
    parser.add_argument("--once", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        run_once(options.once[0], Path(options.once[1]), int(options.once[2]))
        return
    with tempfile.TemporaryDirectory() as folder:
        generate(source := Path(folder, "job.xlf"), options.units)
        print(f"{options.units:,} units, {source.stat().st_size / 1e6:.1f} MB\n")
        print("| Targets changed | APE Desk | translate-toolkit | Speed | Memory |\n" + "| --- " * 5 + "|")
        for percent in options.changed:
            print(compare(source, percent, options.runs), flush=True)


if __name__ == "__main__":
    main()
