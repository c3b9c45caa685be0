"""What the server does, whichever protocol it is asked in."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ape_engine.editor import PostEditor
from ape_engine.errors import ApeError, UsageError
from ape_engine.jobs.desk import Desk
from ape_engine.profile import home
from ape_engine.profile.pairs import Pair
from ape_engine.profile.records import Draft, Learned, Place
from ape_engine.text.edits import Suggestion
from ape_engine.text.languages import language
from ape_engine.text.segment import Segment
from ape_engine.text.tags import plain, rebind
from ape_plugins.preloads import Preloads
from ape_plugins.tags import numbered
from ape_plugins.upstreams import Upstream, UpstreamError

ORIGIN = "ape-serve"
MOST_SEGMENTS = 1_000  # in a request for suggestions
_MOST_EDITORS = 200

log = logging.getLogger(ORIGIN)


class NotFound(ApeError):
    pass


class Wish(NamedTuple):
    """Whose work a request is. Each part may be empty."""

    profile: str
    source_lang: str
    target_lang: str


class Answer(NamedTuple):
    mt: str  # empty where none could be had
    suggestion: Suggestion


class Correction(NamedTuple):
    source: str
    pe: str
    mt: str | None = None  # by default, what was served
    document: str | None = ORIGIN
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Setup:
    profile: str = ""
    is_shared: bool = False  # with a team, who may reach that profile alone
    source_lang: str = ""
    target_lang: str = ""
    upstream: Upstream | None = None


class Service:
    """Any number of threads may call it."""

    def __init__(self, setup: Setup, preloads: Preloads) -> None:
        self.setup, self._preloads = setup, preloads
        self._editors: dict[tuple[Path, Pair], PostEditor] = {}
        self._pairs: dict[tuple[Path, str, str], Pair] = {}
        self._opening = Lock()
        self._upstream_pairs: list[Pair] = []

    def close(self) -> None:
        for editor in self._editors.values():
            editor.close()

    def profiles(self) -> list[home.Profile]:
        return [self.profile("")] if self.setup.is_shared else home.profiles()

    def profile(self, name: str, create: bool = False) -> home.Profile:
        own = self.setup.profile
        if self.setup.is_shared and name and name.casefold() != own.casefold():
            raise NotFound(f"This server shares the profile {own} alone.")
        try:
            name = name or own or home.profile_name_for(Path.cwd())
        except UsageError as error:
            raise ApeError(
                "Which client is this for? Name the profile, or start ape-serve with --profile."
            ) from error
        if create or name == home.DEFAULT:
            return home.ensure_profile(name)
        if not (found := home.find_profile(name)):
            raise NotFound(f"There is no profile {name[:60]!r}. Start it with: ape profile create NAME")
        return found

    def pairs(self, name: str = "") -> list[Pair]:
        """What clients are told that we translate."""
        setup = self.setup
        if setup.upstream and not self._upstream_pairs:
            with suppress(ApeError, LookupError, TypeError, ValueError, AttributeError):
                self._upstream_pairs = [Pair.of(*tags) for tags in setup.upstream.pairs()]
        profiles = [self.profile(name)] if name or setup.profile else self.profiles()
        asked = (
            [Pair.of(setup.source_lang, setup.target_lang)] if setup.source_lang and setup.target_lang else []
        )
        known = (pair for profile in profiles for pair in profile.pairs())
        return list(dict.fromkeys([*asked, *self._preloads.pairs, *known, *self._upstream_pairs]))

    def _open(self, wish: Wish, create: bool = False) -> tuple[PostEditor, Pair]:
        profile = self.profile(wish.profile, create)
        with self._opening:
            if (key := (profile.folder, *wish[1:])) not in self._pairs:
                if len(self._pairs) >= _MOST_EDITORS:
                    raise ApeError(f"The server has {_MOST_EDITORS} profiles and pairs open. Start it again.")
                self._pairs[key] = self._pair(profile, wish)
            pair = self._pairs[key]
            editor = self._editors.get((profile.folder, pair))
        if editor and editor.is_current:  # it may be busy, and must not hold up other profiles
            return editor, pair
        with self._opening:
            if self._editors.get((profile.folder, pair)) is editor:
                self._editors[profile.folder, pair] = PostEditor(profile, pair)
            return self._editors[profile.folder, pair], pair

    def _pair(self, profile: home.Profile, wish: Wish) -> Pair:
        """Most connectors drop the region. So a bare target means the only variant that we know of it."""
        desk = Desk(profile, self.setup.source_lang, self.setup.target_lang)
        pair = desk.pair(
            "The request", "" if wish.source_lang == "auto" else wish.source_lang, wish.target_lang
        )
        known = [each for each in self._preloads.pairs + profile.pairs() if each.source.matches(pair.source)]
        variants = {each.target for each in known if each.target.name == pair.target.name}
        is_bare = pair.target == language(pair.target.name)
        if is_bare and len(variants) == 1 and not any(each.matches(pair) for each in known):
            return Pair(pair.source, variants.pop())
        return pair

    def suggest(self, wish: Wish, segments: Sequence[tuple[str, str | None]]) -> list[Answer]:
        """A segment with no MT gets it from the preloaded files or the upstream engine."""
        if len(segments) > MOST_SEGMENTS:
            raise ApeError(f"A request may hold {MOST_SEGMENTS:,} segments. Send them in parts.")
        editor, pair = self._open(wish)
        wanted = [source for source, mt in segments if not mt and plain(source)]
        found, failure = self._known(editor, pair, wanted), None
        try:
            self._fetch(
                editor, pair, [source for source in dict.fromkeys(wanted) if source not in found], found
            )
        except UpstreamError as error:
            failure = error
            log.warning("The upstream engine failed, and the client was told so (HTTP %d).", error.status)
        pairs = [
            (source, mt or found.get(source, "") if plain(source) else mt or source)
            for source, mt in segments
        ]
        try:
            suggestions = editor.suggest_many(pairs)
        except Exception as error:
            log.error(
                "The raw MT was served: %s", error if isinstance(error, ApeError) else type(error).__name__
            )
            suggestions = [Suggestion(mt) for _, mt in pairs]
        missing = sum(
            bool(source and not each.text) for (source, _), each in zip(pairs, suggestions, strict=True)
        )
        if missing and (failure or missing == len(pairs)):
            raise failure or NotFound(
                f"No MT is known for this text in {pair}. Give ape-serve --preload or --upstream."
            )
        return [Answer(mt, each) for (_, mt), each in zip(pairs, suggestions, strict=True)]

    def _place(self, key: str) -> Place:
        """The upstream engine's MT is kept in the profile: to pair it with the post-edit, and to pay once."""
        return Place(self.setup.upstream.name if self.setup.upstream else "", "", key)

    def _known(self, editor: PostEditor, pair: Pair, sources: Iterable[str]) -> dict[str, str]:
        found = {source: self._preloads.of(pair, source) for source in sources}
        if self.setup.upstream and (
            places := {s: self._place(numbered(s)) for s, mt in found.items() if not mt}
        ):
            drafts = editor.drafts(places.values())
            found |= {
                s: rebind(drafts[place].mt, place.source, s) for s, place in places.items() if place in drafts
            }
        return {source: mt for source, mt in found.items() if mt}

    def _fetch(self, editor: PostEditor, pair: Pair, sources: list[str], found: dict[str, str]) -> None:
        drafts = {}
        try:
            for source, mt in self.setup.upstream.translate(sources, pair) if self.setup.upstream else ():
                found[source], key = mt, numbered(source)
                drafts[self._place(key)] = Draft(rebind(mt, source, key))
        finally:
            with suppress(ApeError):  # the MT is still served
                editor.keep_drafts({place: draft for place, draft in drafts.items() if draft.mt}, ORIGIN)

    def learn(self, wish: Wish, corrections: Sequence[Correction]) -> Learned:
        editor, pair = self._open(wish, create=True)
        served = self._known(editor, pair, (each.source for each in corrections if not each.mt))
        return editor.record(
            [
                editor.entry(source, mt or served.get(source), pe, ORIGIN, _identity(source, document, unit))
                for source, pe, mt, document, unit in corrections
            ]
        )

    def served(self, editor: PostEditor, pair: Pair, segment: Segment) -> str | None:
        """For a segment of a finished file. The connector may have sent it without its tags."""
        source, bare = segment.source, plain(segment.source)
        found = self._known(editor, pair, (source, bare))
        return found.get(source) or found.get(bare)


def _identity(source: str, document: str | None, unit: str | None) -> Place | None:
    return None if document is unit is None else Place(document or "", unit or "", source)
