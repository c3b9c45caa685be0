"""Each paper's whole way from corpora to scores."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ape_engine.errors import ApeError, UsageError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.plain import read_triplets, write_lines
from ape_engine.neural.corpus.preparation import Preparation
from ape_engine.neural.devices import find_device
from ape_engine.neural.folder import make_folder
from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.training.averaging import Averager
from ape_engine.neural.training.preparation import Data
from ape_engine.neural.training.recipe_data import Corpora, Pantry
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.settings import Limits, Machine, NoiseKind, Preset, Settings
from ape_engine.neural.training.sitting import Watcher
from ape_engine.neural.training.trainer import train
from ape_engine.text.edits import apply_edits
from ape_engine.text.scores import Comparison, compare, looks_tokenised

_FINE_TUNING = 0.25  # of a training run's limits
_UDS_EPOCHS, _UDS_AVERAGED = 8, 4


class System(NamedTuple):
    name: str
    members: list[Path]


class Score(NamedTuple):
    system: System
    every_edit: Comparison  # as the papers decode
    vetted: Comparison


@dataclass(frozen=True, slots=True)
class Recipe:
    """`limits` hold for each training run in it."""

    out: Path
    corpora: Corpora
    settings: Settings
    limits: Limits
    machine: Machine
    watcher: Watcher
    say: Callable[[str], None]

    def follow(self) -> list[Score]:
        """Takes up where an earlier call stopped."""
        dev = read_triplets(self.corpora.dev)
        if not dev:
            raise ApeError(f"{self.corpora.dev}: has no triplets to score. Give a dev set.")
        self._claim()
        is_uds = self.settings.preset == Preset.UDS
        steps = Preparation(self.settings.source_lang, self.settings.target_lang, aggressive=is_uds)
        pantry = Pantry(self.out / "data", self.corpora, steps, self.say)
        return [
            self._score(system, dev) for system in list((self._uds if is_uds else self._transference)(pantry))
        ]

    def _transference(self, pantry: Pantry) -> Iterator[System]:
        """The paper forms no ensemble. The last row adds one of its two final models."""
        real, valid, limits = pantry.train(), pantry.valid(), self.limits
        shorter = replace(
            limits,
            steps=limits.steps and max(1, int(limits.steps * _FINE_TUNING)),
            minutes=limits.minutes and limits.minutes * _FINE_TUNING,
        )
        finals: list[Path] = []
        for name, synthetic in (("all", pantry.by_relevance()), ("nearest", pantry.nearest())):
            data = Data([real, synthetic], valid, vocabulary=finals[0] if finals else None)
            general = self._train(name, data, replace(self.settings, keep_order=name == "all"), limits)
            tuned = self._train(f"{name}-tuned", Data([real], valid, general), self.settings, shorter)
            averager = self._averager(tuned)
            finals.append(averager.save(averager.best(), self.out / f"{name}-averaged").folder)
            yield from (System(folder.name, [folder]) for folder in (general, tuned, finals[-1]))
        yield System("ensemble", finals)

    def _uds(self, pantry: Pantry) -> Iterator[System]:
        """The paper picks the ensemble's members on the dev set. Here the validation set picks them."""
        data, limits = Data([pantry.mixed()], pantry.valid()), replace(self.limits, epochs=_UDS_EPOCHS)
        averaged, epochs = [], []
        for noise in NoiseKind:
            name = "base" if noise == NoiseKind.NONE else noise.value
            averager = self._averager(self._train(name, data, replace(self.settings, noise=noise), limits))
            for number, steps in enumerate(averager.windows(), 1):
                outcome = averager.save(steps, self.out / f"{name}-{number}")
                averaged += [outcome] if noise != NoiseKind.NONE else []
                yield System(outcome.folder.name, [outcome.folder])
            if noise != NoiseKind.NONE:
                steps = averager.best_epoch() or averager.best(1)
                epochs.append(averager.save(steps, self.out / f"{name}-epoch"))
        chosen = sorted(averaged, key=lambda outcome: (outcome.ter_delta_of_all, outcome.loss))[
            :_UDS_AVERAGED
        ]
        chosen.append(min(epochs, key=lambda outcome: outcome.loss))
        yield System("ensemble", [outcome.folder for outcome in chosen])

    def _train(self, name: str, data: Data, settings: Settings, limits: Limits) -> Path:
        train(self.out / name, data, settings, limits, self.machine, self.watcher)
        return self.out / name

    def _averager(self, run: Path) -> Averager:
        self.say(f"{run}: averaging its checkpoints.")
        return Averager(RunFolder(run), find_device(self.machine.device))

    def _score(self, system: System, dev: Sequence[tuple[str, str, str]]) -> Score:
        self.say(f"Scoring {system.name}.")
        sources, mts, pes = zip(*dev, strict=True)
        proposer = load_proposer(system.members, device=self.machine.device)
        found = proposer.rewriter.propose(list(zip(sources, mts, strict=True)), proposer.how)
        every = [apply_edits(mt, (each.edit for each in own)) for mt, own in zip(mts, found, strict=True)]
        vetted = list(map(apply_edits, mts, map(proposer.passing, found)))
        write_lines(self.out / f"{system.name}.ape", vetted)
        return Score(system, *(compare(mts, ape, pes, looks_tokenised(pes)) for ape in (every, vetted)))

    def _claim(self) -> None:
        """Prepared data is kept between calls, so the folder serves one request alone."""
        corpora, path = self.corpora, self.out / "data" / "request.json"
        digest = Data([corpora.real, *corpora.synthetic], corpora.dev).digest()
        request = json.dumps(asdict(self.settings) | {"digest": digest}).encode()
        if path.exists() and path.read_bytes() != request and any(self.out.glob("*/training/plan.json")):
            raise UsageError(f"{self.out}: holds a recipe with other data or options. Choose another --out.")
        if not path.exists() and path.parent.exists():
            raise UsageError(f"{path.parent}: is not a recipe's. Choose another --out.")
        if path.exists() and path.read_bytes() != request:
            shutil.rmtree(path.parent)
        make_folder(path.parent)
        write_atomically(path, [request])
