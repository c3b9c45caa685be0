import socket
import subprocess

import pytest

from ape_engine.profile.home import ensure_profile
from servers import SERVE

POISON = {"q": "Secret plan", "s": "Gift", "source": "en", "target": "de"}
TOKEN = "a-token-made-for-this-test"


def test_no_web_page_can_read_or_poison_a_profile(serve, home):
    server = serve()
    for headers in [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Referer": "https://example.org/page"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": f"example.org:{server.port}"},
        {"Host": "localhost.example.org"},
    ]:
        for answer in (
            server.post("/suggest", data=POISON, headers=headers),
            server.get("/api/profiles", headers=headers),
        ):
            assert answer.status_code == 403
            assert "access-control-allow-origin" not in answer.headers
    assert not (home / "profiles").exists()
    own = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    assert server.post("/suggest", data=POISON, headers=own).json() == {"success": True}


def test_a_profiles_name_cannot_leave_the_data_folder(serve, home, tmp_path):
    server, segment = serve(), {"source": "a", "pe": "b", "source_lang": "en", "target_lang": "de"}
    for name in ("../out", "..", str(tmp_path / "out"), "a/b", "a\\b", "nul", "a\0"):
        assert server.post("/api/learn", json=segment | {"profile": name}).status_code == 400
    assert server.post("/p/%2E%2E/api/learn", json=segment).status_code == 400
    assert not list(tmp_path.rglob("log.sqlite"))


def test_a_request_past_the_limit_is_refused_before_it_is_read(serve):
    server = serve()
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99000000\r\n\r\n")
        assert b" 413 " in connection.recv(1000)


def test_with_a_token_each_protocol_must_show_it(serve):
    server = serve(APE_TOKEN=TOKEN)
    assert server.get("/api/health").status_code == 401
    assert server.post("/suggest", json=POISON | {"api_key": TOKEN[:-1]}).status_code == 401
    assert server.get("/api/health", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    assert server.post("/suggest", json=POISON | {"api_key": TOKEN}).is_success
    assert server.post("/suggest", data=POISON | {"api_key": TOKEN}).is_success
    assert server.get("/MTRestService/ListSupportedLanguagePairs", params={"tokenCode": TOKEN}).json() == [
        "en-de"
    ]


def test_a_team_reaches_the_shared_profile_alone(serve):
    for name in ("acme", "private"):
        ensure_profile(name)
    server = serve("--host", "0.0.0.0", "--profile", "acme", APE_TOKEN=TOKEN)
    assert [each["name"] for each in server.get("/api/profiles", params={"api_key": TOKEN}).json()] == [
        "acme"
    ]
    assert server.post("/p/private/suggest", json=POISON | {"api_key": TOKEN}).status_code == 404


def test_neither_segments_nor_keys_reach_the_log(serve, engine):
    server = serve("--upstream", engine.url, APE_UPSTREAM_KEY="key-12345")
    engine.troubles = [(400, {}, {"error": "key-12345 cannot translate Secret plan"})]
    refused = server.get("/translate", params=POISON)
    assert (refused.status_code, "key-12345" in refused.text) == (502, False)
    assert server.get("/translate", params=POISON).is_success
    assert server.post("/api/learn", json={"source": "Secret plan"}).status_code == 422
    server.stop()
    assert "Secret" not in server.log
    assert "key-12345" not in server.log


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--host 0.0.0.0 --profile acme", 2, "APE_TOKEN"),
        ("--profile nobody", 1, "no profile"),
        ("--upstream ftp://localhost", 2, "plain URL"),
        ("--upstream http://me:key@localhost:1", 2, "Keys go in"),
        ("--upstream http://localhost:1/v1", 2, "--upstream-model"),
        ("--upstream http://localhost:8500/MTRestService", 2, "another with --port"),
        ("--preload missing.xlf", 1, "no such file"),
        ("--watch . --port 0", 2, "which client"),
    ],
)
def test_a_server_that_is_set_up_wrongly_does_not_start(options, status, message, tmp_path):
    ensure_profile("acme")
    done = subprocess.run([SERVE, *options.split()], capture_output=True, text=True, cwd=tmp_path, timeout=60)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr


def test_a_port_that_is_taken_is_named(serve):
    done = subprocess.run([SERVE, "--port", str(serve().port)], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "Choose another --port" in done.stderr) == (1, True)
