"""How far a run has come, and which of its checkpoints matter."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ape_engine.neural.training.settings import Measure

BEST = 8  # Transference averages this many
LAST, WINDOW = 20, 5  # UdS keeps this many, and averages them in windows
_PROGRESS = 0.001  # a smaller gain does not put off early stopping


class Place(NamedTuple):
    """Of the next update."""

    epoch: int = 0
    pool: int = 0
    update: int = 0


@dataclass(frozen=True, slots=True)
class Checkpoint:
    step: int
    epochs: int  # that are complete
    seconds: float
    pieces: int  # of pe, trained on so far
    rate: float
    training_loss: float | None  # with label smoothing, since the last regular checkpoint
    loss: float  # nats for a piece of the validation set's pe: the log of its perplexity
    ter: float | None
    is_regular: bool  # it comes at the set interval
    ends_epoch: bool

    def rank(self, measure: Measure) -> tuple[float, float]:
        return (self.ter if measure == Measure.TER and self.ter is not None else self.loss), self.loss


@dataclass(slots=True)
class History:
    step: int = 0
    place: Place = field(default_factory=Place)
    seconds: float = 0.0
    pieces: int = 0
    losses: list[float] = field(default_factory=list)  # of each update since the last regular checkpoint
    checkpoints: list[Checkpoint] = field(default_factory=list)

    def regular(self) -> list[Checkpoint]:
        return [checkpoint for checkpoint in self.checkpoints if checkpoint.is_regular]

    def best(self, measure: Measure, count: int = BEST) -> list[Checkpoint]:
        return sorted(self.regular(), key=lambda checkpoint: checkpoint.rank(measure))[:count]

    def best_epoch(self) -> Checkpoint | None:
        """The one with the lowest perplexity."""
        ends = (checkpoint for checkpoint in self.checkpoints if checkpoint.ends_epoch)
        return min(ends, key=lambda checkpoint: checkpoint.loss, default=None)

    def windows(self) -> list[list[Checkpoint]]:
        """Oldest first. Where the checkpoints do not come out even, the oldest window is shorter."""
        last = self.regular()[-LAST:]
        return [last[max(stop - WINDOW, 0) : stop] for stop in range(len(last), 0, -WINDOW)][::-1]

    def kept(self, measure: Measure) -> set[int]:
        wanted = *self.regular()[-LAST:], *self.best(measure), self.best_epoch()
        return {checkpoint.step for checkpoint in wanted if checkpoint}

    def stalled(self, measure: Measure) -> int:
        """How many checkpoints have passed since the last real gain."""
        best, since = float("inf"), 0
        for checkpoint in self.regular():
            value = checkpoint.rank(measure)[0]
            best, since = (value, 0) if value < best - _PROGRESS else (best, since + 1)
        return since
