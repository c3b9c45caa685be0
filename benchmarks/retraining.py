"""What `ape retrain` gains, in what time and memory, and what each of its parts adds.

    python benchmarks/retraining.py CORPORA WORK [RUN...]

Each run is `ape learn` and `ape retrain`, as a user types them, in a profile under WORK. A profile that has
been retrained is only scored again.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from ape_engine import PostEditor, apply_edits
from ape_engine.correct import attached
from ape_engine.formats.plain import read_triplets, write_triplets
from ape_engine.formats.tmx_export import write_tmx
from ape_engine.text.scores import compare, looks_tokenised
from ape_engine.text.ter import ter_edits

APE = Path(sys.executable).with_name("ape")
NMT, SMT, SAP = "wmt19-en-de-nmt/train", "wmt18-en-de-smt/train", "sap-en-de/stream"
NMT_DEV = ("wmt19-en-de-nmt/dev",)
STRONG = "strong-en-de-gpt4/stream", "strong-en-de-online/stream"
SMALL = "--backbone", "google-t5/t5-small"


@dataclass(frozen=True)
class Run:
    train: str
    scored: tuple[str, ...]
    edits: range | None = None  # the lines that are learned as post-edits; by default all
    memory: range = range(0)  # those that are learned as a TM
    options: tuple[str, ...] = ()
    shuffled: bool = False


RUNS = {
    "nmt": Run(NMT, NMT_DEV + STRONG),
    "smt": Run(SMT, ("wmt18-en-de-smt/dev",)),
    "sap": Run(SAP, (SAP,), range(800)),
    "shuffled": Run(NMT, (), shuffled=True),
    "nmt-4k": Run(NMT, NMT_DEV, range(4_000)),
    "nmt-1k": Run(NMT, NMT_DEV, range(1_000)),
    "small": Run(NMT, NMT_DEV, options=SMALL),
    "small-1k": Run(NMT, NMT_DEV, range(1_000), options=SMALL),
    "small-tm": Run(NMT, NMT_DEV, range(0), range(1_000, 4_000), SMALL),
    "small-1k-tm": Run(NMT, NMT_DEV, range(1_000), range(1_000, 4_000), SMALL),
}


def ape(name: str, *arguments: object) -> tuple[str, float]:
    """What the command printed, and its peak memory in GB."""
    line = [APE, *map(str, arguments), "--profile", name, "--source-lang", "en", "--target-lang", "de"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, line
    return printed, usage.ru_maxrss / 2**20


def retrain(name: str, run: Run, corpora: Path, work: Path) -> dict:
    every, start = read_triplets(corpora / run.train), time.monotonic()
    if run.shuffled:
        others = random.Random(0).sample(every, len(every))
        every = [triplet._replace(pe=other.pe) for triplet, other in zip(every, others, strict=True)]
    if run.memory:
        write_tmx(work / "memory.tmx", [(every[n].source, every[n].pe) for n in run.memory], "en", "de")
        ape(name, "learn", work / "memory.tmx")
    if triplets := every if run.edits is None else [every[n] for n in run.edits]:
        write_triplets(work / name, triplets)
        ape(name, "learn", "--triplets", work / name)
    printed, memory = ape(name, "retrain", "--yes", "--json", *run.options)
    return json.loads(printed) | {"minutes": (time.monotonic() - start) / 60, "gigabytes": memory}


class Model:
    """Stands between the editor and its model, which is then run once for all the set-ups that are scored."""

    def __init__(self) -> None:
        self.known, self.keep, self._weighing = {}, lambda _: True, attached.weighing

    def weighing(self, rewriter):
        def weigh(pairs, others):
            if fresh := {
                pair: own for pair, own in zip(pairs, others, strict=True) if pair not in self.known
            }:
                found = self._weighing(rewriter)(list(fresh), list(fresh.values()))
                self.known.update(zip(fresh, found, strict=True))
            return [list(filter(self.keep, self.known[pair])) for pair in pairs]

        return weigh


def score(name: str, triplets: list) -> None:
    pairs, (_, mts, pes), model = [each[:2] for each in triplets], zip(*triplets, strict=True), Model()
    tokenised = looks_tokenised(pes)

    def suggest(caution: str = "balanced") -> list:
        editor = PostEditor.open(name, "en", "de", caution=caution)
        with editor, patch.object(attached, "weighing", model.weighing):
            return editor.suggest_many(pairs)

    def show(label: str, texts: list[str]) -> None:
        c = compare(mts, texts, pes, tokenised)
        bleu = c.bleu_after - c.bleu_before
        print(
            f"  {label:28} ΔTER {c.ter_delta:+.2f} ΔBLEU {bleu:+.2f} {c.better}:{c.worse} p {c.p_value:.4f}"
        )

    start, balanced = time.monotonic(), suggest()
    show(
        f"balanced, {len(pairs) / (time.monotonic() - start):.0f} a second", [each.text for each in balanced]
    )
    if not model.known:
        return
    for caution in ("careful", "eager"):
        show(caution, [each.text for each in suggest(caution)])
    for label, model.keep in (
        ("the memory alone", lambda _: False),
        ("the memory unscored", lambda p: p.is_own),
    ):
        show(label, [each.text for each in suggest()])
    whole = ([p.edit for p in model.known.get(pair, ()) if p.is_own] for pair in pairs)
    show(
        "the model, unjudged",
        [apply_edits(mt, outermost(edits)) for mt, edits in zip(mts, whole, strict=True)],
    )
    rated = sorted(
        (edit.confidence, ter_edits(apply_edits(mt, [edit]), pe, tokenised) < ter_edits(mt, pe, tokenised))
        for each, mt, pe in zip(balanced, mts, pes, strict=True)
        for edit in each.edits
        if edit.proposer in ("model", "memory")
    )
    if len(rated) >= 30:
        thirds = (f"{band[:, 0].mean():.2f} → {band[:, 1].mean():.2f}" for band in np.array_split(rated, 3))
        print(f"  confidence → share that helped, in thirds of {len(rated)} edits: {', '.join(thirds)}")


def outermost(edits: list) -> list:
    return [e for e in edits if not any(o is not e and o.start <= e.start and e.end <= o.end for o in edits)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("runs", nargs="*", default=list(RUNS))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ["APE_HOME"] = str(arguments.work)
    for name in arguments.runs:
        run, note = RUNS[name], arguments.work / f"{name}.json"
        if not note.exists():
            note.write_text(json.dumps(retrain(name, run, arguments.corpora, arguments.work)))
        print(name, note.read_text(), flush=True)
        for stem in run.scored:
            print(f" {stem}")
            score(name, read_triplets(arguments.corpora / stem)[len(run.edits) if stem == run.train else 0 :])


if __name__ == "__main__":
    main()
