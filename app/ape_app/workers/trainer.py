"""Retrains a profile. Any request that comes meanwhile, or the window's end, stops it with its work saved."""

import math
import signal
from pathlib import Path

from ape_app.workers.worker import Worker, give_way
from ape_engine.errors import DownloadNeeded
from ape_engine.jobs.retraining import Companion, Request, retrain
from ape_engine.jobs.split import Unfit
from ape_engine.jobs.verdict import verdict
from ape_engine.neural.training.history import History
from ape_engine.profile.home import Profile
from ape_engine.profile.pairs import Pair
from ape_engine.text.counting import count


class Trainer(Worker, Companion):
    def __init__(self) -> None:
        super().__init__()
        give_way()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self._may_download = self._is_stopping = False

    def retrain(
        self, folder: Path, tags: tuple[str, str], request: tuple[float, str], may_download: bool
    ) -> str:
        self._may_download, self._is_stopping = may_download, False
        minutes, backbone = request
        try:
            return verdict(retrain(Profile(folder), Pair.of(*tags), Request(minutes, backbone or None), self))
        except Unfit as error:
            return f"Not retrained. {error}"

    def stop(self) -> None: ...

    def consent(self, name: str, size: int) -> None:
        if not self._may_download:
            raise DownloadNeeded(f"{name} ({math.ceil(size / 1e6):,} MB)")
        self.working(f"Downloading {name}", 0, 0)

    def remark(self, text: str) -> None:
        self.tell("remark", text)

    def working(self, task: str, done: int, total: int) -> None:
        self.tell("progress", task, done, total)
        if not self.requests.empty() and not self._is_stopping:
            self._is_stopping = True
            signal.raise_signal(signal.SIGINT)

    def stepped(self, history: History, seconds_left: float, is_firm: bool) -> None:
        eta = f", about {count(math.ceil(seconds_left / 60), 'minute')} left" if history.step > 2 else ""
        self.working(f"Training{eta}", round(history.seconds), round(history.seconds + seconds_left) or 1)
