"""Writes files whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ape_engine.errors import ApeError


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Replaces `path` in one step, so that a failure or a kill leaves the old file as it was."""
    write_together([path], zip(chunks))


def write_together(paths: Sequence[Path], rows: Iterable[Sequence[bytes]]) -> None:
    """Each row holds a chunk for each path. No file is replaced until all of them are on disk."""
    path, drafts = paths[0], dict[Path, _Draft]()
    try:
        with ExitStack() as stack:
            for path in paths:
                drafts[path] = stack.enter_context(_draft(path))
            for row in rows:
                for path, chunk in zip(paths, row, strict=True):
                    drafts[path].file.write(chunk)
            for path in paths:
                with drafts[path].file as file:
                    file.flush()
                    os.fsync(file.fileno())
            for path in paths:
                drafts[path].temporary.replace(drafts[path].final)
    except OSError as error:
        way_out = (
            "Free some space, or choose another disk."
            if error.errno == errno.ENOSPC
            else "Choose another place, "
            "or check that the folder exists and the file is neither read-only nor open elsewhere."
        )
        raise ApeError(f"{path}: cannot be written ({error.strerror or error}). {way_out}") from error


def temporary_path(folder: Path) -> Path:
    return folder / f".ape-{secrets.token_hex(8)}.tmp"


class _Draft(NamedTuple):
    file: BinaryIO
    temporary: Path
    final: Path


@contextmanager
def _draft(path: Path) -> Iterator[_Draft]:
    final = Path(os.path.realpath(path))  # through a symbolic link, not over it
    exists = final.exists()
    if exists:
        _check_replaceable(final)
    temporary = temporary_path(final.parent)
    try:
        with temporary.open("xb") as file:
            if exists:
                shutil.copymode(final, temporary)
            yield _Draft(file, temporary, final)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _check_replaceable(path: Path) -> None:
    """A rename ignores the old file's permissions, and would replace a device such as /dev/null."""
    if not path.is_file():
        raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not a regular file")
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        raise OSError(errno.EACCES, "it is read-only")
