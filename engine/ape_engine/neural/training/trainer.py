"""The training loop: updates, checkpoints, stopping and resuming."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import fmean

import torch

from ape_engine.errors import ApeError, Interrupted
from ape_engine.formats.plain import read_triplets
from ape_engine.neural.architecture import PAD
from ape_engine.neural.devices import is_out_of_memory
from ape_engine.neural.folder import WEIGHTS, check_free, load_model, read_weights, save_weights, undamaged
from ape_engine.neural.training.averaging import Averager, Outcome
from ape_engine.neural.training.epochs import Update, updates
from ape_engine.neural.training.history import Checkpoint, History
from ape_engine.neural.training.learner import Learner
from ape_engine.neural.training.preparation import Data, prepare
from ape_engine.neural.training.run_folder import Plan, RunFolder
from ape_engine.neural.training.settings import Limits, Machine, Settings
from ape_engine.neural.training.team import Team, joined
from ape_engine.neural.training.validation import Validation

_SAVE_EVERY = 300.0  # seconds of work that a kill may cost
_STALLED = "no more gain"


class Watcher:
    """Is told how a run goes. This one ignores it all."""

    def preparing(self, stage: str, triplets: int) -> None: ...

    def started(self, run: RunFolder, plan: Plan, history: History, parameters: int, device: str) -> None: ...

    def stepped(self, history: History, seconds_left: float, is_firm: bool) -> None:
        """With no limit but patience, the time left is not firm: each gain adds to it."""

    def validated(self, history: History) -> None: ...

    def stopped(self, reason: str, history: History) -> None: ...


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
    with joined(machine.device) as team, _memory_explained(out):
        watcher = watcher if watcher and team.is_leader else Watcher()
        if team.is_leader and not run.has_plan():
            check_free(out)
        with run.claimed() if team.is_leader else nullcontext():
            if team.is_leader:
                prepare(run, data, settings, digest, watcher.preparing)
            team.sum(0)
            _Sitting(run, machine, team, watcher, clock).go_on(limits)
            return Averager(run, team.device).finish() if team.is_leader else None


class _Sitting:
    def __init__(
        self, run: RunFolder, machine: Machine, team: Team, watcher: Watcher, clock: Callable[[], float]
    ) -> None:
        self._run, self._team, self._watcher, self._clock = run, team, watcher, clock
        self._plan, self._history = run.read_plan(), run.read_history()
        self._measure = self._plan.settings.best_by
        description, model = load_model(run.model, team.device)
        self._learner = Learner(model, self._plan.settings, machine, team)
        if run.state.exists():
            with undamaged(run.state):
                self._learner.restore(read_weights(run.state))
        self._validation = Validation(read_triplets(run.valid), description.vocabulary, self._measure)
        team.sum(0)  # all have read the folder before the leader writes to it
        self._origin, self._saved = clock() - self._history.seconds, self._history.seconds
        watcher.started(
            run, self._plan, self._history, sum(map(torch.numel, model.parameters())), team.device.type
        )

    def go_on(self, limits: Limits) -> None:
        plan, history, team = self._plan, self._history, self._team
        settings = plan.settings
        coming = updates(
            self._run.examples,
            plan.census.triplets,
            plan.schedule.batch,
            settings.seed,
            settings.keep_order,
            history.place,
        )
        with _stop_requests() as asked:
            if plan.fine_tuning and not history.checkpoints and team.is_leader:
                self._checkpoint(is_regular=True, ends_epoch=False)  # fine-tuning may only do harm
            while True:
                left = self._steps_left(limits)
                reason = min(left, key=left.__getitem__)
                is_over = team.is_leader and left[reason] <= 0
                if team.sum(is_over or asked.is_set()):
                    break
                firm = min((steps for name, steps in left.items() if name != _STALLED), default=None)
                pace = history.seconds / max(history.step, 1)
                self._watcher.stepped(history, (firm or left[_STALLED]) * pace, firm is not None)
                self._step(next(coming))
            if team.is_leader:
                self._save()
        if not team.sum(is_over):
            self._watcher.stopped("interrupted", history)
            raise Interrupted(f"{self._run.model}: is saved. Run the same command to go on.")
        self._watcher.stopped(reason, history)

    def _steps_left(self, limits: Limits) -> dict[str, float]:
        """By each limit. For patience, that is if no checkpoint brings a gain."""
        history, schedule = self._history, self._plan.schedule
        waiting = limits.patience - history.stalled(self._measure)
        left: dict[str, float] = {_STALLED: waiting * schedule.interval - history.step % schedule.interval}
        if limits.steps is not None:
            left["step limit"] = limits.steps - history.step
        if limits.epochs is not None:
            pieces = limits.epochs * self._plan.census.pe_pieces - history.pieces
            left["epoch limit"] = (
                max(1, pieces / schedule.batch) if history.place.epoch < limits.epochs else 0
            )
        if limits.minutes is not None:
            pace = history.step / history.seconds if history.step and history.seconds else 1
            left["time limit"] = (60 * limits.minutes - history.seconds) * pace
        return left

    def _step(self, update: Update) -> None:
        history, schedule = self._history, self._plan.schedule
        loss = self._learner.update(update.parts, history.step + 1, schedule.rate(history.step + 1))
        if math.isnan(loss):
            raise self._diverged()
        # Where an epoch is a few steps, only some of their ends are worth a look.
        last_end = max((each.step for each in history.checkpoints if each.ends_epoch), default=0)
        ends_epoch = update.next_place.epoch > history.place.epoch and (
            2 * (history.step + 1 - last_end) >= schedule.interval
        )
        history.step, history.place = history.step + 1, update.next_place
        history.pieces += sum(int((part.pe != PAD).sum()) for part in update.parts)
        history.losses.append(loss)
        history.seconds = self._clock() - self._origin
        is_regular = history.step % schedule.interval == 0
        if self._team.is_leader and (is_regular or ends_epoch):
            self._checkpoint(is_regular, ends_epoch)
        elif self._team.is_leader and history.seconds - self._saved > _SAVE_EVERY:
            self._save()

    def _checkpoint(self, is_regular: bool, ends_epoch: bool) -> None:
        history, model = self._history, self._learner.model
        loss = self._validation.loss(model)
        if not math.isfinite(loss):
            raise self._diverged()
        checkpoint = Checkpoint(
            history.step,
            history.place.epoch,
            history.seconds,
            history.pieces,
            self._plan.schedule.rate(history.step) if history.step else 0.0,
            fmean(history.losses) if history.losses else None,
            loss,
            self._validation.ter(model) if is_regular else None,
            is_regular,
            ends_epoch,
        )
        save_weights(self._run.checkpoint(history.step), model.state_dict())
        history.checkpoints.append(checkpoint)
        if is_regular:
            history.losses = []
        self._save()
        if history.best(self._measure, 1) == [checkpoint]:
            save_weights(self._run.model / WEIGHTS, model.state_dict())
        self._watcher.validated(history)

    def _save(self) -> None:
        self._run.write_state(self._learner.state(), self._history, self._history.kept(self._measure))
        self._saved = self._history.seconds

    def _diverged(self) -> ApeError:
        return ApeError(
            f"{self._run.model}: the loss is no longer a number after step {self._history.step:,}. "
            "The last good checkpoint is kept. Go on with --from, a new --out and a lower --peak-rate."
        )


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Lets the step finish after Ctrl+C or a polite kill. A second one stops at once."""
    asked = threading.Event()

    def note(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    kinds = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {kind: signal.signal(kind, note) for kind in kinds}
    try:
        yield asked
    finally:
        for kind, handler in earlier.items():
            signal.signal(kind, handler)


@contextmanager
def _memory_explained(out: Path) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise ApeError(
            f"{out}: the memory ran out. The last good checkpoint is kept. "
            "Run the same command with a lower --pass-pieces, such as 500: the result is the same."
        ) from error
