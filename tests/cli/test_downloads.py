"""Fetching a backbone, from a local stand-in for the hub."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from ape_engine import PostEditor
from toy_backbones import orders, write_marian

OPUS = "Helsinki-NLP/opus-mt-en-de"


@pytest.fixture
def hub(tmp_path):
    """Has one model, and notes which files were fetched."""
    write_marian(tmp_path / "opus", pickled=True)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name, _, file = self.path.lstrip("/").partition("/resolve/")
            path = tmp_path / "opus" / file.rpartition("/")[2]
            data = path.read_bytes() if name == OPUS and path.is_file() else b""
            self.send_response(200 if data else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            if data := self.do_HEAD():
                server.fetched.append(self.path.rpartition("/")[2])
                self.wfile.write(data[: len(data) // 2] if server.is_flaky and len(data) > 50_000 else data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fetched, server.is_flaky = [], False
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def retrain(hub, tmp_path):
    def command(name, *options, target="de", answer=""):
        with PostEditor.open(name, "en", target) as editor:
            editor.learn_many(orders(300))
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hub")}
        line = [Path(sys.executable).with_name("ape"), "retrain", "--profile", name, *options]
        environment = {key: value for key, value in os.environ.items() if key != "HF_HUB_CACHE"} | settings
        return subprocess.run(line, input=answer, capture_output=True, text=True, env=environment)

    return command


def test_a_download_needs_consent_and_happens_once_for_all_profiles(retrain, hub, home):
    declined = retrain("acme")
    assert (declined.returncode, hub.fetched) == (1, [])
    assert f"Download {OPUS} (1 MB)" in declined.stderr
    assert "--yes" in declined.stderr

    agreed = retrain("acme", answer="y\n")
    assert agreed.returncode == 0
    assert f"t5-small: the hub does not give it (HTTP 404). Using {OPUS} instead." in agreed.stderr
    assert sorted(hub.fetched) == [
        "config.json",
        "pytorch_model.bin",
        "source.spm",
        "target.spm",
        "vocab.json",
    ]

    assert retrain("other", "--backbone", OPUS).returncode == 0
    assert (len(hub.fetched), len(list(home.rglob("pytorch_model.bin")))) == (5, 1)


def test_a_download_that_breaks_off_leaves_no_backbone_and_can_be_repeated(retrain, hub, home):
    hub.is_flaky = True
    broken = retrain("acme", "--yes", "--backbone", OPUS)
    assert (broken.returncode, "cannot be downloaded" in broken.stderr) == (1, True)
    assert not list(home.rglob("backbone.json"))
    hub.is_flaky = False
    assert retrain("acme", "--yes", "--backbone", OPUS, "--minutes", "0.1").returncode == 0


def test_with_no_backbone_for_a_pair_it_says_so(retrain):
    result = retrain("acme", "--yes", target="fo")
    assert result.returncode == 1
    assert "No backbone could be had for en → fo" in result.stderr
    assert "The edit memory works without one" in result.stderr
