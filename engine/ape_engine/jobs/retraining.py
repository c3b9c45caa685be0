"""`ape retrain`: trains an adapter on a profile's log, and adopts it if it passes the gate."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from ape_engine.correct.attached import AttachedModel, weighing
from ape_engine.errors import ApeError, Interrupted
from ape_engine.formats.atomic import write_atomically
from ape_engine.jobs.gate import Gate, Trial, memory_of
from ape_engine.jobs.split import MOST_ENTRIES, Split, split
from ape_engine.neural.devices import find_device, is_out_of_memory
from ape_engine.neural.folder import Weights, undamaged
from ape_engine.neural.pretrained import adapting
from ape_engine.neural.pretrained.adapter import Adapter, read_adapter, save_adapter
from ape_engine.neural.pretrained.model import AdaptedModel
from ape_engine.neural.pretrained.store import Backbone, default_names, first_obtained, obtain
from ape_engine.neural.training.history import History
from ape_engine.neural.training.learner import model_state
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.sitting import Diverged, Watcher
from ape_engine.profile.home import Profile
from ape_engine.profile.log import PairLog
from ape_engine.profile.models import Sources, shelf_for
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Logged
from ape_engine.text.segment import Triplet

_SYNTHESIS = 0.25  # the share of the time in which MT is made for a TM
_INDEXING = 0.003  # seconds that the gate's edit memory takes for an entry
_HELD_BACK = "held_back.json"
_FORGOTTEN = "Text that the model was learning has been forgotten meanwhile. Run `ape retrain` again."


class Companion(Watcher):
    """Is told how retraining goes, and asked before a download. This one allows none."""

    def consent(self, name: str, size: int) -> None:
        raise ApeError(f"{name}: is not on this machine, and its download was not allowed.")

    def remark(self, text: str) -> None: ...

    def began(self, backbone: str, sources: Sources, is_resumed: bool) -> None: ...

    def working(self, task: str, done: int, total: int) -> None: ...


@dataclass(frozen=True, slots=True)
class Request:
    minutes: float
    backbone: str | None = None
    restart: bool = False
    device: str = "auto"


@dataclass(frozen=True, slots=True)
class Result:
    backbone: str
    sources: Sources
    trial: Trial
    version: int | None  # if it was adopted


def retrain(profile: Profile, pair: Pair, request: Request, companion: Companion) -> Result:
    """Raises `Unfit` where the log cannot teach an adapter. It only reads the log, and briefly."""
    adapting.spare_memory()
    with profile.open_log() as database:
        return _Retraining(profile, PairLog(database, pair), request, companion).run()


class _Retraining(Watcher):
    def __init__(self, profile: Profile, log: PairLog, request: Request, companion: Companion) -> None:
        self._log, self._request, self._companion = log, request, companion
        self._shelf = shelf_for(profile, Pair(log.pair.source, log.variant.target))
        self._run, self._device = RunFolder(self._shelf.folder), find_device(request.device)
        self._has_sources = False

    def run(self) -> Result:
        with self._run.claimed(way_out="Wait for it, or stop it."), self._explained():
            adapter, model, is_resumed = self._set_up()
            sources = self._sources()
            held_back, spent = self._read_held_back()
            self._companion.began(adapter.backbone.name, sources, is_resumed)
            minutes = self._request.minutes - (spent + _INDEXING * len(sources.trained)) / 60
            judged = len(held_back) * (2 if self._shelf.current() else 1)
            adapting.adapt(self._run, model, max(minutes, self._request.minutes / 4), judged, self)

            weights = {name: value.cpu() for name, value in model.state_dict().items()}
            with self._log.reading():
                trained = self._log.entries(sources.trained)
            gate = Gate(self._log, memory_of(trained, self._progress("Indexing")), held_back)
            found = gate.dockets(weighing(adapter.rewriter(model)), self._progress("Trying the new model"))
            del model  # the present one needs its room
            trial = gate.trial(found, self._present_texts(gate), self._spoiled(sources), max(sources.trained))
            version = None if trial.objection else self._adopt(adapter, weights, trial)
            self._shelf.note_attempt(self._sources())
            self._shelf.clear_training()
        return Result(adapter.backbone.name, sources, trial, version)

    def _set_up(self) -> tuple[Adapter, AdaptedModel, bool]:
        """Also tells whether an earlier run goes on."""
        request, run = self._request, self._run
        if run.state.exists() and Sources.read(run.path) and not request.restart:
            self._has_sources = True
            adapter = read_adapter(run.path)
            if not request.backbone or self._backbone().digest == adapter.backbone.digest:
                return adapter, adapter.fresh_model(self._device), True
        backbone, start = self._backbone(), time.monotonic()
        self._has_sources = False
        self._shelf.clear_training()
        parts = self._take_log()
        material = adapting.Material(
            _triplets(parts.triplets),
            [(e.source, e.pe) for e in parts.translations],
            _triplets(parts.held_back),
        )
        adapter = adapting.describe_adapter(
            backbone, (self._log.pair.source.tag, self._log.pair.target.tag), material
        )
        model, seconds = adapter.fresh_model(self._device), _SYNTHESIS * 60 * request.minutes
        held_back = adapting.prepare(
            run, adapter, model, material, seconds, self._progress("Translating the TM")
        )
        adapter.write(run.path)
        write_atomically(run.path / _HELD_BACK, [json.dumps([held_back, time.monotonic() - start]).encode()])
        run.write_state(model_state(model), History(), kept=set())
        return adapter, model, False

    def _read_log(self) -> Split:
        with self._log.reading():
            entries = self._log.latest_entries(MOST_ENTRIES)
        return split(entries, self._request.minutes)

    def _take_log(self) -> Split:
        """From when its entries are noted, forgetting one of them ends the run."""
        while True:
            with self._log.reading():
                position = self._log.position()
            parts = self._read_log()
            triplets, translations, held_back = ([each.entry for each in kind] for kind in parts)
            Sources(triplets, translations, held_back, not parts.held_back[0].mt).write(self._run.path)
            self._has_sources = True
            with self._log.reading():
                if not self._log.removals_after(position):
                    return parts

    def _backbone(self) -> Backbone:
        """The one that was asked for, or else the one in use, or else the best that can be had."""
        triplets, translations, _ = self._read_log()  # so nothing is downloaded for too few segments
        if self._request.backbone:
            return obtain(self._request.backbone, self._companion.consent)
        texts = [each.pe for each in triplets + translations]
        names = default_names(self._log.pair, adapting.is_hurried(texts, self._request.minutes, self._device))
        if current := self._shelf.current():
            with suppress(ApeError):
                if (backbone := read_adapter(current.folder).backbone).folder.is_dir():
                    return backbone
                names.insert(0, backbone.name)
        return first_obtained(names, self._log.pair, self._companion.consent, self._companion.remark)

    def _read_held_back(self) -> tuple[list[Triplet], float]:
        """With the seconds that setting up took."""
        with undamaged(self._run.path / _HELD_BACK):
            rows, seconds = json.loads((self._run.path / _HELD_BACK).read_bytes())
            return [Triplet(*row) for row in rows], seconds

    def _sources(self) -> Sources:
        if sources := Sources.read(self._run.path):
            return sources
        raise ApeError(_FORGOTTEN)

    def _present_texts(self, gate: Gate) -> list[str]:
        progress = self._progress("Trying the present set-up")
        try:
            return gate.texts_with(AttachedModel(self._shelf.profile, self._log), progress)
        except ApeError:
            self._companion.remark("The model in use is damaged, so the new one is tried against none.")
            return gate.texts_with(AttachedModel(None, self._log), progress)

    def _spoiled(self, sources: Sources) -> set[int]:
        current = self._shelf.current()
        theirs = Sources.read(current.folder) if current else None
        seen = set(theirs.trained if theirs else ())
        return {position for position, entry in enumerate(sources.held_back) if entry in seen}

    def _adopt(self, adapter: Adapter, weights: Weights, trial: Trial) -> int:
        assert trial.judge
        with self._shelf.adding() as draft:
            self._sources().write(draft)
            save_adapter(draft, adapter, weights)
            trial.judge.write(draft)
        return self._shelf.versions()[-1].number

    def _progress(self, task: str) -> partial[None]:
        return partial(self._companion.working, task)

    def stepped(self, history: History, seconds_left: float, is_firm: bool) -> None:
        if not Sources.is_in(self._run.path):
            raise ApeError(_FORGOTTEN)
        self._companion.stepped(history, seconds_left, is_firm)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, Interrupted) as error:
            raise Interrupted("Stopped, and nothing has changed. Run the same command to go on.") from error
        except Diverged as error:
            self._shelf.clear_training()
            raise ApeError(
                "The training failed: its loss is no number. Choose another --backbone."
            ) from error
        except Exception as error:
            if self._has_sources and not Sources.is_in(self._run.path):  # whichever file was missed first
                raise ApeError(_FORGOTTEN) from error
            if not is_out_of_memory(error):
                raise
            raise ApeError(
                "The memory ran out. Close other programs, or choose a smaller --backbone."
            ) from error
        finally:
            if not (Sources.is_in(self._run.path) and self._run.state.exists()):
                self._shelf.clear_training()


def _triplets(entries: Sequence[Logged]) -> list[Triplet]:
    return [Triplet(source, mt or "", pe) for _, source, mt, pe in entries]
