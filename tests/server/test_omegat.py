"""The real OmegaT on a virtual screen, with our jar and our server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ape_engine.profile.home import ensure_profile
from ape_plugins.omegat import compiled
from servers import until

OMEGAT = Path("/usr/share/omegat/OmegaT.jar")
PROJECT = """<?xml version="1.0" encoding="UTF-8"?>
<omegat><project version="1.0"><source_dir>__DEFAULT__</source_dir><target_dir>__DEFAULT__</target_dir>
<tm_dir>__DEFAULT__</tm_dir><glossary_dir>__DEFAULT__</glossary_dir><dictionary_dir>__DEFAULT__</dictionary_dir>
<source_lang>EN-US</source_lang><target_lang>DE-DE</target_lang><sentence_seg>true</sentence_seg>
</project></omegat>"""
PAGE = """<html><body><p>Open the file now.</p><p>Close the file now.</p>
<p>Save the file <b>now</b>, "Zoë".</p>
<p>Copy the file now.</p></body></html>"""

pytestmark = pytest.mark.skipif(
    not (OMEGAT.exists() and shutil.which("Xvfb") and shutil.which("javac")),
    reason="needs Debian's omegat, xvfb and default-jdk-headless",
)


@pytest.fixture(scope="module")
def settings_with_jars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("omegat")
    command = Path(sys.executable).with_name("ape-omegat")
    subprocess.run([command, "install", "--config-dir", folder], check=True)
    (folder / "plugins/driver.jar").write_bytes(
        compiled(Path(__file__).with_name("omegat_driver"), "driver.Driver")
    )
    return folder


@pytest.fixture(scope="module")
def screen():
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    ) as xvfb:
        yield f":{xvfb.stdout.readline().strip()}"
        xvfb.terminate()


@pytest.fixture
def omegat(settings_with_jars, screen, tmp_path):
    ensure_profile("acme")
    settings, project, running = (
        shutil.copytree(settings_with_jars, tmp_path / "settings"),
        tmp_path / "project",
        [],
    )
    for name in ("source", "target", "tm", "glossary", "dictionary", "omegat"):
        (project / name).mkdir(parents=True)
    (project / "omegat.project").write_text(PROJECT)
    (project / "source/page.html").write_bytes(PAGE.encode("ascii", "xmlcharrefreplace"))
    (project / "ape-desk.properties").write_text("profile = acme\n")
    preferences = "<allow_mymemory_machine_translate>false</allow_mymemory_machine_translate>"
    preferences += "<mt_auto_fetch>true</mt_auto_fetch>"
    (settings / "omegat.prefs").write_text(
        f'<?xml version="1.0"?>\n<omegat><preference version="1.0">{preferences}</preference></omegat>'
    )

    def start(server, *options):
        (settings / "ape-desk.properties").write_text(f"url = {server.url}\n")
        line = [
            "java",
            *options,
            f"-Duser.home={tmp_path}",
            "-jar",
            OMEGAT,
            project,
            f"--config-dir={settings}",
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        running.append(
            process := subprocess.Popen(
                line, **pipes, encoding="utf-8", errors="replace", env=os.environ | {"DISPLAY": screen}
            )
        )

        def do(command):
            print(command, file=process.stdin, flush=True)
            for answer in process.stdout:
                if answer.startswith("ANSWER "):
                    return answer[7:-1]
                print(answer, end="")
            raise AssertionError("OmegaT has ended")

        return do

    yield start
    for process in running:
        process.kill()
        process.communicate()


def test_a_correction_in_omegat_shows_in_a_later_segment(omegat, serve, engine, logged):
    do = omegat(serve("--upstream", engine.url))
    until(lambda: "Öffnen Sie die Akte now.|<APE Desk>" in do("pane"))
    do("type Öffnen Sie die Datei now.")
    do("next")
    until(lambda: "Schließen Sie" in do("pane"))
    do("type Schließen Sie die Datei now.")
    do("next")
    until(lambda: "Speichern Sie" in do("pane"))
    assert do("take") == 'Speichern Sie die Datei <b0>now</b0>, "Zoë".'
    assert logged("acme")[0] == (
        "Open the file now.",
        "Öffnen Sie die Akte now.",
        "Öffnen Sie die Datei now.",
    )
    do("save")
    until(lambda: len(logged("acme")) == 3)
    assert do("notices") == "0"


def test_with_the_server_down_it_says_so_once_and_sends_the_edits_later(omegat, serve, logged):
    server = serve()
    do = omegat(server, "-Dother.engine=true")
    until(lambda: "Open die Akte now.|<APE Desk>" in do("pane"))
    server.stop()
    for verb, following in (("Open", "Close"), ("Close", "Save")):
        do(f"type {verb} die Datei now.")
        do("next")
        until(lambda following=following: following in do("pane"))
    until(lambda: do("notices") == "1")
    assert logged("acme") == []
    serve(port=server.port)
    until(lambda: len(logged("acme")) == 2)
    assert (logged("acme")[0][1], do("notices")) == ("Open die Akte now.", "1")
