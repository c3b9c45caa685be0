"""Trados and memoQ packages: zip archives whose bilingual members are read and written as one document."""

import io
import re
import shutil
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.document import Change, Document, read_document
from ape_engine.formats.reading import MAX_BYTES, read_bytes

PACKAGE_SUFFIXES = frozenset({".sdlppx", ".sdlrpx", ".mqxlz"})
MOST_MEMBERS, MOST_UNPACKED = 20_000, 4 * MAX_BYTES
_MOST_RATIO, _SMALL = 200, 100 << 20  # no real package of more than so many bytes packs so tightly
_BILINGUAL = ".sdlxliff", ".mqxliff"
_UNSAFE = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:[/\\]|$)")
_ENCRYPTED, _UTF8 = 1, 1 << 11  # flags of a member


class Package:
    """Nothing is ever unpacked to the disk."""

    def __init__(self, path: Path) -> None:
        self.path, self._data = path, read_bytes(path)
        self._members: dict[int, Document] = {}  # by position in the archive
        with self._opened() as archive:
            _check(path, archive.infolist(), len(self._data))
            for position, member in enumerate(archive.infolist()):
                if _is_bilingual(member):
                    document = read_document(path / member.filename, data=archive.read(member))
                    # Trados keeps a copy of each file with the source alone.
                    if any(segment.target_lang for segment in document.segments):
                        self._members[position] = document
        if not self._members:
            raise ApeError(f"{path}: holds no .sdlxliff or .mqxliff file with a target language.")
        self._documents = list(self._members.values())
        self._starts = list(accumulate((len(each.segments) for each in self._documents), initial=0))
        self.segments = [segment for document in self._documents for segment in document.segments]

    def _locate(self, index: int) -> tuple[Document, int]:
        number = bisect_right(self._starts, index) - 1
        return self._documents[number], index - self._starts[number]

    def accepts(self, index: int, text: str, by_hand: bool = False) -> bool:
        document, own = self._locate(index)
        return document.accepts(own, text, by_hand)

    def notes(self, index: int) -> list[str]:
        document, own = self._locate(index)
        return document.notes(own)

    def write(self, path: Path, changes: Mapping[int, Change]) -> None:
        by_document: dict[Document, dict[int, Change]] = {}
        for index, change in changes.items():
            if change.comment or change.is_new_to(self.segments[index]):
                document, own = self._locate(index)
                by_document.setdefault(document, {})[own] = change
        contents = {
            n: each.content(by_document[each]) for n, each in self._members.items() if each in by_document
        }
        write_atomically(path, [self._repacked(contents) if contents else self._data])

    def _repacked(self, contents: Mapping[int, Iterable[bytes]]) -> bytes:
        packed = io.BytesIO()
        with self._opened() as old, ZipFile(packed, "w") as new:
            new.comment = old.comment
            for position, member in enumerate(old.infolist()):
                with old.open(member) as source, new.open(_SameName.of(member), "w") as target:
                    if position in contents:
                        target.writelines(contents[position])
                    else:
                        shutil.copyfileobj(source, target)
        return packed.getvalue()

    @contextmanager
    def _opened(self) -> Iterator[ZipFile]:
        try:
            with ZipFile(io.BytesIO(self._data)) as archive:
                yield archive
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
            raise ApeError(f"{self.path}: is not a whole zip archive ({error}). Export it again.") from error


class _SameName(ZipInfo):
    """zipfile would write a name from a DOS code page anew in UTF-8, and the project would lose the file."""

    __slots__ = ("stored",)
    stored: tuple[bytes, int]

    @classmethod
    def of(cls, member: ZipInfo) -> "_SameName":
        copy, flag = cls(member.filename, member.date_time), member.flag_bits & _UTF8
        for name in ("compress_type", "comment", "create_system", "external_attr", "file_size"):
            setattr(copy, name, getattr(member, name))
        copy.stored = member.orig_filename.encode("utf-8" if flag else "cp437"), flag
        return copy

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return self.stored[0], self.flag_bits | self.stored[1]


def _is_bilingual(member: ZipInfo) -> bool:
    return member.filename.lower().endswith(_BILINGUAL) and not member.filename.startswith("__MACOSX/")


def _check(path: Path, members: list[ZipInfo], size: int) -> None:
    """zipfile reads no more of a member than its stated size."""
    unpacked = sum(member.file_size for member in members)
    bilingual = sum(member.file_size for member in members if _is_bilingual(member))
    if len(members) > MOST_MEMBERS:
        raise ApeError(
            f"{path}: holds more than {MOST_MEMBERS:,} files, which is the limit. Split the project."
        )
    if unpacked > min(MOST_UNPACKED, max(_SMALL, _MOST_RATIO * size)) or bilingual > MAX_BYTES:
        raise ApeError(
            f"{path}: would unpack to {unpacked >> 20:,} MB, which is over the limit. Split the project."
        )
    for member in members:
        if _UNSAFE.search(member.orig_filename):
            raise ApeError(f"{path}: holds the unsafe path {member.orig_filename!r}. Ask for a new package.")
        if member.flag_bits & _ENCRYPTED:
            raise ApeError(f"{path}: is encrypted. Ask for a package with no password.")
