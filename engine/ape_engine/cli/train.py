"""`ape train`: trains one of the papers' models from scratch, or fine-tunes one."""

from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ape_engine.cli import terminal
from ape_engine.cli.models import describe_outcome
from ape_engine.cli.options import AsJson, Device, OnDevice, SourceLang, TargetLang
from ape_engine.errors import UsageError
from ape_engine.neural.training.settings import (
    MOST_PIECES,
    Limits,
    Machine,
    Measure,
    NoiseKind,
    Preset,
    Settings,
    Size,
    kind_of,
)

_USUAL = Settings()
_FITTED = "By default it follows from the size and the data."


class Precision(StrEnum):
    AUTO = "auto"
    FLOAT32 = "float32"
    BFLOAT16 = "bfloat16"
    FLOAT16 = "float16"


OfSize = Annotated[
    Size | None, typer.Option(help="base is the papers' size. By default tiny, which suits a CPU.")
]
CopyHead = Annotated[
    bool, typer.Option("--copy-head", help="Let the model copy from the mt: better on small data.")
]
MaxSteps = Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after this many updates.")]
Minutes = Annotated[float | None, typer.Option(min=0, metavar="N", help="Stop after this much training.")]
Interval = Annotated[int | None, typer.Option(min=1, metavar="N", help="Steps between checkpoints.")]
PassPieces = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Lower it to save memory. The result is the same.")
]


def train(
    train_stems: Annotated[
        list[Path], typer.Option("--train", metavar="STEM", help="STEM.src, .mt and .pe. May be repeated.")
    ],
    valid: Annotated[Path, typer.Option(metavar="STEM", help="Triplets that are not in the training data.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model. A run that is there is resumed.")],
    preset: Annotated[Preset | None, typer.Option(help="Which paper's model.")] = None,
    size: OfSize = None,
    copy_head: CopyHead = False,
    start: Annotated[Path | None, typer.Option("--from", metavar="DIR", help="Fine-tune this model.")] = None,
    max_steps: MaxSteps = None,
    max_epochs: Annotated[int | None, typer.Option(min=1, metavar="N")] = None,
    minutes: Minutes = None,
    patience: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop after this many checkpoints with no gain.")
    ] = Limits().patience,
    best_by: Annotated[Measure, typer.Option(help="What makes a checkpoint the best.")] = _USUAL.best_by,
    noise: Annotated[NoiseKind, typer.Option(help="Add UdS's joint denoising.")] = _USUAL.noise,
    noise_strength: Annotated[float, typer.Option(min=0, metavar="X")] = _USUAL.noise_strength,
    ape_weight: Annotated[
        float, typer.Option(min=0, max=1, metavar="X", help="λ: post-editing's share of the joint loss.")
    ] = _USUAL.ape_weight,
    dropout: Annotated[float, typer.Option(min=0, max=0.9, metavar="X")] = _USUAL.dropout,
    smoothing: Annotated[float, typer.Option(min=0, max=0.9, metavar="X")] = _USUAL.smoothing,
    vocabulary: Annotated[
        int | None, typer.Option(min=300, max=MOST_PIECES, metavar="N", help=_FITTED)
    ] = None,
    vocabulary_from: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take this model's, to form an ensemble with it.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option(min=1, metavar="N", help=f"Pieces in an update. {_FITTED}")
    ] = None,
    warmup: Annotated[int | None, typer.Option(min=1, metavar="N", help="Steps.")] = None,
    peak_rate: Annotated[float | None, typer.Option(min=1e-9, metavar="X", help="Of learning.")] = None,
    interval: Interval = None,
    keep_order: Annotated[
        bool, typer.Option("--keep-order", help="Go through a sorted corpus in order in the first epoch.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31, metavar="N")] = _USUAL.seed,
    device: OnDevice = Device.AUTO,
    precision: Precision = Precision.AUTO,
    pass_pieces: PassPieces = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Train a neural model from scratch, or fine-tune one."""
    if not preset and not start:
        raise UsageError("Choose a model with --preset transference or uds, or fine-tune one with --from.")
    from ape_engine.cli.training_progress import Commentary
    from ape_engine.neural.folder import read_description
    from ape_engine.neural.training import trainer
    from ape_engine.neural.training.preparation import Data

    settings = Settings(
        preset or _USUAL.preset,
        size or _USUAL.size,
        copy_head,
        noise=noise,
        noise_strength=noise_strength,
        ape_weight=ape_weight,
        dropout=dropout,
        smoothing=smoothing,
        vocabulary=vocabulary,
        batch=batch,
        warmup=warmup,
        peak_rate=peak_rate,
        interval=interval,
        best_by=best_by,
        keep_order=keep_order,
        seed=seed,
        source_lang=source_lang or "",
        target_lang=target_lang or "",
    )
    if start:
        description = read_description(start)
        description.check_languages(start, source_lang, target_lang)
        own_preset, own_size, own_head = (
            *kind_of(description.architecture),
            description.architecture.copy_head,
        )
        differs = preset not in (None, own_preset) or size not in (None, own_size) or copy_head > own_head
        if differs or vocabulary or vocabulary_from:
            raise UsageError(
                f"{start}: is a {own_size} {own_preset} model, and keeps its shape and its vocabulary. "
                "Leave out the options that would change them."
            )
        if start.resolve() == out.resolve():
            raise UsageError(f"{out}: cannot be both --from and --out. Choose another --out.")
        settings = replace(settings, preset=own_preset, size=own_size, copy_head=own_head)
    data, limits = (
        Data(train_stems, valid, start, vocabulary_from),
        Limits(max_steps, max_epochs, minutes, patience),
    )
    outcome = trainer.train(
        out, data, settings, limits, Machine(device, precision, pass_pieces), Commentary()
    )
    if outcome and as_json:
        terminal.say_json(asdict(outcome) | {"folder": str(out)})
    elif outcome:
        terminal.say(describe_outcome(outcome))
