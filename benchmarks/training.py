"""Training speed beside JoeyNMT's, in pieces of pe a second, on the same pieces and the same threads.

    pip install --no-deps joeynmt==2.3.0 && pip install importlib_metadata pyyaml subword-nmt tensorboard
    python benchmarks/training.py CORPORA [--sizes tiny small base]

JoeyNMT has one encoder, so it gets as many layers as our two together, and reads the mt alone. It lacks
the mt encoder's attention to the source, so it does a little less work. Its dropout inside attention and
feed-forward layers is switched off, as we have none there. The two sides take turns, and the best round of
each counts. Each side makes its own batches, with about as many real pieces in a pass.
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import torch
from joeynmt.config import parse_global_args
from joeynmt.prediction import prepare as prepare_peer
from joeynmt.training import TrainManager
from joeynmt.transformer_layers import MultiHeadedAttention, PositionwiseFeedForward

from ape_engine.formats.plain import read_triplets, write_lines
from ape_engine.neural.architecture import PAD
from ape_engine.neural.folder import Description, load_model
from ape_engine.neural.training.epochs import updates
from ape_engine.neural.training.history import Place
from ape_engine.neural.training.learner import Learner
from ape_engine.neural.training.preparation import Data, prepare
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.settings import Machine, Preset, Settings, Size
from ape_engine.neural.training.team import Team

CPU = torch.device("cpu")
BATCH = 1_200  # real pieces
PADDED = 2_400  # JoeyNMT counts the padding too
STEPS = {Size.TINY: 20, Size.SMALL: 8, Size.BASE: 2}  # in a round
ROUNDS = 3

Round = Callable[[int], int]  # makes that many updates, and gives the pieces in them


def ours(run: RunFolder, settings: Settings) -> tuple[Round, torch.nn.Module]:
    model = load_model(run.model, CPU)[1]
    learner = Learner(model, settings, Machine("cpu", "float32"), Team(CPU))
    coming = updates(run.examples, run.read_plan().census.triplets, BATCH, 1, False, Place())

    def make(steps: int) -> int:
        pieces = 0
        for step, update in enumerate(islice(coming, steps)):
            learner.update(update.parts, step, 1e-4)
            pieces += sum(int((part.pe != PAD).sum()) for part in update.parts)
        return pieces

    return make, model


def peer(stem: Path, description: Description, folder: Path) -> tuple[Round, torch.nn.Module]:
    shape, vocabulary, triplets = description.architecture, description.vocabulary, read_triplets(stem)
    for column, side in ((1, "mt"), (2, "pe")):
        lines = (" ".join(map(str, vocabulary.encode(triplet[column]))) for triplet in triplets)
        write_lines(folder / f"train.{side}", lines)
    write_lines(folder / "pieces", map(str, range(4, len(vocabulary))))
    side = {"level": "word", "voc_file": str(folder / "pieces")}
    stack = {
        "type": "transformer",
        "num_heads": shape.heads,
        "embeddings": {"embedding_dim": shape.width, "scale": True, "dropout": 0.0},
        "hidden_size": shape.width,
        "ff_size": shape.hidden,
        "dropout": 0.1,
        "layer_norm": "pre",
    }
    config = {
        "name": "peer",
        "model_dir": str(folder),
        "use_cuda": False,
        "data": {
            "train": str(folder / "train"),
            "dev": str(folder / "train"),
            "dataset_type": "plain",
            "src": side | {"lang": "mt"},
            "trg": side | {"lang": "pe"},
        },
        "testing": {},
        "training": {
            "optimizer": "adam",
            "scheduling": "warmupinversesquareroot",
            "learning_rate": 1e-4,
            "learning_rate_min": 0.0,
            "label_smoothing": 0.1,
            "batch_size": PADDED,
            "batch_type": "token",
            "normalization": "tokens",
            "validation_freq": 10**9,
            "logging_freq": 10**9,
        },
        "model": {
            "encoder": stack | {"num_layers": shape.source_layers + shape.mt_layers},
            "decoder": stack | {"num_layers": shape.decoder_layers},
        },
    }
    args = parse_global_args(config, rank=0, mode="train")
    model, data, _, _ = prepare_peer(args, rank=0, mode="train")
    for module in model.modules():
        if isinstance(module, MultiHeadedAttention):
            module.dropout.p = 0.0
        elif isinstance(module, PositionwiseFeedForward):
            module.pwff_layer[2].p = 0.0
    manager = TrainManager(
        0, model, folder, CPU, 0, autocast=args.autocast, train_args=args.train, dev_args=args.test
    )
    manager._save_checkpoint = lambda *_: None

    def make(steps: int) -> int:
        before = manager.stats.total_tokens
        manager.seed, manager.stats.is_max_update = manager.seed + 1, False
        manager.args = manager.args._replace(max_updates=manager.stats.steps + steps)
        manager.train_and_validate(data, data)
        return manager.stats.total_tokens - before

    return make, model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sizes", nargs="+", type=Size, default=list(Size))
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    stem = options.corpora / "wmt19-en-de-nmt" / "train"
    print(f"{torch.get_num_threads()} threads, float32")
    print("| Size | Weights, ours : JoeyNMT | Pieces in a step | Pieces a second | Ratio |")
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder, (run := RunFolder(Path(folder, "ours"))).claimed():
            settings = Settings(Preset.TRANSFERENCE, size)
            prepare(run, Data([stem], stem.with_name("dev")), settings, "", lambda *_: None)
            sides = ours(run, settings), peer(stem, load_model(run.model, CPU)[0], Path(folder))
            speeds, sizes = [0.0, 0.0], [0, 0]
            for _ in range(ROUNDS):
                for number, (make, _) in enumerate(sides):
                    start = time.perf_counter()
                    pieces = make(STEPS[size])
                    speeds[number] = max(speeds[number], pieces / (time.perf_counter() - start))
                    sizes[number] += pieces // STEPS[size] // ROUNDS
            weights = " : ".join(
                f"{sum(map(torch.numel, model.parameters())) / 1e6:.1f}M" for _, model in sides
            )
            print(
                f"| {size} | {weights} | {sizes[0]:,} : {sizes[1]:,} "
                f"| {speeds[0]:,.0f} : {speeds[1]:,.0f} | {speeds[0] / speeds[1]:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
