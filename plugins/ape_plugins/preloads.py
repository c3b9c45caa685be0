"""The MT in pre-translated files, found by its source however a client tags that."""

from pathlib import Path

from ape_engine.jobs.desk import Desk
from ape_engine.jobs.finished import pretranslation
from ape_engine.profile.pairs import Pair
from ape_engine.text.tags import neutral, plain, rebind
from ape_plugins.tags import with_tags_of


class Preloads:
    def __init__(self) -> None:
        self._texts: dict[Pair, dict[str, tuple[str, str]]] = {}

    @property
    def pairs(self) -> list[Pair]:
        return list(self._texts)

    def add(self, desk: Desk, path: Path) -> int:
        """Gives the number of segments with MT. Where a source comes twice, the first stands."""
        document, count = desk.read_job(path), 0
        for pair, positions in desk.pairs_of(document).items():
            for segment in map(document.segments.__getitem__, positions):
                if (mt := pretranslation(segment)) and mt.strip():
                    texts, count = self._texts.setdefault(pair, {}), count + 1
                    for key in (neutral(segment.source).strip(), f"\0{plain(segment.source)}"):
                        texts.setdefault(key, (segment.source, mt))
        return count

    def of(self, pair: Pair, source: str) -> str | None:
        for texts in (texts for own, texts in self._texts.items() if own.matches(pair)):
            if found := texts.get(neutral(source).strip()):
                return with_tags_of(source, rebind(found[1], found[0], source))
            if found := texts.get(f"\0{plain(source)}"):
                return with_tags_of(source, plain(found[1]))
        return None
