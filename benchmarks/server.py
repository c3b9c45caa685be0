"""Times `ape-serve` against the editor itself, and loads it: python benchmarks/server.py CORPORA

The profile holds the WMT 2019 training set, and the requests are its dev segments.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ape_engine import PostEditor, Triplet
from ape_engine.formats.plain import read_triplets
from ape_engine.profile.records import Place
from workloads import COMMANDS, seconds, write_xliff

CLIENTS = 16


class Client:
    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=60)

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        headers = {"Content-Type": "application/json"}
        self._connection.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(answer)
        return answer


@contextmanager
def serving(preload: Path) -> Iterator[int]:
    line = [COMMANDS / "ape-serve", "--port", "0", "--preload", preload]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(
                int(port[1]) for said in server.stdout if (port := re.search(r"localhost:(\d+)", said))
            )
        finally:
            server.terminate()


def overheads(port: int, triplets: list[Triplet]) -> None:
    """Each segment is new to the editor, and to the server in the first protocol that asks for it."""
    client, languages = Client(port), {"srcLangCode": "en", "trgLangCode": "de"}
    protocols = {
        "Our API": lambda source, mt: client.call("/api/suggest", {"source": source, "mt": mt}),
        "OPUS-CAT's": lambda source, _: client.call(
            f"/MTRestService/TranslateJson?{urlencode({'input': source, **languages})}"
        ),
        "LibreTranslate's": lambda source, _: client.call(
            "/translate", {"q": source, "source": "en", "target": "de"}
        ),
    }
    for number, (name, ask) in enumerate(protocols.items()):
        with PostEditor.open("default", "en", "de") as editor:
            share = triplets[number :: len(protocols)]
            times = [(seconds(editor.suggest, *each[:2]), seconds(ask, *each[:2])) for each in share]
        whole, extra = (statistics.median(b - a * less for a, b in times) * 1e3 for less in (0, 1))
        print(f"{name}: {whole:.1f} ms a request, of which {extra:.1f} ms are overhead")


def crowd(port: int, triplets: list[Triplet], job: Path, duration: float) -> None:
    deadline = time.monotonic() + duration

    def work(name: int) -> list[tuple[Place, str, float]]:
        client, done = Client(port), []
        for unit in count():
            if time.monotonic() > deadline:
                break
            source, mt, pe = triplets[(unit * CLIENTS + name) % len(triplets)]
            place, pe = Place(f"client {name}", str(unit), source), f"{pe} {name} {unit}"
            taken = seconds(client.call, "/api/suggest", {"source": source, "mt": mt})
            client.call("/api/learn", {**place._asdict(), "mt": mt, "pe": pe})
            done.append((place, pe, taken))
        return done

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients, runs = pool.map(work, range(CLIENTS)), 0
        while time.monotonic() < deadline:
            line = [COMMANDS / "ape-xliff", job, job.with_stem("out")]
            subprocess.run(line, check=True, capture_output=True)
            runs += 1
        done = [each for own in clients for each in own]
    with PostEditor.open("default", "en", "de") as editor:
        logged = editor.logged([place for place, _, _ in done])
    lost = sum(place not in logged or logged[place].pe != pe for place, pe, _ in done)
    slow = statistics.quantiles([taken for _, _, taken in done], n=20)[-1] * 1e3
    print(f"{CLIENTS} clients and {runs} runs of ape-xliff: {len(done):,} segments suggested and learned,")
    print(f"no error, {lost} lost, 95% of suggestions within {slow:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    train, dev = (read_triplets(arguments.corpora / "wmt19-en-de-nmt" / name) for name in ("train", "dev"))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["APE_HOME"] = scratch
        with PostEditor.open("default", "en", "de") as editor:
            editor.learn_many(train)
        write_xliff(job := Path(scratch, "job.xlf"), dev)
        with serving(job) as port:
            overheads(port, dev)
            crowd(port, dev, job, arguments.seconds)


if __name__ == "__main__":
    main()
