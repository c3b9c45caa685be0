"""Looks after a profile for its dialog: imports, lists and deletions."""

from functools import partial
from pathlib import Path
from typing import Any

from ape_app.workers.worker import Worker, give_way
from ape_engine.editor import PostEditor
from ape_engine.errors import ApeError
from ape_engine.formats.glossary import GLOSSARY_SUFFIXES
from ape_engine.jobs import upkeep
from ape_engine.jobs.desk import Desk
from ape_engine.jobs.importing import import_file
from ape_engine.profile.home import Profile
from ape_engine.profile.models import Shelf, shelf_for
from ape_engine.profile.pairs import Pair, variant
from ape_engine.profile.summary import summarise
from ape_engine.text.counting import count
from ape_engine.text.segment import Term

_LISTED = 300  # rows of a table

Rows = list[tuple[Any, ...]]


class Keeper(Worker):
    def __init__(self) -> None:
        super().__init__()
        give_way()
        self._profile: Profile
        self._tags = "", ""

    def open(self, folder: Path, tags: tuple[str, str]) -> tuple[list[tuple[str, str]], str]:
        """The profile's pairs, with the one that is now at hand first, and what it holds of that."""
        self._profile = Profile(folder)
        pairs = {(each.source_lang, each.target_lang): each for each in summarise(self._profile).pairs}
        fitting = (own for own in pairs if not all(tags) or Pair.of(*own).matches(Pair.of(*tags)))
        self._tags = next(fitting, tags)
        own = pairs.get(self._tags)
        held = own and (
            f"{count(own.triplets, 'post-edited segment')}, "
            f"{count(own.tm_entries, 'TM entry', 'TM entries')} "
            f"and {count(own.terms, 'term')}"
        )
        return [
            each for each in dict.fromkeys([self._tags, *pairs]) if all(each)
        ], held or "Nothing learned yet"

    @property
    def _pair(self) -> Pair:
        if not all(self._tags):
            raise ApeError("The profile has no language pair yet. Open a job, or import a TMX.")
        return Pair.of(*self._tags)

    def _editor(self) -> PostEditor:
        return PostEditor(self._profile, self._pair)

    def _shelf(self) -> Shelf:
        return shelf_for(self._profile, variant(self._pair, self._profile.pairs()))

    def rows(self, kind: str, text: str) -> Rows:
        """Those that hold `text`."""
        if not all(self._tags):
            return []
        rows: Rows = getattr(self, f"_{kind}")(text)
        wanted = "" if kind == "segments" else text.casefold()
        return [row for row in rows if any(wanted in str(cell).casefold() for cell in row)][:_LISTED]

    def _segments(self, text: str) -> Rows:
        with self._editor() as editor:
            return [(each.source, each.mt or "", each.pe) for each in editor.concordance(text)]

    def _rules(self, _: str) -> Rows:
        banned = [(*ban, "never suggested") for ban in summarise(self._profile).never_suggested]
        rules = upkeep.list_rules(self._profile, self._pair, least=2)
        return [*banned, *((*rule[:2], f"{rule.made} of {rule.seen} times") for rule in rules)]

    def _terms(self, _: str) -> Rows:
        with self._editor() as editor:
            return [
                (term.source, term.target, "forbidden" if term.forbidden else term.note)
                for term in editor.terms()
            ]

    def _models(self, _: str) -> Rows:
        shelf = self._shelf()
        return [
            (each.number, each.origin, "in use" * (each == shelf.current()))
            for each in shelf.versions()[::-1]
        ]

    def add(self, path: Path) -> str:
        """A glossary that names no languages takes the pair at hand. A TM keeps its own."""
        is_glossary = path.suffix.lower() in GLOSSARY_SUFFIXES
        with Desk(self._profile, *(self._tags if is_glossary else ())) as desk:
            return import_file(desk, path, partial(self.tell, "progress", path.name))

    def forget(self, source: str, *_: str) -> str:
        erased = upkeep.forget_segment(self._profile, source)
        models = f", and removed {count(erased.adapters, 'model')} that had learned it" * bool(
            erased.adapters
        )
        return f"Forgot {count(erased.segments, 'segment')}{models}."

    def ban(self, original: str, replacement: str, _: str) -> None:
        upkeep.set_ban(self._profile, original, replacement)

    def allow(self, original: str, replacement: str, _: str) -> None:
        upkeep.set_ban(self._profile, original, replacement, banned=False)

    def remove_term(self, source: str, target: str, _: str) -> None:
        with self._editor() as editor:
            editor.remove_term(Term(source, target))

    def use_model(self, number: int | None = None, *_: str) -> str:
        version = self._shelf().roll_back(number)
        return f"{f'Model {version.number}' if version else 'No model'} is in use."

    def remove_model(self, number: int, *_: str) -> None:
        self._shelf().remove(number)
