"""Tells the translator how retraining goes, and what came of it."""

import math
from typing import Any

from ape_engine.cli import terminal
from ape_engine.jobs.retraining import Companion, Result
from ape_engine.neural.training.history import History
from ape_engine.profile.models import Sources
from ape_engine.text.counting import count

_SETTLED = 3  # steps, before their pace says anything


class Narrator(Companion):
    def __init__(self, may_download: bool) -> None:
        self._may_download, self._status = may_download, terminal.StatusLine()

    def consent(self, name: str, size: int) -> None:
        terminal.ask_to_download(name, size, self._may_download)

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
