"""What a run keeps in `training/` beside its model, so that it can be resumed and averaged."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from safetensors import safe_open

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.neural.folder import Weights, make_folder, save_weights, undamaged
from ape_engine.neural.training.examples import Census
from ape_engine.neural.training.history import Checkpoint, History, Place
from ape_engine.neural.training.settings import Schedule, Settings


@dataclass(frozen=True, slots=True)
class Plan:
    """What a run was asked for, and what followed from its data."""

    settings: Settings
    digest: str  # of the data, and of the model that it started from
    fine_tuning: bool
    census: Census
    schedule: Schedule
    raw_ter: float  # of the mt in the segments whose TER is followed


class RunFolder:
    def __init__(self, model: Path) -> None:
        self.model, self.path = model, model / "training"
        self.examples, self.valid = self.path / "examples.sqlite", self.path / "valid"
        self.state, self.metrics = self.path / "state.safetensors", self.path / "metrics.jsonl"
        self.plot, self._plan = self.path / "metrics.png", self.path / "plan.json"

    @contextmanager
    def claimed(self, way_out: str = "Choose another folder.") -> Iterator[None]:
        make_folder(self.path / "checkpoints")
        lock = FileLock(self.path / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise ApeError(f"{self.model}: another run is at work here. {way_out}") from error
        except OSError as error:
            raise ApeError(f"{self.path}: cannot be written ({error.strerror}).") from error
        try:
            for unfinished in self.model.rglob(".ape-*.tmp"):
                if unfinished.parent == self.model or self.path in unfinished.parents:
                    unfinished.unlink()
            yield
        finally:
            lock.release()

    def checkpoint(self, step: int) -> Path:
        return self.path / "checkpoints" / f"{step}.safetensors"

    def has_plan(self) -> bool:
        return self._plan.is_file()

    def read_plan(self) -> Plan:
        if not self.has_plan():
            raise ApeError(f"{self.model}: has no training run. Give the --out folder of `ape train`.")
        with undamaged(self._plan):
            plan = json.loads(self._plan.read_bytes())
            parts = {"settings": Settings, "census": Census, "schedule": Schedule}
            return Plan(**plan | {name: kind(**plan[name]) for name, kind in parts.items()})

    def write_plan(self, plan: Plan) -> None:
        write_atomically(self._plan, [json.dumps(asdict(plan), indent=1).encode()])

    def read_history(self) -> History:
        if not self.state.exists():
            return History()
        with undamaged(self.state), safe_open(self.state, "pt") as file:
            stored = json.loads(file.metadata()["history"])
            checkpoints = [Checkpoint(**checkpoint) for checkpoint in stored["checkpoints"]]
            return History(**stored | {"place": Place(*stored["place"]), "checkpoints": checkpoints})

    def write_state(self, state: Weights, history: History, kept: set[int]) -> None:
        """One file holds all that resuming needs. Checkpoints go only once it no longer names them."""
        save_weights(self.state, state, {"history": json.dumps(asdict(history))})
        rows = (json.dumps(asdict(checkpoint)).encode() + b"\n" for checkpoint in history.checkpoints)
        write_atomically(self.metrics, rows)
        for checkpoint in history.checkpoints:
            if checkpoint.step not in kept:
                self.checkpoint(checkpoint.step).unlink(missing_ok=True)
