"""Tells the user how a training run goes."""

import time
from datetime import timedelta

from ape_engine.cli import terminal
from ape_engine.cli.plots import write_figure
from ape_engine.cli.training_plot import draw_training
from ape_engine.neural.training.history import History
from ape_engine.neural.training.run_folder import Plan, RunFolder
from ape_engine.neural.training.sitting import Watcher
from ape_engine.text.counting import count

_PLOT_EVERY = 30.0  # seconds


class Commentary(Watcher):
    def __init__(self) -> None:
        self._status = terminal.StatusLine()
        self._plot_due = time.monotonic() + _PLOT_EVERY

    def preparing(self, stage: str, triplets: int) -> None:
        self._status.show(f"Preparing: {stage}, {triplets:,} triplets")

    def started(self, run: RunFolder, plan: Plan, history: History, parameters: int, device: str) -> None:
        self._run, self._plan = run, plan
        census, schedule = plan.census, plan.schedule
        left_out = f" ({census.left_out:,} more are too long or have no pe)" if census.left_out else ""
        self._status.say(
            f"{run.model}: {f'resuming at step {history.step:,},' if history.step else 'training'} "
            f"{parameters / 1e6:.1f}M weights on {device.upper()}, "
            f"with {count(census.triplets, 'triplet')}{left_out}.\n"
            f"Batches of {schedule.batch:,} pieces, {schedule.warmup:,} steps of warm-up, "
            f"a checkpoint every {count(schedule.interval, 'step')}. Ctrl+C stops and saves."
        )

    def stepped(self, history: History, seconds_left: float, is_firm: bool) -> None:
        if history.losses:
            eta = f"{timedelta(seconds=round(min(seconds_left, 1e9)))}{'' if is_firm else ' or later'}"
            self._status.show(
                f"Step {history.step:,}, epoch {history.place.epoch + 1}: loss {history.losses[-1]:.2f}, "
                f"{history.pieces / max(history.seconds, 1e-3):,.0f} pieces/s, ETA {eta}"
            )

    def validated(self, history: History) -> None:
        last = history.checkpoints[-1]
        ter = "" if last.ter is None else f", TER {last.ter:.2f} (raw MT {self._plan.raw_ter:.2f})"
        ending = f", end of epoch {last.epochs}" if last.ends_epoch else ""
        self._status.say(f"Step {last.step:,}{ending}: validation loss {last.loss:.3f}{ter}")
        if time.monotonic() > self._plot_due:
            self._plot(history)

    def stopped(self, reason: str, history: History) -> None:
        self._status.say(f"Stopped at step {history.step:,}: {reason}.")
        self._plot(history)

    def _plot(self, history: History) -> None:
        if history.regular():
            title = self._run.model.resolve().name
            write_figure(self._run.plot, lambda: draw_training(title, history, self._plan.raw_ter))
        self._plot_due = time.monotonic() + _PLOT_EVERY
