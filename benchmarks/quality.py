"""Replays every corpus, and prints what the edit memory saved: python benchmarks/quality.py CORPORA

A `stream` and a `dev` set are replayed from an empty profile. With --after, each `dev` set is also replayed
after its `train` set has been learned, and with --train, each `train` set from an empty profile.
"""

import argparse
from multiprocessing import Pool
from pathlib import Path

from ape_engine.formats.plain import read_triplets
from ape_engine.jobs.replay import replay
from ape_engine.text.scores import looks_tokenised


def row(run: tuple[Path, Path | None]) -> str:
    stem, after = run
    job = read_triplets(stem)
    result = replay(job, read_triplets(after) if after else [], looks_tokenised(t.pe for t in job))
    scores = result.comparison
    name = f"`{stem.parent.name}`" + f" {stem.name}" * (stem.name != "stream") + ", after train" * bool(after)
    return (
        f"| {name} | {scores.ter_before:.2f} | {scores.ter_delta:+.2f} | {scores.better} : {scores.worse} "
        f"| {result.ter_delta_without_repeats:+.2f} | {scores.p_value:.4f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--after", action="store_true")
    parser.add_argument("--train", action="store_true")
    arguments = parser.parse_args()

    def stems(name: str) -> list[Path]:
        return [path.with_suffix("") for path in sorted(arguments.corpora.glob(f"*/{name}.pe"))]

    runs = [(stem, None) for stem in stems("stream") + stems("dev") + stems("train") * arguments.train]
    runs += [(stem, stem.with_name("train")) for stem in stems("dev") * arguments.after]
    print("| Corpus | TER of the MT | ΔTER | Better : worse | ΔTER without repeats | p |")
    print("| --- | --- | --- | --- | --- | --- |")
    with Pool() as pool:
        for line in pool.imap(row, runs):
            print(line, flush=True)


if __name__ == "__main__":
    main()
