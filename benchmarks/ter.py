"""Our TER with its trace against sacrebleu's, side by side: equal edit counts, and the ratio of CPU times.

    python benchmarks/ter.py CORPORA [--lines N]

CORPORA is a folder of folders that hold line-aligned STEM.mt and STEM.pe files.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from sacrebleu.metrics.ter import TER

from ape_engine.text.scores import looks_tokenised
from ape_engine.text.ter import align

Pairs = list[tuple[str, str]]


def sample(folder: Path, size: int) -> Pairs:
    pairs: Pairs = []
    for path in sorted(folder.glob("*.mt")):
        sides = (path.with_suffix(suffix).read_text("utf-8").split("\n")[:-1] for suffix in (".mt", ".pe"))
        pairs += zip(*sides, strict=True)
    return Random(0).sample(pairs, min(size, len(pairs)))


def timed(count_edits: Callable[[str, str], int], pairs: Pairs) -> tuple[list[int], float]:
    start = time.process_time()
    return [count_edits(mt, pe) for mt, pe in pairs], time.process_time() - start


def race(pairs: Pairs) -> tuple[int, float, float]:
    """The segments whose counts differ, sacrebleu's seconds, and ours."""
    tokenised = looks_tokenised(pe for _, pe in pairs)
    peer = TER(case_sensitive=True, normalized=not tokenised, asian_support=not tokenised)
    theirs, their_time = timed(lambda mt, pe: peer.sentence_score(mt, [pe]).num_edits, pairs)
    ours, our_time = timed(lambda mt, pe: len(align(mt, pe, tokenised).steps), pairs)
    return sum(one != other for one, other in zip(ours, theirs, strict=True)), their_time, our_time


def show(name: str, lines: float, unequal: float, theirs: float, ours: float) -> None:
    print(f"{name:22}{lines:8.0f}{unequal:9.0f}{theirs:13.2f}{ours:8.2f}{theirs / ours:7.1f}x", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--lines", type=int, default=1000, help="sampled from each corpus")
    arguments = parser.parse_args()
    folders = sorted({path.parent for path in arguments.corpora.glob("*/*.mt")})
    if not folders:
        parser.error(f"{arguments.corpora} holds no corpus")
    print(f"{'corpus':22}{'lines':>8}{'unequal':>9}{'sacrebleu s':>13}{'ours s':>8}{'ratio':>8}")
    results = []
    for folder in folders:
        pairs = sample(folder, arguments.lines)
        results.append((len(pairs), *race(pairs)))
        show(folder.name, *results[-1])
    show("all", *map(sum, zip(*results, strict=True)))
    return int(any(unequal for _, unequal, _, _ in results))


if __name__ == "__main__":
    sys.exit(main())
