"""Times the editor on a profile, in a process of its own.

`suggest` and `learn` alternate on dev segments that it has not seen, and which are then withdrawn.
"""

import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path

from ape_engine import PostEditor
from ape_engine.formats.plain import read_triplets
from ape_engine.profile.records import Place
from workloads import SETS, seconds


def main(corpora: str, profile: str, out: str) -> None:
    unseen, start = read_triplets(Path(corpora, SETS[0], "dev")), time.perf_counter()
    with PostEditor.open(profile, "en", "de") as editor:
        editor.suggest(*unseen[0][:2])
        opening, learn = time.perf_counter() - start, partial(editor.learn, document="benchmark")
        times = [(seconds(editor.suggest, *each[:2]), seconds(learn, *each)) for each in unseen]
        for source, _, _ in unseen:
            editor.withdraw(Place("benchmark", "", source))
    Path(out).write_text(json.dumps([opening, *map(statistics.median, zip(*times, strict=True))]))


if __name__ == "__main__":
    main(*sys.argv[1:])
