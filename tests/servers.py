"""The real `ape-serve` in a process of its own, and a stand-in for each kind of upstream engine."""

import json
import os
import re
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import httpx

SERVE = Path(sys.executable).with_name("ape-serve")
WORDS = {
    "Open": "Öffnen Sie",
    "Close": "Schließen Sie",
    "Save": "Speichern Sie",
    "the": "die",
    "file": "Akte",
}


def machine_translated(text):
    return re.sub(r"[A-Za-z]+", lambda word: WORDS.get(word[0], word[0]), text)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, folder, *options, port=0, **environment):
        self._log = folder / f"serve-{time.monotonic_ns()}.log"
        with self._log.open("w") as log:
            line = [SERVE, "--port", str(port), *map(str, options)]
            self._process = subprocess.Popen(
                line, stdout=log, stderr=log, env=os.environ | environment, cwd=folder
            )
        until(lambda: "APE Desk is at" in self.log or self._process.poll() is not None)
        found = re.search(r"is at http://\S+:(\d+)", self.log)
        assert found, self.log
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self.get, self.post = self.client.get, self.client.post

    @property
    def log(self):
        return self._log.read_text()

    def stop(self):
        self.client.close()
        self._process.terminate()
        self._process.wait()


class Engine(ThreadingHTTPServer):
    """Speaks all four protocols. `troubles` are the statuses, with headers, of its next answers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests, self.troubles, self.delay = f"http://127.0.0.1:{self.server_port}", [], [], 0
        self.translate = machine_translated
        Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def answer(self, path, fields):
        if path == "/translate":
            q = fields["q"]
            return {
                "translatedText": self.translate(q) if isinstance(q, str) else list(map(self.translate, q))
            }
        if path == "/v2/translate":
            return {"translations": [{"text": self.translate(text)} for text in fields["text"]]}
        if path == "/v1/chat/completions":
            message = {"content": self.translate(fields["messages"][-1]["content"]) + "\n"}
            return {"choices": [{"message": message, "finish_reason": "stop"}]}
        if path == "/MTRestService/TranslateJson":
            return {"translation": self.translate(fields["input"])}
        return [{"code": "en", "targets": ["de", "fi"]}] if path == "/languages" else ["en-fi"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fields = json.loads(body) if body else dict(parse_qsl(url.query))
        self.server.requests.append((url.path, fields, self.headers.get("Authorization")))
        time.sleep(self.server.delay)
        status, headers, answer = self.server.troubles.pop(0) if self.server.troubles else (200, {}, None)
        data = json.dumps(self.server.answer(url.path, fields) if answer is None else answer).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
