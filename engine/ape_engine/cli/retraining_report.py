"""Tells the translator how retraining goes, and what came of it."""

import math
import sys
from typing import Any

from ape_engine.cli import terminal
from ape_engine.cli.terminal import count
from ape_engine.errors import ApeError
from ape_engine.jobs.retraining import Companion, Result
from ape_engine.neural.training.history import History
from ape_engine.profile.models import Sources

_SETTLED = 3  # steps, before their pace says anything


class Narrator(Companion):
    def __init__(self, may_download: bool) -> None:
        self._may_download, self._status = may_download, terminal.StatusLine()

    def consent(self, name: str, size: int) -> None:
        offer = f"{name} ({math.ceil(size / 1e6):,} MB) from the Hugging Face hub"
        if self._may_download:
            self._status.say(f"Downloading {offer}.")
            return
        question = f"Download {offer}? None of your text is sent. [y/N] "
        print(question, end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise ApeError(
                f"{name} was not downloaded. Answer y, add --yes, or give a folder with --backbone."
            )

    def remark(self, text: str) -> None:
        terminal.remark(text)

    def began(self, backbone: str, sources: Sources, is_resumed: bool) -> None:
        kinds = (
            (sources.triplets, "post-edited segment", ""),
            (sources.translations, "TM entry", "TM entries"),
        )
        material = " and ".join(count(len(entries), *names) for entries, *names in kinds if entries)
        self._status.say(
            f"{'Resuming' if is_resumed else 'Training'} {backbone} on {material}. "
            f"The latest {len(sources.held_back):,} are held back for the test. Ctrl+C stops and saves."
        )

    def working(self, task: str, done: int, total: int) -> None:
        self._status.show(f"{task}: {done:,} of {total:,}")

    def stepped(self, history: History, seconds_left: float, is_firm: bool) -> None:
        if history.step >= _SETTLED:
            done = history.seconds / (history.seconds + seconds_left)
            self._status.show(
                f"Training: {done:.0%}, ETA {count(math.ceil(seconds_left / 60), 'minute')} to the test"
            )


def verdict(result: Result) -> str:
    trial = result.trial
    raw, present = trial.raw, trial.present
    kind = "TM entries, with made-up MT errors," if result.sources.is_synthetic else "segments,"
    rows = [("the raw MT", sum(raw.edits_before), raw.ter_before)]
    if present.segments == raw.segments:
        rows.append(("APE Desk until now", sum(present.edits_before), present.ter_before))
    rows.append(("the new model", sum(raw.edits_after), raw.ter_after))
    lines = [
        f"On your latest {raw.segments:,} {kind} which the model has not seen, you would have to change:",
        *(f"  {edits:7,} words with {name} (TER {ter:.2f})" for name, edits, ter in rows),
        f"The new model makes {count(raw.better, 'segment')} better than the MT, and {raw.worse:,} worse.",
    ]
    if result.version:
        return "\n".join([*lines, f"Adopted as model {result.version}. `ape model rollback` undoes this."])
    return "\n".join([*lines, f"Not adopted: {trial.objection}. Nothing has changed."])


def figures(result: Result) -> dict[str, Any]:
    trial, sources = result.trial, result.sources
    return {
        "adopted": bool(result.version),
        "reason": trial.objection,
        "version": result.version,
        "backbone": result.backbone,
        "triplets": len(sources.triplets),
        "tm_entries": len(sources.translations),
        "held_back": len(sources.held_back),
        "synthetic_test": sources.is_synthetic,
        "ter_raw": trial.raw.ter_before,
        "ter_before": trial.present.ter_before,
        "ter_after": trial.present.ter_after,
        "better": trial.raw.better,
        "worse": trial.raw.worse,
        "p_value": trial.unaided.p_value,
    }
