"""Reads and writes one generated XLIFF with APE Desk and with translate-toolkit, side by side.

Each run is a fresh process. Times are its processor seconds without imports; memory is its peak.
"""

import random
import sys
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
    source.with_suffix(".seconds").write_text(str(time.process_time() - start))


def measure(tool: str, source: Path, percent: int) -> tuple[float, float]:
    from workloads import process_cost  # which imports the engine, and so must stay out of the peer's process

    _, megabytes = process_cost(sys.executable, __file__, tool, source, percent)
    return float(source.with_suffix(".seconds").read_text()), megabytes


def best(source: Path, percent: int, runs: int = 3) -> list[tuple[float, float]]:
    """Each tool's seconds and megabytes in its best run. They take turns."""
    rounds = [[measure(tool, source, percent) for tool in TOOLS] for _ in range(runs)]
    return [min(results) for results in zip(*rounds, strict=True)]


if __name__ == "__main__":
    run_once(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
