"""`ape`: every command but the batch run."""

from typing import Annotated

import typer

from ape_engine.cli import corpus, lines, models, profiles, terminal
from ape_engine.cli.demo import demo
from ape_engine.cli.learn import learn
from ape_engine.cli.recipe import recipe
from ape_engine.cli.retrain import retrain
from ape_engine.cli.train import train

app = terminal.new_app(no_args_is_help=True)
for command in (learn, lines.correct, lines.score, lines.replay, retrain, train, recipe, demo):
    app.command()(command)
app.add_typer(profiles.app, name="profile")
app.add_typer(models.app, name="model")
app.add_typer(corpus.app, name="corpus")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        terminal.say(f"APE Desk {version('ape-desk')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """APE Desk learns your corrections of machine translation. To post-edit a file, run ape-xliff."""


def main() -> None:
    terminal.run(app)
