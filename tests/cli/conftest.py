import json
import sys
from typing import NamedTuple

import pytest

from ape_engine.cli import ape, xliff


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of its own, and checks its exit status."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)

    def run_command(line, *more, status=0):
        command, *arguments = line.split()
        monkeypatch.setattr(sys, "argv", [command, *arguments, *map(str, more)])
        with pytest.raises(SystemExit) as exit_info:
            {"ape": ape, "ape-xliff": xliff}[command].main()
        result = Result(exit_info.value.code, *capsys.readouterr())
        assert result.status == status, result
        return result

    return run_command
