"""The neural models that a profile uses for each language pair, in numbered versions.

models/PAIR/current     the number of the version in use, or 0
models/PAIR/3/1, 3/2    the members of version 3, each a model folder
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.profile.home import Profile
from ape_engine.profile.pairs import Pair


@dataclass(frozen=True, slots=True)
class Version:
    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name)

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
