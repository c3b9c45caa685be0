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
