"""One profile at work on files, which may hold any number of language pairs."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from ape_engine.editor import PostEditor
from ape_engine.errors import ApeError, MissingLanguage, MissingPair
from ape_engine.formats.bilingual import DOCUMENT_SUFFIXES, Bilingual, read_bilingual
from ape_engine.profile.home import Profile, ensure_profile
from ape_engine.profile.pairs import Pair
from ape_engine.text.languages import language


class Desk:
    """Opens an editor for each pair when it is first needed. Only that creates a new profile."""

    def __init__(
        self, profile: Profile | str, source_lang: str | None = None, target_lang: str | None = None
    ) -> None:
        """`profile` is one that exists, or the name of one to create."""
        self._profile = profile
        self.asked = source_lang or "", target_lang or ""
        self._editors: dict[Pair, PostEditor] = {}
        self._open = ExitStack()
        self.remarks: list[str] = []  # what the user may not expect

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @property
    def name(self) -> str:
        return self._profile if isinstance(self._profile, str) else self._profile.name

    @property
    def profile(self) -> Profile:
        if isinstance(self._profile, str):
            self._profile = ensure_profile(self._profile)
        return self._profile

    def editor(self, pair: Pair) -> PostEditor:
        if pair not in self._editors:
            self._remark_on(pair)
            self._editors[pair] = self._open.enter_context(PostEditor(self.profile, pair))
        return self._editors[pair]

    def _remark_on(self, pair: Pair) -> None:
        known = self.profile.pairs()
        near = [other for other in known if [side.name for side in other] == [side.name for side in pair]]
        if near and not any(pair.matches(other) for other in near):
            self.remarks.append(
                f"{pair} is new to the profile {self.name}, and is kept apart from {near[0]}."
            )

    def remark_on_retraining(self) -> None:
        for pair, editor in self._editors.items():
            if editor.is_retraining_due():
                self.remarks.append(f"{self.name} has enough new post-edits in {pair} for `ape retrain`.")

    def read(self, path: Path) -> Bilingual:
        return read_bilingual(path, *self.asked)

    def read_job(self, path: Path) -> Bilingual:
        try:
            return self.read(path)
        except MissingPair:  # as for an XLIFF, the languages that the file names stand
            return read_bilingual(path)

    def pairs_of(self, document: Bilingual) -> dict[Pair, list[int]]:
        """The positions of each pair's segments."""
        by_tags: dict[tuple[str, str], list[int]] = {}
        for position, segment in enumerate(document.segments):
            by_tags.setdefault((segment.source_lang, segment.target_lang), []).append(position)
        by_pair: dict[Pair, list[int]] = {}
        for tags, positions in by_tags.items():
            by_pair.setdefault(self.pair(document.path, *tags), []).extend(positions)
        return by_pair

    def pair(self, subject: object, source_lang: str = "", target_lang: str = "") -> Pair:
        """What the file says, else what the user said, else the only pair of the profile that fits."""
        try:
            tags = [_more_exact(*both) for both in zip((source_lang, target_lang), self.asked, strict=True)]
            if all(tags):
                return Pair.of(*tags)
            fitting = self.known_pairs(*tags)
        except ApeError as error:
            raise ApeError(f"{subject}: {error}") from error
        if len(fitting) == 1:
            return Pair.of(*(tag or side.tag for tag, side in zip(tags, fitting[0], strict=True)))
        sides = [side for side, tag in zip(("source", "target"), tags, strict=True) if not tag]
        choices = f" The profile has {', '.join(map(str, fitting))}." if 0 < len(fitting) < 6 else ""
        flags = " and ".join(f"--{side}-lang" for side in sides)
        raise MissingLanguage(
            f"{subject}: no {' or '.join(sides)} language is given.{choices} Name it with {flags}."
        )

    def known_pairs(self, source_lang: str = "", target_lang: str = "") -> list[Pair]:
        """The profile's pairs that fit these languages, or those that the user named."""
        tags = source_lang or self.asked[0], target_lang or self.asked[1]
        return [
            pair
            for pair in ([] if isinstance(self._profile, str) else self._profile.pairs())
            if all(not tag or side.matches(language(tag)) for side, tag in zip(pair, tags, strict=True))
        ]


def documents_in(folder: Path, leave_out: Path | None = None) -> list[Path]:
    if not (found := find_documents(folder, leave_out)):
        raise ApeError(f"{folder}: holds no bilingual files ({' '.join(sorted(DOCUMENT_SUFFIXES))}).")
    return found


def find_documents(folder: Path, leave_out: Path | None = None) -> list[Path]:
    """The bilingual files in a folder and below it, but not hidden ones or those under `leave_out`."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in DOCUMENT_SUFFIXES
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not (leave_out and path.resolve().is_relative_to(leave_out.resolve()))
    ]


def origin_of(path: Path) -> str:
    return str(path.resolve()).encode(errors="replace").decode()


def _more_exact(own: str, asked: str) -> str:
    """A user who says `pt-PT` of a file that says `pt`, or `Portuguese`, knows better."""
    try:
        named = language(own) if own else None
    except ApeError as error:
        if not asked:
            raise MissingLanguage(f"{error} Name it with --source-lang or --target-lang.") from error
        named = None
    refines = named is None or (asked and not named.region and named.matches(language(asked)))
    return asked if refines else own
