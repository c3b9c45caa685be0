"""The neural models that a profile uses for each language pair, in numbered versions.

models/PAIR/current     the number of the version in use, or 0
models/PAIR/2           a version that is an adapter, from `ape retrain`
models/PAIR/3/1, 3/2    the members of an installed version, each a model folder
models/PAIR/training    a retraining that is under way or was stopped
models/PAIR/tried       how far the log had come at the last retraining
"""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.profile.home import Profile
from ape_engine.profile.pairs import Pair

ADAPTER, _SOURCES = "adapter.json", "entries.json"
# Retraining is worthwhile with so many post-edits, and again after so many more, or a quarter more.
_FIRST_ATTEMPT, _NEXT_ATTEMPT = 1_000, 500


@dataclass(frozen=True, slots=True)
class Sources:
    """The log entries that went into an adapter and its judge."""

    triplets: list[int]
    translations: list[int]
    held_back: list[int]
    is_synthetic: bool  # the held-back ones are TM entries

    @property
    def trained(self) -> list[int]:
        return self.triplets + self.translations

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _SOURCES).exists()

    @classmethod
    def read(cls, folder: Path) -> "Sources | None":
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / _SOURCES).read_bytes()))
        return None

    def write(self, folder: Path) -> None:
        write_atomically(folder / _SOURCES, [json.dumps(asdict(self)).encode()])


@dataclass(frozen=True, slots=True)
class Version:
    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def time(self) -> float:
        """When it was added."""
        return self.folder.stat().st_mtime

    @property
    def is_adapter(self) -> bool:
        return (self.folder / ADAPTER).exists()

    @property
    def origin(self) -> str:
        return f"{'retrained' if self.is_adapter else 'installed'} on {date.fromtimestamp(self.time)}"

    def members(self) -> list[Path]:
        return _numbered(self.folder)


@dataclass(frozen=True, slots=True)
class Shelf:
    """The versions for one pair."""

    profile: Profile
    pair: Pair  # its target has a region, and its source may lack one

    @property
    def folder(self) -> Path:
        return self.profile.folder / "models" / self.pair.name

    @property
    def tags(self) -> list[str]:
        return [f"{side.name}-{side.region}".rstrip("-") for side in self.pair]

    def versions(self) -> list[Version]:
        return list(map(Version, _numbered(self.folder)))

    def current(self) -> Version | None:
        pointer = self.folder / "current"
        chosen = pointer.read_bytes().strip() if pointer.exists() else b""
        return next((version for version in self.versions() if chosen == b"%d" % version.number), None)

    @contextmanager
    def adding(self) -> Iterator[Path]:
        """Gives an empty folder for the members. Once it is filled, it becomes the version in use."""
        with self.profile.setting_up():
            draft = self.folder / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            try:
                yield draft
                number = max((version.number for version in self.versions()), default=0) + 1
                draft.rename(self.folder / str(number))
            finally:
                shutil.rmtree(draft, ignore_errors=True)
            self._use(number)

    def roll_back(self, number: int | None = None) -> Version | None:
        """To that version, or else to the one before the current. Before the first there is no model."""
        current = self.current()
        if number is None and current is None:
            raise ApeError(f"The profile {self.profile.name} uses no model for this pair.")
        if number is None:
            earlier = (each.number for each in self.versions() if current and each.number < current.number)
            self._use(max(earlier, default=0))
        else:
            self._use(self._find(number).number)
        return self.current()

    def remove(self, number: int | None = None) -> int:
        """That version, or all of them. Gives how many went."""
        doomed = self.versions() if number is None else [self._find(number)]
        with self.profile.setting_up():
            for version in doomed:
                if version == self.current():
                    self.roll_back()
                shutil.rmtree(version.folder)
        return len(doomed)

    def clear_training(self) -> None:
        """The lock stays, as its run may still be at work."""
        folder = self.folder / "training"
        for path in [folder / _SOURCES, *folder.glob("*")]:
            if path.name != "lock" and not path.is_dir():
                path.unlink(missing_ok=True)

    def forget(self, removed: Collection[int]) -> int:
        """Removes each adapter that has learned from one of these entries, and gives how many went."""

        def is_tainted(folder: Path) -> bool:
            sources = Sources.read(folder)
            return not sources or any(entry in removed for entry in sources.trained + sources.held_back)

        with (
            self.profile.setting_up()
        ):  # an adapter that is being adopted is either on the shelf or is stopped
            shutil.rmtree(self.folder / "draft", ignore_errors=True)
            if is_tainted(self.folder / "training"):
                self.clear_training()
        doomed = [
            version for version in self.versions() if not version.members() and is_tainted(version.folder)
        ]
        for version in doomed:
            self.remove(version.number)
            (self.folder / "tried").unlink(missing_ok=True)
        return len(doomed)

    def note_attempt(self, sources: Sources) -> None:
        post_edits = len(sources.triplets) + len(sources.held_back) * (not sources.is_synthetic)
        last = max(sources.trained + sources.held_back)
        write_atomically(self.folder / "tried", [b"%d %d\n" % (last, post_edits)])

    def next_attempt(self) -> tuple[int, int]:
        """An entry, and how many post-edits after it make retraining worthwhile."""
        with suppress(OSError, ValueError):
            last, post_edits = map(int, (self.folder / "tried").read_bytes().split())
            return last, max(_NEXT_ATTEMPT, post_edits // 4)
        return 0, _FIRST_ATTEMPT

    def _find(self, number: int) -> Version:
        for version in self.versions():
            if version.number == number:
                return version
        raise ApeError(f"The profile {self.profile.name} has no model {number}. See `ape model list`.")

    def _use(self, number: int) -> None:
        write_atomically(self.folder / "current", [b"%d\n" % number])


def shelves(profile: Profile) -> list[Shelf]:
    return [
        Shelf(profile, Pair.named(path.name)) for path in sorted(profile.folder.glob("models/*_*_*+*_*_*"))
    ]


def shelf_for(profile: Profile, variant: Pair) -> Shelf:
    """A model for `en` serves any English, as the edit log does."""
    return next((shelf for shelf in shelves(profile) if shelf.pair.matches(variant)), Shelf(profile, variant))


def _numbered(folder: Path) -> list[Path]:
    return sorted(
        (path for path in folder.glob("*") if path.name.isdecimal()), key=lambda path: int(path.name)
    )
