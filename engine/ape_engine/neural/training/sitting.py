"""The training loop: updates, checkpoints, stopping and resuming."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import torch

from ape_engine.errors import ApeError, Interrupted
from ape_engine.neural.architecture import PAD
from ape_engine.neural.devices import is_out_of_memory
from ape_engine.neural.folder import WEIGHTS, read_weights, save_weights, undamaged
from ape_engine.neural.model import Model
from ape_engine.neural.training.epochs import Update, updates
from ape_engine.neural.training.history import Checkpoint, History
from ape_engine.neural.training.learner import Learner
from ape_engine.neural.training.run_folder import Plan, RunFolder
from ape_engine.neural.training.settings import Limits, Machine
from ape_engine.neural.training.team import Team
from ape_engine.neural.training.validation import Validation

_SAVE_EVERY = 120.0  # seconds of work that a kill may cost
_STALLED = "no more gain"


class Diverged(ApeError):
    pass


class Watcher:
    """Is told how a run goes. This one ignores it all."""

    def preparing(self, stage: str, triplets: int) -> None: ...

    def started(self, run: RunFolder, plan: Plan, history: History, parameters: int, device: str) -> None: ...

    def stepped(self, history: History, seconds_left: float, is_firm: bool) -> None:
        """With no limit but patience, the time left is not firm: each gain adds to it."""

    def validated(self, history: History) -> None: ...

    def stopped(self, reason: str, history: History) -> None: ...


class Sitting:
    """One stretch of a run. With no validation, it takes no checkpoints and ends only at its limits."""

    def __init__(
        self,
        run: RunFolder,
        model: Model,
        validation: Validation | None,
        machine: Machine,
        team: Team,
        watcher: Watcher,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._run, self._team, self._watcher, self._clock = run, team, watcher, clock
        self._plan, self._history = run.read_plan(), run.read_history()
        self._measure, self._validation = self._plan.settings.best_by, validation
        self._learner = Learner(model, self._plan.settings, machine, team)
        if run.state.exists():
            with undamaged(run.state):
                self._learner.restore(read_weights(run.state))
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
            if plan.fine_tuning and not history.checkpoints and team.is_leader and self._validation:
                self._checkpoint(self._validation, True, ends_epoch=False)  # fine-tuning may only do harm
            while True:
                left = self._steps_left(limits)
                reason = min(left, key=left.__getitem__)
                is_over = team.is_leader and left[reason] <= 0
                if team.sum(is_over or asked.is_set()):
                    break
                firm = min((steps for name, steps in left.items() if name != _STALLED), default=None)
                pace = history.seconds / max(history.step, 1)
                self._watcher.stepped(history, (firm or left[_STALLED]) * pace, firm is not None)
                self._step(next(coming), left[reason] if firm else math.inf)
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
        stalling = waiting * schedule.interval - history.step % schedule.interval
        left: dict[str, float] = {_STALLED: stalling if self._validation else math.inf}
        if limits.steps is not None:
            left["step limit"] = limits.steps - history.step
        if limits.epochs is not None:
            pieces = limits.epochs * self._plan.census.pe_pieces - history.pieces
            left["epoch limit"] = (
                max(1, pieces / schedule.batch) if history.place.epoch < limits.epochs else 0
            )
        if limits.minutes is not None:
            pace = history.step / history.seconds if history.step and history.seconds else 1
            reserve = min(limits.reserve, 30 * limits.minutes * pace)
            left["time limit"] = (60 * limits.minutes - history.seconds) * pace - reserve
        return left

    def _step(self, update: Update, steps_left: float) -> None:
        history, schedule = self._history, self._plan.schedule
        loss = self._learner.update(
            update.parts, history.step + 1, schedule.rate(history.step + 1, steps_left)
        )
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
        if self._team.is_leader and self._validation and (is_regular or ends_epoch):
            self._checkpoint(self._validation, is_regular, ends_epoch)
        elif self._team.is_leader and history.seconds - self._saved > _SAVE_EVERY:
            self._save()

    def _checkpoint(self, validation: Validation, is_regular: bool, ends_epoch: bool) -> None:
        history, model = self._history, self._learner.model
        loss = validation.loss(model)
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
            validation.ter(model) if is_regular else None,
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

    def _diverged(self) -> Diverged:
        return Diverged(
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
def memory_explained(out: Path) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise ApeError(
            f"{out}: the memory ran out. The last good checkpoint is kept. "
            "Run the same command with a lower --pass-pieces, such as 500: the result is the same."
        ) from error
