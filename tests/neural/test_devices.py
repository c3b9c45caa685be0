import pytest
import torch

from ape_engine.errors import UsageError
from ape_engine.formats.plain import read_triplets
from ape_engine.neural.devices import find_device
from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.search import Search
from ape_engine.neural.training.preparation import Data
from ape_engine.neural.training.settings import Limits, Machine, NoiseKind, Preset, Settings
from ape_engine.neural.training.trainer import train
from ape_engine.text.edits import apply_edits

PRESENT = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}


@pytest.mark.parametrize("device", PRESENT)
def test_a_model_trained_on_a_gpu_resumes_and_decodes_there_and_on_the_cpu(device, toy_task, tmp_path):
    if not PRESENT[device]:
        pytest.skip(f"needs a {device} device")
    data, test = Data([toy_task / "train"], toy_task / "valid"), read_triplets(toy_task / "test")
    settings = Settings(Preset.UDS, copy_head=True, noise=NoiseKind.GAUSSIAN, batch=150, interval=50)
    for steps in (120, 300):
        train(tmp_path, data, settings, Limits(steps), Machine(device))
    for where, how, count in (
        (device, Search(), 100),
        (device, Search(1, 0, 0.1), 3),
        ("cpu", Search(), 100),
    ):
        found = load_proposer([tmp_path], how, where).propose([triplet[:2] for triplet in test[:count]])
        right = sum(apply_edits(mt, edits) == pe for (_, mt, pe), edits in zip(test, found, strict=False))
        assert right >= 0.95 * count


def test_a_missing_device_is_named():
    absent = next(name for name, there in PRESENT.items() if not there)
    with pytest.raises(UsageError, match=absent):
        find_device(absent)
