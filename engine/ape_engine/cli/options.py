"""The options that commands share, and how they lead to a profile."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ape_engine.cli import terminal
from ape_engine.errors import ApeError
from ape_engine.jobs.desk import Desk
from ape_engine.profile import home
from ape_engine.text.languages import language


def _language(tag: str | None) -> str | None:
    try:
        return tag and language(tag).tag
    except ApeError as error:
        raise typer.BadParameter(str(error)) from error


_LANGUAGE = "Needed only where neither the file nor a profile with a single pair says."
ProfileName = Annotated[
    str | None,
    typer.Option(
        "--profile", "-p", metavar="NAME", help="The client or domain. By default, the folder's profile."
    ),
]
SourceLang = Annotated[
    str | None, typer.Option(metavar="TAG", callback=_language, help=f"Such as en. {_LANGUAGE}")
]
TargetLang = Annotated[
    str | None, typer.Option(metavar="TAG", callback=_language, help="Such as de or pt-BR.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


OnDevice = Annotated[Device, typer.Option(help="Where a model runs. By default on a GPU, if there is one.")]


def chosen_profile(name: str | None) -> home.Profile:
    """For commands that work on no file: the current folder decides."""
    return home.existing_profile(name or home.profile_name_for(Path.cwd()))


@contextmanager
def desks(
    name: str | None, source_lang: str | None, target_lang: str | None, create: bool
) -> Iterator[Callable[[Path], Desk]]:
    """Gives each file its desk. Only `create` lets a name be new, but the default profile is always there."""
    opened: dict[str, Desk] = {}
    with ExitStack() as stack:

        def desk_for(path: Path) -> Desk:
            chosen = home.profile_name_for(path) if name is None else name
            if chosen not in opened:
                may_be_new = create or chosen == home.DEFAULT
                profile = (
                    (home.find_profile(chosen) or chosen) if may_be_new else home.existing_profile(chosen)
                )
                opened[chosen] = stack.enter_context(Desk(profile, source_lang, target_lang))
            return opened[chosen]

        yield desk_for
    for remark in (remark for desk in opened.values() for remark in desk.remarks):
        terminal.remark(remark)
