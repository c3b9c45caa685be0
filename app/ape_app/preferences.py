"""What the window remembers between starts."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.profile.home import home

_RECENT = 9


@dataclass(slots=True)
class Preferences:
    theme: str = "system"
    font_size: float = 0.0  # points; 0 is the system's
    compared: str = "MT with final"
    layout: dict[str, str] = field(default_factory=dict)  # Qt's own states, in hex
    recent: list[list[str]] = field(default_factory=list)
    is_open: bool = False  # the first recent job was never closed, so the app was killed

    @classmethod
    def load(cls) -> "Preferences":
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((home() / "desktop.json").read_bytes()))
        return cls()

    def save(self) -> None:
        """Preferences are not worth an interruption."""
        with suppress(OSError, ApeError):
            home().mkdir(parents=True, exist_ok=True)
            write_atomically(home() / "desktop.json", [json.dumps(asdict(self), indent=1).encode()])

    def note_opened(self, paths: list[str]) -> None:
        self.recent, self.is_open = [paths, *(each for each in self.recent if each != paths)][:_RECENT], True
        self.save()
