import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from desktop import Driver


@pytest.fixture
def start(qtbot, qapp, tmp_path, monkeypatch):
    """Starts the real window, with its real workers."""
    monkeypatch.chdir(tmp_path)
    drivers = []

    def started(*names, wait=True):
        drivers.append(Driver(qtbot, [Path(name) for name in names]))
        if names and wait:
            drivers[-1].settle()
        return drivers[-1]

    yield started
    for driver in drivers:
        driver.quit()
