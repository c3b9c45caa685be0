"""The window's end of a worker process."""

import sys
from collections.abc import Callable
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, QProcess, Qt, Signal

from ape_app.workers.wire import Event, Reply, Request, packed, unpacked
from ape_engine.errors import ApeError

Done = Callable[[Any], object]
Failed = Callable[[ApeError], object]

_FAREWELL = 10_000  # milliseconds in which a worker may finish what it was asked


class Process(QObject):
    failed = Signal(object)  # an `ApeError` that no request takes
    died = Signal()

    def __init__(self, role: str, parent: QObject, **handlers: Callable[..., object]) -> None:
        """`handlers` take the worker's events, by name."""
        super().__init__(parent)
        self.handlers = {"failed": self.failed.emit, **handlers}
        self._waiting: dict[int, tuple[Done | None, Failed | None]] = {}
        self._numbers, self._buffer, self._is_wanted = count(), bytearray(), True
        self.child = QProcess(self)
        self.child.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        # Queued, or an answer could be handled in the middle of `ask`.
        self.child.readyReadStandardOutput.connect(self._read, Qt.ConnectionType.QueuedConnection)
        self.child.finished.connect(self._ended, Qt.ConnectionType.QueuedConnection)
        # -P keeps the current folder, which may be a client's, out of the import path.
        self.child.start(sys.executable, ["-P", "-m", "ape_app.workers", role])

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    def ask(
        self, method: str, *arguments: Any, done: Done | None = None, failed: Failed | None = None
    ) -> None:
        if self._is_wanted:
            self._waiting[number := next(self._numbers)] = done, failed
            self.child.write(packed(Request(number, method, arguments)))
            self.child.waitForBytesWritten(0)  # now, so that a kill of the window cannot lose it

    def stop(self, finish: bool = False) -> None:
        """With `finish`, it first does what it was asked."""
        self._is_wanted = False
        self._waiting.clear()
        self.child.closeWriteChannel()
        if not (finish and self.child.waitForFinished(_FAREWELL)):
            self.child.kill()
            self.child.waitForFinished(_FAREWELL)

    def _read(self) -> None:
        self._buffer += self.child.readAllStandardOutput().data()
        for message in unpacked(self._buffer):
            if self._is_wanted:
                self._take(message)

    def _take(self, message: Reply | Event) -> None:
        if isinstance(message, Event):
            self.handlers[message.name](*message.arguments)
            return
        done, failed = self._waiting.pop(message.number)
        if isinstance(message.value, ApeError):
            (failed or self.failed.emit)(message.value)
        elif done:
            done(message.value)

    def _ended(self) -> None:
        if self._is_wanted:
            self._is_wanted = False
            waiting, self._waiting = self._waiting, {}
            for _, failed in waiting.values():
                if failed:
                    failed(
                        ApeError("The process that was doing this has stopped, perhaps for lack of memory.")
                    )
            self.died.emit()
