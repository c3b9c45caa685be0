"""Learns the finished files that are saved into a folder, for tools that cannot send their edits back."""

from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from ape_engine.errors import ApeError
from ape_engine.jobs.desk import Desk, find_documents
from ape_engine.jobs.finished import learn_file
from ape_engine.jobs.importing import describe_lesson
from ape_engine.profile import home
from ape_engine.profile.pairs import Pair
from ape_engine.text.segment import Segment
from ape_plugins.service import Service, log

_EVERY = 1.0  # seconds. Looking works on network drives and in synced folders, where notifications do not.


class Watcher(Thread):
    """A file is learned once it has stayed the same between two looks. Learning it again counts once."""

    def __init__(self, folder: Path, service: Service) -> None:
        super().__init__(daemon=True)
        if not folder.is_dir():
            raise ApeError(f"{folder}: is not a folder, so it cannot be watched.")
        self._folder, self._service = folder, service
        self._profile_of(folder)  # so that the user is asked now
        self.stopping = Event()

    def _profile_of(self, path: Path) -> home.Profile:
        return home.ensure_profile(
            home.bound_name(path) or self._service.setup.profile or home.profile_name_for(path)
        )

    def run(self) -> None:
        earlier: dict[Path, tuple[int, int]] = {}
        learned: dict[Path, tuple[int, int]] = {}
        while not self.stopping.wait(_EVERY):
            with suppress(OSError):  # a file went while we looked
                now = {
                    path: (path.stat().st_mtime_ns, path.stat().st_size)
                    for path in find_documents(self._folder)
                }
                for path, state in now.items():
                    if earlier.get(path) == state != learned.get(path) and not self.stopping.is_set():
                        learned[path] = state
                        self._learn(path)
                earlier = now

    def _learn(self, path: Path) -> None:
        setup = self._service.setup
        try:
            with Desk(self._profile_of(path), setup.source_lang, setup.target_lang) as desk:
                lesson = learn_file(desk, path, _Served(self._service, desk))
            log.info("%s: %s [%s]", path, describe_lesson(lesson), desk.name)
        except Exception as error:
            log.warning("%s", error if isinstance(error, ApeError) else f"{path}: {type(error).__name__}")


class _Served:
    def __init__(self, service: Service, desk: Desk) -> None:
        self._service, self._desk = service, desk

    def of(self, pair: Pair, segment: Segment) -> str | None:
        return self._service.served(self._desk.editor(pair), pair, segment)
