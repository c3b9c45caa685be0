"""How the commands speak: messages, progress and exit status."""

import gc
import io
import json
import math
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import typer

from ape_engine.correct.memory.follower import Progress
from ape_engine.errors import ApeError, Interrupted, UsageError
from ape_engine.text.codes import show_codes

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a segment must not steer the terminal
_YOUNG_OBJECTS = 200_000  # with Python's 700, the collector takes a sixth of a large job's time
_QUIET, _LINE_EVERY = 1.0, 10.0  # seconds before a bar shows; between lines where there is no terminal


def new_app(**settings: Any) -> typer.Typer:
    names = {"help_option_names": ["-h", "--help"]}
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings=names,
        **settings,
    )


def run(app: typer.Typer) -> None:
    """Exits with 0 when done, 1 if the input was refused, 2 on wrong usage, and 130 on Ctrl+C."""
    gc.set_threshold(_YOUNG_OBJECTS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except Interrupted as error:
        remark(str(error))
        sys.exit(130)
    except ApeError as error:
        complain(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def say(text: str = "") -> None:
    print(_printable(text))


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def complain(error: object) -> None:
    print(_printable(f"Error: {error}"), file=sys.stderr)


def remark(text: str) -> None:
    print(_printable(f"Note: {text}"), file=sys.stderr)


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", show_codes(text))


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """Shows nothing for short work. Longer work gets a bar in a terminal, and a line at times elsewhere."""
    with ExitStack() as stack:
        yield _Meter(_printable(label), stack).update


class _Meter:
    def __init__(self, label: str, stack: ExitStack) -> None:
        self._label, self._stack = label, stack
        self._due = time.monotonic() + (_QUIET if sys.stderr.isatty() else 3 * _QUIET)
        self._bar: Any = None

    def update(self, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        if not sys.stderr.isatty():
            print(f"{self._label}: {done:,} of {total:,}", file=sys.stderr)
            self._due = time.monotonic() + _LINE_EVERY
            return
        if self._bar is None:
            self._bar = self._stack.enter_context(_bar())
            self._bar.add_task(self._label)
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    return Bar(*columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True)


class StatusLine:
    """For work with no known total: a line that is rewritten in a terminal, and repeated elsewhere."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET
        self._shown = 0  # characters

    def show(self, text: str) -> None:
        if time.monotonic() < self._due:
            return
        if sys.stderr.isatty():
            text = _printable(text)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:{self._shown}}", end="", file=sys.stderr, flush=True)
            self._shown = len(text)
        else:
            self.say(text)
        self._due = time.monotonic() + (_QUIET if self._shown else 3 * _LINE_EVERY)

    def say(self, text: str) -> None:
        """A line that stays."""
        wipe = f"\r{'':{self._shown}}\r" if self._shown else ""
        print(wipe + _printable(text), file=sys.stderr, flush=True)
        self._shown = 0


def ask_to_download(name: str, size: int, is_allowed: bool) -> None:
    offer = f"{name} ({math.ceil(size / 1e6):,} MB) from the Hugging Face hub"
    if is_allowed:
        print(f"Downloading {offer}.", file=sys.stderr)
        return
    question = f"Download {offer}? None of your text is sent. [y/N] "
    print(question, end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise ApeError(f"{name} was not downloaded. Answer y, add --yes, or give a folder with --backbone.")
