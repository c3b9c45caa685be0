import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
import torch

from ape_engine.errors import ApeError, Interrupted, UsageError
from ape_engine.formats.plain import read_triplets, write_triplets
from ape_engine.neural.architecture import PAD
from ape_engine.neural.folder import load_model, read_description, read_weights
from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.training import epochs
from ape_engine.neural.training.averaging import Averager
from ape_engine.neural.training.examples import encoded, write_examples
from ape_engine.neural.training.history import Checkpoint, History, Place
from ape_engine.neural.training.objective import Objective
from ape_engine.neural.training.preparation import Data
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.neural.training.settings import Limits, Machine, Measure, NoiseKind, Preset, Settings
from ape_engine.neural.training.sitting import Watcher
from ape_engine.neural.training.trainer import train
from ape_engine.text.edits import apply_edits
from ape_engine.text.segment import Triplet
from toy_models import toy_triplets, write_toy_task

CPU = torch.device("cpu")
QUICK = Settings(Preset.UDS, copy_head=True, noise=NoiseKind.GAUSSIAN, batch=100, interval=4)
QUICK_OPTIONS = (
    "--preset uds --copy-head --noise gaussian --batch 100 --interval 4 --device cpu --precision float32"
)
ON_CPU = Machine("cpu", "float32")
SCRIPTS = Path(sys.executable).parent


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """An epoch is about 6 steps."""
    folder = write_toy_task(tmp_path_factory.mktemp("data"), count=100)
    write_triplets(folder / "valid", toy_triplets(8, 2))
    return Data([folder / "train"], folder / "valid")


@pytest.fixture(scope="module")
def unbroken(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    train(out, data, QUICK, Limits(steps=14), ON_CPU)
    return out


def command(data, out, steps=14):
    return [
        SCRIPTS / "ape",
        "train",
        *QUICK_OPTIONS.split(),
        f"--train={data.train[0]}",
        f"--valid={data.valid}",
        f"--out={out}",
        f"--max-steps={steps}",
    ]


def assert_same_run(one, other):
    for name in ("model.safetensors", "training/state.safetensors"):
        torch.testing.assert_close(read_weights(one / name), read_weights(other / name), atol=0, rtol=0)
    assert (one / "config.json").read_text() == (other / "config.json").read_text()


def losses(out):
    checkpoints = RunFolder(out).read_history().checkpoints
    return [value for each in checkpoints for value in (each.training_loss or 0, each.loss)]


class At(Watcher):
    def __init__(self, step, action):
        self._step, self._action = step, action

    def stepped(self, history, *_):
        if history.step == self._step:
            self._action()


@pytest.mark.parametrize(
    "settings",
    [Settings(Preset.TRANSFERENCE), Settings(Preset.UDS), Settings(Preset.UDS, noise=NoiseKind.UNIFORM)],
    ids=["transference", "uds", "uds with noise"],
)
def test_a_tiny_model_learns_a_task_that_needs_both_src_and_mt(settings, toy_task, tmp_path):
    data = Data([toy_task / "train"], toy_task / "valid")
    train(tmp_path, data, replace(settings, batch=200, peak_rate=1.5e-3), Limits(steps=300), ON_CPU)
    test = read_triplets(toy_task / "test")
    found = load_proposer([tmp_path], all_edits=True).propose([triplet[:2] for triplet in test])
    assert sum(mt == pe for _, mt, pe in test) < 60
    assert sum(apply_edits(mt, edits) == pe for (_, mt, pe), edits in zip(test, found, strict=True)) >= 95


def test_uds_may_write_only_the_pieces_of_its_pe(unbroken):
    description, model = load_model(unbroken, CPU)
    source, target = (description.vocabulary.encode(word) for word in ("Please", "Datei"))
    assert model.writable[target].all()
    assert not model.writable[source].all()


@pytest.mark.parametrize("stop", [0, 4, 7])
def test_a_run_whose_limit_is_raised_ends_like_an_unbroken_one(stop, data, unbroken, tmp_path):
    train(tmp_path, data, QUICK, Limits(steps=stop), ON_CPU)
    assert (
        len(load_proposer([tmp_path], all_edits=True).propose([("Please open it.", "Datei drucken.")])) == 1
    )
    train(tmp_path, data, QUICK, Limits(steps=14), ON_CPU)
    assert_same_run(tmp_path, unbroken)


def test_ctrl_c_saves_and_resumes_to_the_same_result(data, unbroken, tmp_path):
    with pytest.raises(Interrupted):
        train(
            tmp_path, data, QUICK, Limits(steps=14), ON_CPU, At(8, lambda: signal.raise_signal(signal.SIGINT))
        )
    assert RunFolder(tmp_path).read_history().step == 9
    train(tmp_path, data, QUICK, Limits(steps=14), ON_CPU)
    assert_same_run(tmp_path, unbroken)


def test_a_killed_run_resumes_to_the_same_result(data, unbroken, tmp_path):
    with subprocess.Popen(command(data, tmp_path), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not RunFolder(tmp_path).checkpoint(8).exists():
            time.sleep(0.002)
        process.kill()
    assert 0 < RunFolder(tmp_path).read_history().step < 14
    load_model(tmp_path, CPU)
    train(tmp_path, data, QUICK, Limits(steps=14), ON_CPU)
    assert_same_run(tmp_path, unbroken)


def test_two_processes_match_one(data, unbroken, tmp_path):
    launch = [SCRIPTS / "torchrun", "--nproc-per-node=2", "--master-addr=127.0.0.1", "--no-python"]
    done = subprocess.run([*launch, *command(data, tmp_path)], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("On the validation set") == 1
    assert losses(tmp_path) == pytest.approx(losses(unbroken), rel=1e-4)
    one, two = (read_weights(out / "model.safetensors")["embeddings.target"] for out in (unbroken, tmp_path))
    torch.testing.assert_close(one, two, atol=1e-4, rtol=0)


def test_accumulating_small_passes_matches_one_pass(data, unbroken, tmp_path):
    train(tmp_path, data, QUICK, Limits(steps=14), replace(ON_CPU, pass_pieces=30))
    assert losses(tmp_path) == pytest.approx(losses(unbroken), rel=1e-4)


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_stays_near_full_precision(precision, data, tmp_path):
    for name in (precision, "float32"):
        train(tmp_path / name, data, QUICK, Limits(steps=2), Machine("cpu", name))
    mixed, full = (RunFolder(tmp_path / name).read_history().losses for name in (precision, "float32"))
    assert mixed != full
    assert mixed == pytest.approx(full, rel=0.02)


def _full_disk(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)


def _no_memory(monkeypatch):
    monkeypatch.setattr(Objective, "forward", lambda *_: torch.empty(1 << 60, dtype=torch.uint8))


def _not_a_number(monkeypatch):
    forward = Objective.forward
    monkeypatch.setattr(Objective, "forward", lambda *arguments: forward(*arguments) * torch.nan)


@pytest.mark.parametrize(
    ("fault", "message"),
    [(_full_disk, "No space left"), (_no_memory, "memory ran out"), (_not_a_number, "no longer a number")],
)
def test_a_failure_is_explained_and_keeps_the_last_good_checkpoint(fault, message, data, unbroken, tmp_path):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ApeError, match=message):
        train(tmp_path, data, QUICK, Limits(steps=14), ON_CPU, At(9, lambda: fault(patch)))
    assert RunFolder(tmp_path).read_history().step == 8
    assert all(weight.isfinite().all() for weight in load_model(tmp_path, CPU)[1].parameters())
    train(tmp_path, data, QUICK, Limits(steps=14), ON_CPU)
    assert_same_run(tmp_path, unbroken)


def test_a_run_stops_early_when_validation_no_longer_gains(data, tmp_path):
    train(tmp_path, data, replace(QUICK, peak_rate=1e-9), Limits(steps=100, patience=2), ON_CPU)
    assert RunFolder(tmp_path).read_history().step == 12


def test_a_run_stops_at_its_epoch_limit_and_at_its_time_limit(data, tmp_path):
    train(tmp_path / "a", data, QUICK, Limits(epochs=2), ON_CPU)
    run = RunFolder(tmp_path / "a")
    assert run.read_history().pieces == 2 * run.read_plan().census.pe_pieces
    ticks = iter(range(0, 10_000, 20))
    train(tmp_path / "b", data, QUICK, Limits(minutes=1), ON_CPU, clock=lambda: next(ticks))
    assert RunFolder(tmp_path / "b").read_history().step == 3


def test_other_settings_or_data_do_not_overwrite_a_run(data, unbroken):
    with pytest.raises(UsageError, match="seed was 1"):
        train(unbroken, data, replace(QUICK, seed=2), Limits(steps=20))
    with pytest.raises(UsageError, match="the data differs"):
        train(unbroken, replace(data, train=[data.valid]), QUICK, Limits(steps=20))


def test_a_model_or_a_live_run_is_not_overwritten(data, unbroken, tmp_path):
    shutil.copytree(unbroken, tmp_path / "copy", ignore=shutil.ignore_patterns("training"))
    with pytest.raises(UsageError, match="holds a model already"):
        train(tmp_path / "copy", data, QUICK, Limits(steps=1))
    with RunFolder(tmp_path / "live").claimed(), pytest.raises(ApeError, match="another run"):
        train(tmp_path / "live", data, QUICK, Limits(steps=1))


def test_fine_tuning_starts_from_the_model_and_learns_new_pieces(toy_model, toy_task, tmp_path):
    triplets = [Triplet(source, mt, f"Please {pe}") for source, mt, pe in toy_triplets(300, 5)]
    write_triplets(tmp_path / "new", triplets)
    write_triplets(tmp_path / "valid", triplets[:10])
    data = Data([tmp_path / "new"], tmp_path / "valid", start=toy_model)
    settings = Settings(Preset.UDS, copy_head=True, batch=100, warmup=5, peak_rate=2e-3)
    train(tmp_path / "out", data, settings, Limits(steps=50), ON_CPU)
    start = read_weights(RunFolder(tmp_path / "out").checkpoint(0))
    assert start["embeddings.target"].equal(
        read_weights(toy_model / "model.safetensors")["embeddings.target"]
    )
    (edits,) = load_proposer([tmp_path / "out"]).propose([("Please open it.", "Datei öffnen.")])
    assert apply_edits("Datei öffnen.", edits) == "Please Datei öffnen."


def test_an_average_is_the_mean_of_its_checkpoints(unbroken, tmp_path):
    run = RunFolder(unbroken)
    Averager(run, CPU).save([4, 8, 12], tmp_path)
    averaged, *parts = map(read_weights, (tmp_path / "model.safetensors", *map(run.checkpoint, (4, 8, 12))))
    for name, value in averaged.items():
        wanted = parts[0][name] if name == "writable" else sum(part[name] for part in parts) / 3
        torch.testing.assert_close(value, wanted)


def test_a_run_keeps_the_8_best_the_last_20_and_the_best_epoch():
    def checkpoint(step, loss, is_regular=True):
        return Checkpoint(step, 0, 0, 0, 0, 0, loss, 50 - loss, is_regular, not is_regular)

    history = History(checkpoints=[checkpoint(n, n) for n in range(1, 41)])
    history.checkpoints += checkpoint(41, 9, False), checkpoint(42, 10, False)
    assert history.kept(Measure.LOSS) == {*range(1, 9), *range(21, 42)}
    assert [each.step for each in history.best(Measure.TER, 2)] == [40, 39]
    assert [[each.step for each in window] for window in history.windows()] == [
        list(range(first, first + 5)) for first in (21, 26, 31, 36)
    ]


def test_the_metrics_log_has_a_line_for_each_checkpoint(unbroken):
    lines = [json.loads(line) for line in RunFolder(unbroken).metrics.read_text().splitlines()]
    assert [line["step"] for line in lines if line["ter"] is not None] == [4, 8, 12]
    assert any(line["ends_epoch"] for line in lines)


@pytest.mark.parametrize("batch", [150, 13_000])
def test_each_epoch_holds_each_triplet_once_in_a_new_order(batch, unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr(epochs, "_POOL", 4_000)
    vocabulary, path = read_description(unbroken).vocabulary, tmp_path / "examples"
    triplets = [Triplet(str(number), mt, pe) for number, (_, mt, pe) in enumerate(toy_triplets(8_000, 1))]
    too_long = Triplet("", "", "Datei " * 300)
    census, _ = write_examples(path, (encoded(each, vocabulary) for each in [*triplets, too_long]))
    assert (census.triplets, census.left_out) == (8_000, 1)

    def numbers(update):
        return [int(vocabulary.decode(row.tolist())) for part in update.parts for row in part.source]

    seen, places, place = ([], []), [], Place()
    for update in epochs.updates(path, 8_000, batch, 1, True, place):
        if place.epoch == 2:
            break
        assert sum((part.pe != PAD).sum() for part in update.parts) >= batch * 0.9
        seen[place.epoch].extend(numbers(update))
        places.append((place, numbers(update)))
        place = update.next_place
    assert sorted(seen[0]) == sorted(seen[1]) == list(range(8_000))
    assert max(seen[0][:4_000]) < 4_000 < max(seen[1][:4_000])  # the first epoch keeps the corpus's order
    for place, wanted in islice(places, 1, None, len(places) // 3):
        assert numbers(next(epochs.updates(path, 8_000, batch, 1, True, place))) == wanted
