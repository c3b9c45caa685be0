"""Writes a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from ape_engine.errors import ApeError


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Replaces `path` in one step, so that a failure or a kill leaves the old file as it was."""
    try:
        _replace(Path(os.path.realpath(path)), chunks)  # through a symbolic link, not over it
    except OSError as error:
        raise ApeError(
            f"{path}: cannot be written ({error.strerror or error}). Choose another place, "
            "or check that the folder exists and the file is neither read-only nor open elsewhere."
        ) from error


def _replace(path: Path, chunks: Iterable[bytes]) -> None:
    exists = path.exists()
    if exists:
        _check_replaceable(path)
    temporary = path.with_name(f".ape-{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            if exists:
                shutil.copymode(path, temporary)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _check_replaceable(path: Path) -> None:
    """A rename ignores the old file's permissions, and would replace a device such as /dev/null."""
    if not path.is_file():
        raise OSError(errno.EINVAL, "it is a folder" if path.is_dir() else "it is not a regular file")
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        raise OSError(errno.EACCES, "it is read-only")
