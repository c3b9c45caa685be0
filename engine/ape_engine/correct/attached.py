"""The neural model that is attached to a profile, as one more proposer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ape_engine.errors import ApeError
from ape_engine.profile.home import Profile
from ape_engine.profile.models import shelf_for
from ape_engine.profile.pairs import Pair
from ape_engine.text.edits import Edit

if TYPE_CHECKING:
    from ape_engine.neural.proposer import Proposer


class AttachedModel:
    """Follows what other processes install or roll back. Without a model, torch is never loaded."""

    def __init__(self, profile: Profile | None, variant: Pair) -> None:
        self._profile, self._variant = profile, variant
        self._loaded: tuple[object, Proposer] | None = None

    def propose(self, pairs: Sequence[tuple[str, str]]) -> list[list[Edit]]:
        proposer = self._current() if pairs else None
        return proposer.propose(pairs) if proposer else [[] for _ in pairs]

    def _current(self) -> "Proposer | None":
        version = self._profile and shelf_for(self._profile, self._variant).current()
        if not version:
            self._loaded = None
            return None
        stamp = version, version.folder.stat().st_mtime_ns  # a removed version's number is used again
        if not self._loaded or self._loaded[0] != stamp:
            from ape_engine.neural.proposer import load_proposer

            try:
                self._loaded = stamp, load_proposer(version.members() or [version.folder])
            except ApeError as error:
                raise ApeError(f"{error}\n`ape model remove` lets the profile work without it.") from error
        return self._loaded[1]
