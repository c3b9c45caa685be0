"""Trains a model from scratch, or fine-tunes one: prepares the run, sits through it and averages it."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from ape_engine.formats.plain import read_triplets
from ape_engine.neural.folder import check_free, load_model
from ape_engine.neural.training.averaging import Averager, Outcome
from ape_engine.neural.training.preparation import Data, prepare
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.settings import Limits, Machine, Settings
from ape_engine.neural.training.sitting import Sitting, Watcher, memory_explained
from ape_engine.neural.training.team import joined
from ape_engine.neural.training.validation import Validation


def train(
    out: Path,
    data: Data,
    settings: Settings,
    limits: Limits,
    machine: Machine | None = None,
    watcher: Watcher | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Outcome | None:
    """Starts or resumes the run in `out`. Among several processes, only the leader gets the outcome."""
    run, machine, digest = RunFolder(out), machine or Machine(), data.digest()
    with joined(machine.device) as team, memory_explained(out):
        watcher = watcher if watcher and team.is_leader else Watcher()
        if team.is_leader and not run.has_plan():
            check_free(out)
        with run.claimed() if team.is_leader else nullcontext():
            if team.is_leader:
                prepare(run, data, settings, digest, watcher.preparing)
            team.sum(0)
            description, model = load_model(run.model, team.device)
            validation = Validation(read_triplets(run.valid), description.vocabulary, settings.best_by)
            Sitting(run, model, validation, machine, team, watcher, clock).go_on(limits)
            return Averager(run, team.device).finish() if team.is_leader else None
