"""`ape retrain`: fits a profile's neural adapter to its log."""

import os
import time
from typing import Annotated

import typer

from ape_engine.cli import terminal
from ape_engine.cli.options import (
    AsJson,
    Device,
    OnDevice,
    ProfileName,
    SourceLang,
    TargetLang,
    chosen_profile,
)
from ape_engine.jobs.desk import Desk
from ape_engine.jobs.split import Unfit

_NICENESS = 5


def retrain(
    profile: ProfileName = None,
    backbone: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A T5 or Marian model: its name on the Hugging Face hub, or a folder."
        ),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0.1, help="The time budget, a download aside.")] = 40,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Download the backbone without asking.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Drop a stopped run, and start anew.")] = False,
    device: OnDevice = Device.AUTO,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Train a neural model on your own edits, and keep it only if it helps.

    Suggesting and learning go on meanwhile. Ctrl+C stops it, and the same command resumes.
    """
    desk = Desk(chosen_profile(profile), source_lang, target_lang)
    start = time.monotonic()
    from ape_engine.cli.retraining_report import Narrator, figures
    from ape_engine.jobs import retraining
    from ape_engine.jobs.verdict import verdict

    try:
        if not desk.profile.pairs():
            raise Unfit.for_lack(0, 0)
        pair = desk.pair(f"The profile {desk.name}")
        if hasattr(os, "nice"):  # so that the translator's own work goes first
            os.nice(_NICENESS)
        request = retraining.Request(minutes, backbone, restart, device)
        result = retraining.retrain(desk.profile, pair, request, Narrator(may_download=yes))
    except Unfit as error:
        if as_json:
            terminal.say_json({"adopted": False, "reason": str(error), "needed": error.needed})
        else:
            terminal.say(f"Not retrained. {error} [{desk.name}]")
        return
    if as_json:
        terminal.say_json({**figures(result), "minutes": (time.monotonic() - start) / 60})
    else:
        way_back = " `ape model rollback` undoes this." if result.version else ""
        terminal.say(f"{verdict(result)}{way_back} [{desk.name}]")
