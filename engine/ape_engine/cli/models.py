"""`ape model`: attaches neural models to profiles, and averages the checkpoints of a run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from ape_engine.cli.terminal import say
from ape_engine.errors import ApeError, UsageError
from ape_engine.jobs.desk import Desk
from ape_engine.neural.training.history import BEST
from ape_engine.profile.models import Shelf, Version, shelves
from ape_engine.text.counting import count
from ape_engine.text.languages import language

if TYPE_CHECKING:
    from ape_engine.neural.training.averaging import Outcome

app = terminal.new_app(
    help="Install, list, roll back and remove the neural models of profiles.", no_args_is_help=True
)

NO_BAR = "The model's edits have not proved useful on its validation set, so it makes none."


def describe_outcome(outcome: "Outcome") -> str:
    steps = (
        f"the average of {len(outcome.steps)} checkpoints"
        if outcome.steps[1:]
        else f"step {outcome.steps[0]:,}"
    )
    head = f"{outcome.folder}: {steps}. On the validation set, the loss is {outcome.loss:.3f}"
    every = f"{outcome.ter_delta_of_all:+.2f} with every edit"
    if not outcome.has_bar:
        return f"{head} and ΔTER {every}.\n{NO_BAR} Train for longer, on more data or with --copy-head."
    return f"{head}, and ΔTER is {outcome.ter_delta:+.2f} with the edits that clear its bar ({every})."


@app.command()
def install(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Several form an ensemble.")],
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Copy a model into a profile, which then uses it beside its edit memory."""
    from ape_engine.jobs.installing import install_model

    with Desk(chosen_profile(profile), source_lang, target_lang) as desk:
        installed = install_model(desk, folders)
    say(f"Installed model {installed.number} for {installed.pair}. [{desk.name}]")
    if installed.trial:
        segments, delta = installed.trial
        say(f"On the profile's last {count(segments, 'post-edit')}, it gives a ΔTER of {delta:+.2f}.")
    else:
        terminal.remark(
            "The profile has too few post-edits to try the model on. "
            "A model that was trained for another client or MT engine can make the MT worse."
        )


@app.command("list")
def list_models(
    profile: ProfileName = None,
    as_json: AsJson = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """List a profile's models."""
    chosen = chosen_profile(profile)
    rows = [
        {
            "source_lang": shelf.tags[0],
            "target_lang": shelf.tags[1],
            "version": version.number,
            "in_use": version == shelf.current(),
            "members": len(version.members()) or 1,
            "origin": version.origin,
            "path": str(version.folder),
        }
        for shelf in _fitting(shelves(chosen), source_lang, target_lang)
        for version in shelf.versions()
    ]
    if as_json:
        terminal.say_json(rows)
        return
    for row in rows:
        ensemble = "" if row["members"] == 1 else f", an ensemble of {row['members']}"
        state = " (in use)" if row["in_use"] else ""
        say(
            f"{row['source_lang']} → {row['target_lang']}: "
            f"model {row['version']}, {row['origin']}{ensemble}{state}"
        )
    if not rows:
        say(f"The profile {chosen.name} has no model. `ape retrain` makes one.")


@app.command()
def rollback(
    version: Annotated[int | None, typer.Argument(help="By default, the one before the current.")] = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Use an earlier model, or none. The later ones are kept."""
    shelf = _shelf(profile, source_lang, target_lang)
    say(_in_use(shelf, shelf.roll_back(version)))


@app.command()
def remove(
    version: Annotated[int | None, typer.Argument(help="By default, all of the pair's.")] = None,
    profile: ProfileName = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Delete a profile's copy of a model."""
    shelf = _shelf(profile, source_lang, target_lang)
    say(f"Removed {count(shelf.remove(version), 'model')}. {_in_use(shelf, shelf.current())}")


@app.command()
def average(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of `ape train`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new model.")],
    best: Annotated[int, typer.Option(min=1, max=BEST, metavar="N", help="Average the N best.")] = BEST,
    windows: Annotated[
        bool, typer.Option("--windows", help="Instead, average each 5 of the last 20, into OUT/1 to OUT/4.")
    ] = False,
    best_epoch: Annotated[
        bool, typer.Option("--best-epoch", help="Instead, take the epoch with the lowest perplexity.")
    ] = False,
    device: OnDevice = Device.AUTO,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Make models of a training run's checkpoints."""
    if windows and best_epoch:
        raise UsageError("Give --windows or --best-epoch, not both.")
    from ape_engine.neural.devices import find_device
    from ape_engine.neural.folder import check_free
    from ape_engine.neural.training.averaging import Averager
    from ape_engine.neural.training.run_folder import RunFolder

    averager = Averager(RunFolder(run), find_device(device))
    wanted = {out: averager.best_epoch() if best_epoch else averager.best(best)}
    if windows:
        wanted = {out / str(number): steps for number, steps in enumerate(averager.windows(), 1)}
    if not any(wanted.values()):
        raise ApeError(f"{run}: has no such checkpoint yet. Train for longer.")
    for folder in wanted:
        check_free(folder)
    for folder, steps in wanted.items():
        say(describe_outcome(averager.save(steps, folder)))


def _fitting(found: list[Shelf], source_lang: str | None, target_lang: str | None) -> list[Shelf]:
    tags = source_lang, target_lang
    return [
        shelf
        for shelf in found
        if shelf.versions()
        and all(not tag or side.matches(language(tag)) for side, tag in zip(shelf.pair, tags, strict=True))
    ]


def _shelf(name: str | None, source_lang: str | None, target_lang: str | None) -> Shelf:
    profile = chosen_profile(name)
    found = _fitting(shelves(profile), source_lang, target_lang)
    if not found:
        raise ApeError(f"The profile {profile.name} has no model for this. See `ape model list`.")
    if len(found) > 1:
        raise UsageError(
            f"The profile {profile.name} has models for several pairs. Add --source-lang and --target-lang."
        )
    return found[0]


def _in_use(shelf: Shelf, version: Version | None) -> str:
    return f"{f'Model {version.number}' if version else 'No model'} is in use. [{shelf.profile.name}]"
