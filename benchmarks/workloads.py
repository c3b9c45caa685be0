"""What several benchmarks share: real segments in any number, a file of them, a stopwatch and a row."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from ape_engine import Triplet
from ape_engine.formats.plain import read_triplets

COMMANDS = Path(sys.executable).parent
SETS = ("wmt19-en-de-nmt", "mlqe-en-de", "wmt20-en-de")
# A child's peak starts at its parent's, so a small process stands between.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_LONG_WORD = re.compile(r"\w{7,}")


def supply(corpora: Path) -> Iterator[Triplet]:
    """The English-German training sets, then copies with other word endings, so that rules keep growing."""
    real = [triplet for name in SETS for triplet in read_triplets(corpora / name / "train")]
    yield from real
    for copy in count(1):
        ending = chr(ord("a") + copy % 26) + chr(ord("a") + copy // 26 % 26)
        yield from (
            Triplet(*(_LONG_WORD.sub(rf"\g<0>{ending}", text) for text in triplet)) for triplet in real
        )


def write_xliff(path: Path, triplets: Iterable[Triplet], name: str = "job") -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(
            '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
            f'<file original="{name}" source-language="en" target-language="de"><body>\n'
        )
        file.writelines(
            f'<trans-unit id="{n}"><source>{escape(source)}</source>'
            f"<target>{escape(mt)}</target></trans-unit>\n"
            for n, (source, mt, _) in enumerate(triplets)
        )
        file.write("</body></file></xliff>")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


class Row(NamedTuple):
    """A line of `make bench`. The ratio must reach its target, or with `is_cost` stay within it."""

    work: str
    peer: str
    figures: str
    ratio: float
    target: float
    is_cost: bool = False

    @classmethod
    def of_rates(cls, work: str, peer: str, ours: float, theirs: float, target: float) -> "Row":
        return cls(work, peer, f"{ours:.1f} : {theirs:.1f} segments a second", ours / theirs, target)

    def __str__(self) -> str:
        is_met = self.ratio <= self.target if self.is_cost else self.ratio >= self.target
        ratio = f"{self.ratio:.2f}" if self.ratio < 3 else f"{self.ratio:.1f}"
        target = f"{'≤' if self.is_cost else '≥'} {self.target:g}" + ", **missed**" * (not is_met)
        return f"| {self.work} | {self.peer} | {self.figures} | {ratio} | {target} |"


def process_cost(*line: object) -> tuple[float, float]:
    """A command's seconds from start to exit, and its peak memory in MB."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *map(str, line)], check=True, capture_output=True
    )
    taken, peak = map(float, done.stdout.split())
    return taken, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
