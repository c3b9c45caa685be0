"""What the translator has chosen for a profile."""

import json
from enum import StrEnum

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.profile.home import Profile

_FILE = "settings.json"


class Caution(StrEnum):
    """How sure the judge must be of a learned edit."""

    CAREFUL = "careful"
    BALANCED = "balanced"
    EAGER = "eager"

    @property
    def bar(self) -> float:
        """How many more edits than usual a proposal must be expected to save."""
        return {"careful": 0.35, "balanced": 0.0, "eager": -0.15}[self]


def caution_of(profile: Profile) -> Caution:
    path = profile.folder / _FILE
    try:
        return Caution(json.loads(path.read_bytes())["caution"]) if path.exists() else Caution.BALANCED
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise ApeError(
            f"{path}: cannot be read ({error}). Set it again with `ape profile caution`."
        ) from error


def set_caution(profile: Profile, caution: Caution) -> None:
    write_atomically(profile.folder / _FILE, [json.dumps({"caution": caution}).encode()])
