"""Decoding with the mt as the draft, beside our own cached greedy search, one segment at a time.

    python benchmarks/decoding.py MODEL STEM [--segments 300]

Both times include the encoders. The two take turns on each segment, and must give the same output.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import torch

from ape_engine.formats.plain import read_triplets
from ape_engine.neural.batches import padded
from ape_engine.neural.conventions import View
from ape_engine.neural.folder import load_model
from ape_engine.neural.grove import Grove
from ape_engine.neural.reader import Ensemble, Reader
from ape_engine.neural.search import drafted, greedy, output_limits


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("stem", type=Path)
    parser.add_argument("--segments", type=int, default=300)
    options = parser.parse_args()
    about, model = load_model(options.model, torch.device("cpu"))
    ensemble, triplets = Ensemble([model]), read_triplets(options.stem)[: options.segments]
    seconds, passes, same = Counter(), Counter(), 0
    for source_text, mt_text, _ in triplets:
        source = padded([View(source_text, about.source, about.vocabulary).pieces])
        mt = padded([View(mt_text, about.target, about.vocabulary).pieces])
        outputs = []
        for decode in (greedy, drafted):
            start = time.perf_counter()
            reader = (
                Reader(ensemble, source, mt)
                if decode is greedy
                else Grove(ensemble, mt, ensemble.encode(source, mt))
            )
            outputs.append(decode(reader, output_limits(source, mt)))
            seconds[decode] += time.perf_counter() - start
            passes[decode] += reader.passes
        same += outputs[0] == outputs[1]
    for decode in (greedy, drafted):
        milliseconds, each = 1000 * seconds[decode] / len(triplets), passes[decode] / len(triplets)
        print(f"{decode.__name__}: {milliseconds:.1f} ms and {each:.1f} passes a segment")
    print(f"{seconds[greedy] / seconds[drafted]:.1f}×, with {same} of {len(triplets)} outputs equal")


if __name__ == "__main__":
    main()
