"""Where profiles live, and which one a file belongs to."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from ape_engine.errors import ApeError, UsageError
from ape_engine.formats.atomic import write_atomically
from ape_engine.profile.database import Database
from ape_engine.profile.log import known_pairs
from ape_engine.profile.pairs import Pair, distinct
from ape_engine.profile.schema import open_log

DEFAULT = "default"
LOG = "log.sqlite"
_NAME = re.compile(r'(?![.\s-])[^\x00-\x1f<>:"/\\|?*\ud800-\udfff]{1,60}(?<![.\s])')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # to Windows


@dataclass(frozen=True, slots=True)
class Profile:
    """All that we have learned for one client or domain, in one folder."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def open_log(self) -> Database:
        with self.setting_up():
            return open_log(self.folder / LOG)

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """SQLite does not wait for another process that is creating the same database, so we do."""
        with _explained(), FileLock(self.folder / "setup.lock"):
            yield

    def index_path(self, variant: Pair) -> Path:
        return self.folder / f"index.{variant.name}.sqlite"

    def indexed_variants(self) -> list[Pair]:
        return [Pair.named(path.suffixes[0][1:]) for path in self.folder.glob("index.*.sqlite")]

    def pairs(self) -> list[Pair]:
        with self.open_log() as log:
            return distinct(list(known_pairs(log).values()))


def home() -> Path:
    return Path(os.environ.get("APE_HOME") or platformdirs.user_data_dir("ape-desk", False)).expanduser()


def profiles() -> list[Profile]:
    return [Profile(path.parent) for path in sorted((home() / "profiles").glob(f"*/{LOG}"))]


def find_profile(name: str) -> Profile | None:
    """Names ignore letter case, as the disks of Windows and macOS do."""
    return next((profile for profile in profiles() if profile.name.casefold() == name.casefold()), None)


def existing_profile(name: str) -> Profile:
    if profile := find_profile(name):
        return profile
    known = ", ".join(profile.name for profile in profiles()) or "none yet"
    raise ApeError(
        f"There is no profile {name!r} (profiles: {known}). Start it with: ape profile create NAME"
    )


def ensure_profile(name: str) -> Profile:
    if profile := find_profile(name):
        return profile
    if not _NAME.fullmatch(name) or _DEVICE.fullmatch(name):
        raise ApeError(f"{name!r} cannot name a profile. Use up to 60 letters, digits, spaces and hyphens.")
    profile = Profile(home() / "profiles" / name)
    with _explained():
        profile.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    profile.open_log().close()
    return profile


def delete_profile(profile: Profile) -> None:
    with _changing_bindings() as bound:
        for folder in [folder for folder, name in bound.items() if name == profile.name]:
            del bound[folder]
    with _explained():
        shutil.rmtree(profile.folder)


def profile_name_for(path: Path) -> str:
    """The profile of a file that came with no name: its folder's, or the default while it is the only one."""
    if name := bound_name(path):
        return name
    names = [profile.name for profile in profiles()]
    if any(name.casefold() != DEFAULT for name in names):
        raise UsageError(
            f"{path}: which client is this for? "
            f"Choose with --profile (profiles: {', '.join(names)}), or bind its folder."
        )
    return DEFAULT


def bound_name(path: Path) -> str | None:
    bound, resolved = bindings(), path.resolve()
    return next(filter(None, (bound.get(str(folder)) for folder in (resolved, *resolved.parents))), None)


def bindings() -> dict[str, str]:
    path = home() / "folders.json"
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise ApeError(f"{path} cannot be read ({error}). Delete it and bind the folders again.") from error


def bind(folder: Path, profile: Profile) -> None:
    if not folder.is_dir():
        raise ApeError(f"{folder} is not a folder.")
    with _changing_bindings() as bound:
        bound[str(folder.resolve())] = profile.name


def unbind(folder: Path) -> None:
    with _changing_bindings() as bound:
        if bound.pop(str(folder.resolve()), None) is None:
            raise ApeError(f"{folder} is not bound to a profile. `ape profile list` shows those that are.")


@contextmanager
def _changing_bindings() -> Iterator[dict[str, str]]:
    with _explained(), FileLock(home() / "folders.lock"):
        bound = bindings()
        yield bound
        write_atomically(home() / "folders.json", [json.dumps(bound, indent=1).encode()])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ApeError(
            f"{error.filename or home()}: {error.strerror}. Set APE_HOME to a writable folder."
        ) from error
