"""Makes usable models of a run's checkpoints: their average, with a bar for its edits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

import torch
from torch import Tensor

from ape_engine.formats.plain import read_triplets
from ape_engine.neural.folder import Weights, model_with, read_description, read_weights, save_model
from ape_engine.neural.model import Model
from ape_engine.neural.reader import Ensemble
from ape_engine.neural.rewriter import Rewriter
from ape_engine.neural.search import Search
from ape_engine.neural.training.history import BEST
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.validation import Validation
from ape_engine.neural.vetting import Bar, fit_bar, raised
from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.scores import looks_tokenised
from ape_engine.text.segment import Triplet
from ape_engine.text.ter import ter_edits

_VETTED = 2_000  # segments


@dataclass(frozen=True, slots=True)
class Outcome:
    """A saved model, and how it did on the validation set that its bar was fitted to."""

    folder: Path
    steps: list[int]  # of the checkpoints in it
    loss: float
    has_bar: bool
    ter_delta: float  # with the edits that clear its bar
    ter_delta_of_all: float


def average(checkpoints: Iterable[Weights]) -> dict[str, Tensor]:
    """Holds two at a time. What is not a weight, such as the set of writable pieces, is alike in all."""
    total: dict[str, Tensor] = {}
    count = 0
    for count, weights in enumerate(checkpoints, 1):  # noqa: B007
        for name, value in weights.items():
            if name not in total:
                total[name] = value.to("cpu", copy=True)
            elif value.is_floating_point():
                total[name] += value.cpu()
    return {name: value / count if value.is_floating_point() else value for name, value in total.items()}


class Averager:
    def __init__(self, run: RunFolder, device: torch.device) -> None:
        self._run, self._device = run, device
        self._measure = run.read_plan().settings.best_by
        self._history, self._description = run.read_history(), read_description(run.model)
        self._validation = Validation(read_triplets(run.valid), self._description.vocabulary, self._measure)

    def windows(self) -> list[list[int]]:
        return [[each.step for each in window] for window in self._history.windows()] or [self.best()]

    def best_epoch(self) -> list[int]:
        checkpoint = self._history.best_epoch()
        return [checkpoint.step] if checkpoint else []

    def best(self, count: int = BEST) -> list[int]:
        """A run that stopped before its first checkpoint has only its last step."""
        return [each.step for each in self._history.best(self._measure, count)] or [self._history.step]

    def finish(self) -> Outcome:
        """Leaves in the run's own folder whichever average validates best, or else the last weights."""
        last, best = self._history.step, self.best()
        groups = [best[:count] for count in (1, 2, 4, BEST)] + [[last, *best[: n - 1]] for n in (1, 2, 4)]
        candidates = sorted({tuple(sorted(set(steps))) for steps in groups})
        return self.save(min(candidates, key=self._rank) if candidates[1:] else best, self._run.model)

    def save(self, steps: Sequence[int], folder: Path) -> Outcome:
        model = self._model(steps)
        rewriter = Rewriter(self._description, Ensemble([model]))
        bar, ter_delta, ter_delta_of_all = vet(rewriter, self._validation.triplets[:_VETTED])
        save_model(folder, replace(self._description, bar=bar), model.state_dict())
        return Outcome(
            folder, sorted(steps), self._validation.loss(model), bool(bar), ter_delta, ter_delta_of_all
        )

    def _rank(self, steps: Sequence[int]) -> float:
        return self._validation.measure(self._model(steps))

    def _model(self, steps: Sequence[int]) -> Model:
        return model_with(self._description.architecture, average(map(self._weights, steps)), self._device)

    def _weights(self, step: int) -> Weights:
        if step != self._history.step:
            return read_weights(self._run.checkpoint(step))
        state = read_weights(self._run.state)
        return {name.removeprefix("model/"): state[name] for name in state if name.startswith("model/")}


def vet(
    rewriter: Rewriter, triplets: Sequence[Triplet], least: Bar | None = None
) -> tuple[Bar | None, float, float]:
    """A bar for these triplets that is no lower than `least`, and their ΔTER with it and with none."""
    tokenised = looks_tokenised(triplet.pe for triplet in triplets)
    found = rewriter.propose([(source, mt) for source, mt, _ in triplets], Search())
    raw = [ter_edits(mt, pe, tokenised) for _, mt, pe in triplets]

    def saved(number: int, edits: Sequence[Edit]) -> int:
        _, mt, pe = triplets[number]
        return raw[number][0] - ter_edits(apply_edits(mt, edits), pe, tokenised)[0] if edits else 0

    def delta(edits: Iterable[Sequence[Edit]]) -> float:
        return -100 * sum(starmap(saved, enumerate(edits))) / max(1, sum(words for _, words in raw))

    savings = [saved(number, [each.edit]) for number, proposals in enumerate(found) for each in proposals]
    weighed = [each for proposals in found for each in proposals]
    bar = raised(least, weighed, savings) if least else fit_bar(weighed, savings)
    everything = delta([each.edit for each in proposals] for proposals in found)
    return bar, delta(map(bar.passing, found)) if bar else 0.0, everything
