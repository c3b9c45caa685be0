"""What several benchmarks share: real segments in any number, a file of them, and a stopwatch."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape

from ape_engine import Triplet
from ape_engine.formats.plain import read_triplets

COMMANDS = Path(sys.executable).parent
SETS = ("wmt19-en-de-nmt", "mlqe-en-de", "wmt20-en-de")
_LONG_WORD = re.compile(r"\w{7,}")


def supply(corpora: Path) -> Iterator[Triplet]:
    """The English-German training sets, then copies with other word endings, so that rules keep growing."""
    real = [triplet for name in SETS for triplet in read_triplets(corpora / name / "train")]
    yield from real
    for copy in count(1):
        ending = chr(ord("a") + copy % 26) + chr(ord("a") + copy // 26 % 26)
        yield from (
            Triplet(*(_LONG_WORD.sub(rf"\g<0>{ending}", text) for text in triplet)) for triplet in real
        )


def write_xliff(path: Path, triplets: Iterable[Triplet], name: str = "job") -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(
            '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
            f'<file original="{name}" source-language="en" target-language="de"><body>\n'
        )
        file.writelines(
            f'<trans-unit id="{n}"><source>{escape(source)}</source>'
            f"<target>{escape(mt)}</target></trans-unit>\n"
            for n, (source, mt, _) in enumerate(triplets)
        )
        file.write("</body></file></xliff>")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
