"""Gets a user's file as bytes or as text, or says why not."""

from pathlib import Path

from ape_engine.errors import ApeError

MAX_BYTES = 1 << 30

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ApeError(f"{path}: is over the limit of {MAX_BYTES >> 20} MB. Split it into smaller files.")
        return path.read_bytes()
    except FileNotFoundError as error:
        raise ApeError(f"{path}: no such file. Check the name and the folder.") from error
    except OSError as error:
        raise ApeError(
            f"{path}: cannot be read ({error.strerror}). Give a file that you may open."
        ) from error


def read_text(path: Path, encodings: tuple[str, ...] = UNICODE) -> str:
    """The file's text in whichever of `encodings` fits, without its BOM."""
    import chardet

    data = read_bytes(path)
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding="utf-8"
    )
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ApeError(
            f"{path}, line {line}: is not Unicode text. Save it as plain text in UTF-8."
        ) from error
    if "\0" in text:
        raise ApeError(f"{path}: is not plain text. Save it as plain text in UTF-8.")
    return text
