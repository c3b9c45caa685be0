import pytest

from ape_engine.profile.home import existing_profile
from servers import Engine, Server


@pytest.fixture
def engine():
    with Engine() as running:
        yield running
        running.shutdown()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    servers = []

    def started(*options, **settings):
        servers.append(Server(tmp_path, *options, **settings))
        return servers[-1]

    yield started
    for server in servers:
        server.stop()


@pytest.fixture
def logged():
    def rows(name="default"):
        with existing_profile(name).open_log() as log:
            return log.execute("SELECT source, mt, pe FROM entries ORDER BY id").fetchall()

    return rows
