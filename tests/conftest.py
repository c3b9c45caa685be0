from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ape_engine import PostEditor

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets its own data folder."""
    folder = tmp_path / "ape-home"
    monkeypatch.setenv("APE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public corpora and CAT files in ../shared")
    return folder


@pytest.fixture
def editor():
    with PostEditor.open("acme", "en", "de") as opened:
        yield opened


@pytest.fixture(scope="session")
def toy_task(tmp_path_factory):
    from toy_models import write_toy_task

    return write_toy_task(tmp_path_factory.mktemp("task"))


@pytest.fixture(scope="session")
def toy_model(toy_task, tmp_path_factory):
    """A model that has learned the toy task. Tests only read it."""
    from ape_engine.neural.training.preparation import Data
    from ape_engine.neural.training.settings import Limits, Machine, Preset, Settings
    from ape_engine.neural.training.trainer import train

    out = tmp_path_factory.mktemp("model")
    settings = Settings(
        Preset.UDS, copy_head=True, batch=150, interval=20, source_lang="en", target_lang="de"
    )
    train(
        out,
        Data([toy_task / "train"], toy_task / "valid"),
        settings,
        Limits(steps=160),
        Machine("cpu", "float32"),
    )
    return out


@pytest.fixture(scope="session")
def t5_small(tmp_path_factory):
    """The folder of the real backbone."""
    from ape_engine.neural.pretrained.store import Unavailable, obtain

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APE_HOME", str(tmp_path_factory.mktemp("backbones")))
        try:
            return obtain("google-t5/t5-small", lambda *_: None).folder
        except Unavailable as error:
            pytest.skip(f"needs the Hugging Face hub: {error}")
