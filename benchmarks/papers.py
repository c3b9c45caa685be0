"""Trains the papers' systems at equal budgets, and scores each on its corpus's dev set.

    python benchmarks/papers.py CORPORA WORK [--minutes 20] [--only NAME...] [--corpus NAME...]

Each run has one core, and its budget is processor time, so other work on the machine does not shorten it.
Runs resume, and finished ones are only scored again. The last 1,400 training triplets validate.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import torch

from ape_engine.formats.plain import read_triplets, write_triplets
from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.training.preparation import Data
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.settings import Limits, NoiseKind, Preset, Settings, Size
from ape_engine.neural.training.trainer import train
from ape_engine.text.edits import apply_edits
from ape_engine.text.scores import compare

UDS = Settings(Preset.UDS, Size.TINY, source_lang="en", target_lang="de")
SYSTEMS = {
    "transference": replace(UDS, preset=Preset.TRANSFERENCE),
    "uds": UDS,
    "uds-gaussian": replace(UDS, noise=NoiseKind.GAUSSIAN),
    "uds-uniform": replace(UDS, noise=NoiseKind.UNIFORM),
    "uds-copy": replace(UDS, copy_head=True),
}
VALID = 1_400


def run(corpus: Path, out: Path, settings: Settings, minutes: float) -> str:
    triplets = read_triplets(corpus / "train")
    out.mkdir(parents=True, exist_ok=True)
    write_triplets(out / "train", triplets[:-VALID])
    write_triplets(out / "valid", triplets[-VALID:])
    data, limits = Data([out / "train"], out / "valid"), Limits(minutes=minutes, patience=1_000)
    train(out, data, settings, limits, clock=time.process_time)
    history = RunFolder(out).read_history()
    cells = [f"{history.seconds / 60:.0f}", f"{history.place.epoch}"]
    sources, mts, pes = zip(*read_triplets(corpus / "dev"), strict=True)
    for all_edits in (True, False):
        found = load_proposer([out], all_edits=all_edits).propose(list(zip(sources, mts, strict=True)))
        c = compare(mts, [apply_edits(*pair) for pair in zip(mts, found, strict=True)], pes, tokenised=True)
        cells += f"{c.ter_delta:+.2f}", f"{c.bleu_after - c.bleu_before:+.2f}"
    return " | ".join([*cells, f"{c.better} : {c.worse}", f"{c.p_value:.4f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--corpus", nargs="+", default=["wmt18-en-de-smt", "wmt19-en-de-nmt"])
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("| Corpus | System | Minutes | Epochs | ΔTER | ΔBLEU | ΔTER, vetted | ΔBLEU | + : - | p |")
    for corpus in options.corpus:
        for name in options.only:
            row = run(options.corpora / corpus, options.work / corpus / name, SYSTEMS[name], options.minutes)
            print(f"| {corpus} | {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
