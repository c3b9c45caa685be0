"""Our TER with its trace against sacrebleu's, side by side: equal edit counts, and the ratio of CPU times.

CORPORA is a folder of folders that hold line-aligned STEM.mt and STEM.pe files.
"""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from sacrebleu.metrics.ter import TER

from ape_engine.text.scores import looks_tokenised
from ape_engine.text.ter import align

Pairs = list[tuple[str, str]]


def folders(corpora: Path) -> list[Path]:
    return sorted({path.parent for path in corpora.glob("*/*.mt")})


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
