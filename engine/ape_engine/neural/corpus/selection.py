"""Ranks a general corpus by how near it is to a domain: Transference's equation 1."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ape_engine.errors import ApeError
from ape_engine.formats.plain import stream_triplets
from ape_engine.neural.corpus.ngrams import Floats, Lexicon, NgramModel
from ape_engine.neural.corpus.scratch import scratch_database
from ape_engine.neural.corpus.streams import Progress, batches, read_corpus, sample
from ape_engine.text.segment import Triplet

IN_DOMAIN_SAMPLE = 50_000  # triplets
_BATCH = 2000


@dataclass(frozen=True, slots=True)
class Selection:
    top: int | None = None  # by default all, sorted
    absolute: bool = False  # as the paper prints it, which ranks very near and very far text alike
    order: int = 2  # of the n-grams, up to `ngrams.MAX_ORDER`
    seed: int = 0


def selected(
    stem: Path, in_domain: Path, selection: Selection, scratch: Path, progress: Progress | None = None
) -> Generator[Triplet, None, None]:
    """The triplets of `stem`, nearest first. `scratch` is a folder with room for a copy of them."""
    with scratch_database(scratch) as database:
        database.execute("CREATE TABLE texts (line INTEGER PRIMARY KEY, src, mt, pe)")
        # Kept in order as it grows, because ORDER BY would spill into the system's temporary folder.
        database.execute("CREATE TABLE ranks (score, line, PRIMARY KEY (score, line)) WITHOUT ROWID")
        for batch in batches(enumerate(scored(stem, in_domain, selection, progress)), _BATCH):
            texts = ((line, *triplet) for line, (_, triplet) in batch)
            database.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", texts)
            database.executemany(
                "INSERT INTO ranks VALUES (?, ?)", ((score, line) for line, (score, _) in batch)
            )
        query = "SELECT src, mt, pe FROM ranks CROSS JOIN texts USING (line) ORDER BY score, ranks.line"
        for rank, row in enumerate(database.execute(query), 1):
            yield Triplet(*row)
            if rank == selection.top:
                break


def scored(
    stem: Path, in_domain: Path, selection: Selection, progress: Progress | None = None
) -> Iterator[tuple[float, Triplet]]:
    """Each triplet of `stem` in turn, with its score. Lower is nearer."""
    columns = _columns(stem, in_domain, selection)
    for batch in batches(read_corpus(stem, progress), _BATCH):
        differences = np.array([column.differences(batch) for column in columns])  # [3, batch]
        scores = (np.abs(differences) if selection.absolute else differences).sum(axis=0)
        yield from zip(scores.tolist(), batch, strict=True)


class _Column:
    """The language models of src, mt or pe.

    A model finds the lines that it was trained on too likely. So there are two general ones, from the
    even and from the odd lines, and each scores the other's lines.
    """

    def __init__(self, column: int, near: list[Triplet], halves: list[list[Triplet]], order: int) -> None:
        self._column = column
        self._lexicon = lexicon = Lexicon(triplet[column] for triplet in near)
        self._near, self._even, self._odd = (
            NgramModel(lexicon.encode(triplet[column] for triplet in triplets), lexicon.size, order)
            for triplets in (near, *halves)
        )

    def differences(self, batch: Sequence[Triplet]) -> Floats:
        """H(text, in-domain) − H(text, general), for a batch that starts on an even line."""
        differences = np.empty(len(batch))
        for parity, general in enumerate((self._odd, self._even)):
            if half := batch[parity::2]:
                lines = self._lexicon.encode(triplet[self._column] for triplet in half)
                differences[parity::2] = self._near.cross_entropy(lines) - general.cross_entropy(lines)
        return differences


def _columns(stem: Path, in_domain: Path, selection: Selection) -> list[_Column]:
    near = sample(stream_triplets(in_domain), IN_DOMAIN_SAMPLE, selection.seed)
    if not near:
        raise ApeError(f"{in_domain}.src: is empty. Give the triplets of the domain to select for.")
    halves = _halves(stream_triplets(stem), len(near), selection.seed)
    return [_Column(column, near, halves, selection.order) for column in range(3)]


def _halves(triplets: Iterable[Triplet], size: int, seed: int) -> list[list[Triplet]]:
    pairs = sample(batches(triplets, 2), size, seed)
    return [[pair[parity] for pair in pairs if parity < len(pair)] for parity in (0, 1)]
