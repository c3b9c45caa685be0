"""`PostEditor`, the one entry point: every command and every app corrects and learns through it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from threading import RLock
from typing import Self

from ape_engine.correct.attached import AttachedModel
from ape_engine.correct.corrector import correct, suggestion
from ape_engine.correct.decisions import verdicts
from ape_engine.correct.glossary import Glossary
from ape_engine.correct.memory.follower import Follower, Progress
from ape_engine.errors import UsageError
from ape_engine.profile.home import LOG, Profile, ensure_profile
from ape_engine.profile.log import PairLog
from ape_engine.profile.lookup import Lookup, Match
from ape_engine.profile.models import shelf_for
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Draft, Entry, Learned, Logged, Place
from ape_engine.profile.schema import open_log
from ape_engine.profile.settings import Caution, caution_of
from ape_engine.text.edits import Edit, Suggestion
from ape_engine.text.segment import Term, Triplet

_BATCH = 500  # segments between two turns of other threads
_REMEMBERED = 20_000  # suggestions that wait for their `learn`
_PATIENCE = 2.0  # seconds that a writer waits for another process to finish with the index


class PostEditor:
    """Corrects MT for one profile and one language pair. Any number of threads and processes may share it."""

    def __init__(self, profile: Profile | None, pair: Pair, caution: Caution | None = None) -> None:
        """With no profile, all is kept in memory and lost on closing. `caution` overrides the profile's."""
        self._profile, self._caution = profile, caution
        database = profile.open_log() if profile else open_log(None)
        try:
            self._log = PairLog(database, pair)
            self._follower = Follower(self._log, profile)
        except BaseException:
            database.close()
            raise
        self._memory = self._follower.memory
        self._model = AttachedModel(profile, self._log)
        self._lookup = Lookup(self._log)
        self._turn, self._identity = RLock(), self._log_identity()
        self._suggested: dict[tuple[str, str], Suggestion] = {}
        self._glossary, self._glossary_stamp = Glossary(()), object()

    @classmethod
    def open(cls, profile: str, source_lang: str, target_lang: str, *, caution: str | None = None) -> Self:
        """Creates the profile if it is new. `caution` is "careful", "balanced" or "eager"."""
        if caution and caution not in list(Caution):
            raise UsageError(f"{caution!r} is no level of caution. Choose from: {', '.join(Caution)}.")
        pair = Pair.of(source_lang, target_lang)
        return cls(ensure_profile(profile), pair, Caution(caution) if caution else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._memory.index.database.close()
            self._log.database.close()

    @property
    def is_current(self) -> bool:
        """False once opening it anew would reach other data, as after its profile was deleted."""
        if self._log_identity() != self._identity:
            return False
        with self._turn, self._log.reading():
            return self._log.is_current()

    def _log_identity(self) -> int | None:
        with suppress(OSError):
            return (self._profile.folder / LOG).stat().st_ino if self._profile else None
        return None

    def suggest(self, source: str, mt: str) -> Suggestion:
        return self.suggest_many([(source, mt)])[0]

    def suggest_many(
        self, pairs: Iterable[tuple[str, str]], progress: Progress | None = None
    ) -> list[Suggestion]:
        wanted = [(source, mt) for source, mt in pairs]
        distinct = dict.fromkeys(wanted)
        found: dict[tuple[str, str], Suggestion] = {}
        waiting = iter(distinct)
        while batch := list(islice(waiting, _BATCH)):
            found.update(self._suggest_batch(batch, progress))
            if progress:
                progress(len(found), len(distinct))
        return [found[pair] for pair in wanted]

    def _suggest_batch(
        self, pairs: Sequence[tuple[str, str]], progress: Progress | None
    ) -> dict[tuple[str, str], Suggestion]:
        with self._turn:
            self._follower.catch_up(0, progress)
            caution = self._caution or (caution_of(self._profile) if self._profile else Caution.BALANCED)
            found = self._follower.mending(lambda: self._correct(pairs, caution))
            suggested = dict(zip(pairs, found, strict=True))
            if len(self._suggested) > 2 * _REMEMBERED:
                self._suggested = dict(list(self._suggested.items())[-_REMEMBERED:])
            self._suggested.update(suggested)
        return suggested

    def _correct(self, pairs: Sequence[tuple[str, str]], caution: Caution) -> list[Suggestion]:
        with self._log.reading():
            return correct(pairs, self._log, self._memory, self._model, self._current_glossary(), caution.bar)

    def learn(
        self,
        source: str,
        mt: str | None,
        pe: str,
        *,
        origin: str = "",
        document: str | None = None,
        unit: str | None = None,
        suggested: Suggestion | None = None,
        refused: Collection[Edit] = (),
    ) -> Learned:
        """Logs a confirmed segment, durably. With no `mt` it is a TM entry.

        With a `document` or a `unit`, it replaces an earlier revision of the same segment. `suggested` is
        what the translator was shown, by default this editor's last suggestion for it. Edits that `pe`
        does not keep count as refused, as do those in `refused`.
        """
        place = None if document is unit is None else Place(document or "", unit or "", source)
        return self.record([self.entry(source, mt, pe, origin, place, suggested, refused)])

    def learn_many(
        self,
        triplets: Iterable[tuple[str, str | None, str]],
        *,
        origin: str = "",
        progress: Progress | None = None,
    ) -> Learned:
        """Logs all of the triplets or, on an error, none."""
        return self.record([self.entry(*triplet, origin) for triplet in triplets], progress)

    def entry(
        self,
        source: str,
        mt: str | None,
        pe: str,
        origin: str,
        place: Place | None = None,
        suggested: Suggestion | None = None,
        refused: Collection[Edit] = (),
    ) -> Entry:
        """For `record`: a confirmed segment, with the verdicts on what was suggested for it."""
        if not mt:
            return Entry(source, None, pe, origin, place)
        with self._turn:
            latest = self._suggested.pop((source, mt), None)
        shown = suggested or latest or (suggestion(mt, list(refused)) if refused else None)
        if shown is None:
            return Entry(source, mt, pe, origin, place)
        return Entry(source, mt, pe, origin, place, shown.text, verdicts(mt, shown, pe, refused))

    def record(self, entries: Iterable[Entry], progress: Progress | None = None) -> Learned:
        """`learn_many` for entries that are already complete."""
        with self._turn:
            with self._log.writing():
                learned = self._log.record(entries)
            self._follower.catch_up(_PATIENCE, progress)
        return learned

    def withdraw(self, place: Place) -> None:
        """Takes back a confirmation."""
        with self._turn:
            with self._log.writing():
                self._log.withdraw(place)
            self._follower.catch_up(_PATIENCE)

    def matches(self, source: str) -> list[Match]:
        """The past segments with the most similar sources, best first."""
        with self._turn, self._log.reading():
            return self._lookup.matches(source)

    def concordance(self, text: str) -> list[Logged]:
        """The latest past segments whose source or translation holds `text`, in any letter case."""
        with self._turn, self._log.reading():
            return self._lookup.concordance(text)

    def is_retraining_due(self) -> bool:
        """Whether enough post-edits have gathered since the last `ape retrain` to make one worthwhile."""
        if not self._profile:
            return False
        last, needed = shelf_for(self._profile, self._log.variant).next_attempt()
        with self._turn, self._log.reading():
            return bool(self._log.nth_latest_triplet(last, needed - 1))

    def add_terms(self, terms: Iterable[Term], origin: str = "") -> None:
        """Adds to the glossary. Terms with an `origin` replace those that came from it before."""
        with self._turn, self._log.writing():
            self._log.set_terms(terms, origin)

    def terms(self) -> list[Term]:
        with self._turn, self._log.reading():
            return self._log.terms()

    def remove_term(self, term: Term) -> None:
        with self._turn, self._log.writing():
            self._log.remove_term(term)

    def glossary(self) -> Glossary:
        with self._turn, self._log.reading():
            return self._current_glossary()

    def _current_glossary(self) -> Glossary:
        if (stamp := self._log.terms_stamp()) != self._glossary_stamp:
            self._glossary, self._glossary_stamp = Glossary(self._log.terms()), stamp
        return self._glossary

    def examples(self, evidence: Iterable[int]) -> dict[int, Triplet]:
        """The past segments that `Edit.evidence` names. A TM entry has an empty MT."""
        with self._turn:
            return self._follower.mending(partial(self._memory.examples, list(evidence)))

    def drafts(self, places: Collection[Place]) -> dict[Place, Draft]:
        """The raw MT that was remembered for these segments, and what we made of it."""
        with self._turn, self._log.reading():
            return self._log.drafts(places)

    def keep_drafts(self, drafts: Mapping[Place, Draft], origin: str) -> None:
        if drafts:
            with self._turn, self._log.writing():
                self._log.keep_drafts(drafts, origin)

    def logged(self, places: Collection[Place]) -> dict[Place, Logged]:
        """Those of the segments that were learned before."""
        with self._turn, self._log.reading():
            return self._log.logged(places)
