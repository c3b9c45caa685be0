"""`ape recipe`: one paper's whole experiment in one command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ape_engine.cli import terminal
from ape_engine.cli.lines import figures_of
from ape_engine.cli.options import AsJson, Device, OnDevice, SourceLang, TargetLang
from ape_engine.cli.train import CopyHead, Interval, MaxSteps, Minutes, OfSize, PassPieces
from ape_engine.neural.training.settings import Limits, Machine, Preset, Settings

if TYPE_CHECKING:
    from ape_engine.neural.training.recipes import Score


def recipe(
    paper: Annotated[Preset, typer.Argument(metavar="transference|uds")],
    real: Annotated[Path, typer.Option(metavar="STEM", help="Post-edits. The last tenth or so validates.")],
    dev: Annotated[Path, typer.Option(metavar="STEM", help="Only scored.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For data, models and outputs. It is resumed.")],
    synthetic: Annotated[
        list[Path] | None,
        typer.Option(metavar="STEM", help="Such as eSCAPE. By default it is made from the real data."),
    ] = None,
    size: OfSize = None,
    copy_head: CopyHead = False,
    max_steps: MaxSteps = None,
    minutes: Minutes = None,
    interval: Interval = None,
    device: OnDevice = Device.AUTO,
    pass_pieces: PassPieces = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Prepare, train, average, ensemble and score as one of the papers did.

    The limits hold for each of its training runs.
    """
    from ape_engine.cli.training_progress import Commentary
    from ape_engine.neural.training.recipe_data import Corpora
    from ape_engine.neural.training.recipes import Recipe

    settings = Settings(
        paper,
        size or Settings().size,
        copy_head,
        interval=interval,
        source_lang=source_lang or "",
        target_lang=target_lang or "",
    )
    limits, machine = Limits(max_steps, minutes=minutes), Machine(device, pass_pieces=pass_pieces)
    corpora, say = Corpora(real, dev, synthetic or ()), terminal.StatusLine().say
    scores = Recipe(out, corpora, settings, limits, machine, Commentary(), say).follow()
    if as_json:
        terminal.say_json(list(map(_row, scores)))
    else:
        terminal.say(_table(scores))


def _row(score: "Score") -> dict[str, Any]:
    figures = {name: figures_of(getattr(score, name)) for name in ("every_edit", "vetted")}
    return {"name": score.system.name, "models": list(map(str, score.system.members)), **figures}


def _table(scores: "list[Score]") -> str:
    raw = scores[0].vetted
    lines = [
        f"Raw MT: TER {raw.ter_before:.2f}, BLEU {raw.bleu_before:.2f}\n",
        f"{'':18}{'Every edit':>16}{'Edits that clear the bar':>40}",
        f"{'':18}{'ΔTER':>8}{'ΔBLEU':>8}{'ΔTER':>8}{'ΔBLEU':>8}{'Better : worse':>16}{'p':>8}",
    ]
    for system, every, vetted in scores:
        deltas = "".join(f"{c.ter_delta:+8.2f}{c.bleu_after - c.bleu_before:+8.2f}" for c in (every, vetted))
        lines.append(
            f"{system.name:18}{deltas}{f'{vetted.better} : {vetted.worse}':>16}{vetted.p_value:8.4f}"
        )
    members = " ".join(map(str, scores[-1].system.members))
    return "\n".join([*lines, "", f"The ensemble is: --model {members}"])
