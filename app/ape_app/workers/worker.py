"""A worker answers the window's requests in order, and does its background work between them."""

import os
import traceback
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from ape_app.workers.wire import Event, Reply, Request, packed, unpacked
from ape_engine.errors import ApeError


class Worker:
    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # so that no library's print gets among the messages
        self.requests: SimpleQueue[Request | None] = SimpleQueue()

    def step(self) -> bool:
        """Does a little background work, and tells whether there is more."""
        return False

    def close(self) -> None: ...

    def tell(self, name: str, *arguments: Any) -> None:
        self._send(Event(name, arguments))

    def serve(self) -> None:
        """Until the window has gone. What it asked for before that is still done."""
        Thread(target=self._listen, daemon=True).start()
        is_busy = False
        while True:
            try:
                request = self.requests.get(block=not is_busy)
            except Empty:
                if isinstance(outcome := self._guarded("step"), ApeError):
                    self.tell("failed", outcome)
                is_busy = outcome is True
                continue
            if request is None:
                return self.close()
            self._send(Reply(request.number, self._guarded(request.method, *request.arguments)))
            is_busy = True

    def _guarded(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self, method)(*arguments)
        except ApeError as error:
            return error
        except Exception as error:
            traceback.print_exc()
            return ApeError(f"APE Desk met a fault of its own ({type(error).__name__}: {error}).")

    def _listen(self) -> None:
        buffer = bytearray()
        while data := os.read(0, 1 << 20):
            buffer += data
            for request in unpacked(buffer):
                self.requests.put(request)
        self.requests.put(None)

    def _send(self, message: Reply | Event) -> None:
        with suppress(OSError):
            self._out.write(packed(message))
            self._out.flush()


def give_way() -> None:
    """To the window, and to the translator's other programs."""
    if hasattr(os, "nice"):
        os.nice(5)
