"""Gets a user's file as bytes or as text, or says why not."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, FileIO, TextIOWrapper
from pathlib import Path

from ape_engine.errors import ApeError

MAX_BYTES = 1 << 30
LONGEST_LINE = 1 << 24  # characters
_HEAD = 1 << 16  # bytes that tell a streamed file's encoding

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def check_size(path: Path) -> None:
    """For a file that will be held in memory."""
    with explained(path):
        if path.stat().st_size > MAX_BYTES:
            raise ApeError(f"{path}: is over the limit of {MAX_BYTES >> 20} MB. Split it into smaller files.")


def read_bytes(path: Path) -> bytes:
    check_size(path)
    with explained(path):
        return path.read_bytes()


def read_text(path: Path, encodings: tuple[str, ...] = UNICODE) -> str:
    """The file's text in whichever of `encodings` fits, without its BOM."""
    data = read_bytes(path)
    try:
        return _plain(path, data.decode(_encoding(data, encodings)))
    except UnicodeDecodeError as error:
        raise _not_unicode(path, error, 0) from error


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of a Unicode file of any size. Where they end in LF, a lone CR is text, as for `wc -l`."""
    with explained(path), BufferedReader(FileIO(path), _HEAD) as file:
        head = file.peek(_HEAD)
        encoding = _encoding(head, UNICODE)
        start = head.decode(encoding, "ignore")
        newline = "\r" if "\r" in start and "\n" not in start else "\n"
        text, number = TextIOWrapper(file, encoding, newline=newline), 0
        try:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise ApeError(
                        f"{path}, line {number}: is over the limit of {LONGEST_LINE:,} characters. "
                        "Give one segment to a line."
                    )
                yield _plain(path, line.rstrip("\r\n"))
        except UnicodeDecodeError as error:
            raise _not_unicode(path, error, number) from error


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise ApeError(f"{path}: no such file. Check the name and the folder.") from error
    except OSError as error:
        raise ApeError(
            f"{path}: cannot be read ({error.strerror}). Give a file that you may open."
        ) from error


def _encoding(data: bytes, encodings: tuple[str, ...]) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"


def _plain(path: Path, text: str) -> str:
    if "\0" in text:
        raise ApeError(f"{path}: is not plain text. Save it as plain text in UTF-8.")
    return text


def _not_unicode(path: Path, error: UnicodeDecodeError, lines_before: int) -> ApeError:
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return ApeError(f"{path}, line {line}: is not Unicode text. Save it as plain text in UTF-8.")
