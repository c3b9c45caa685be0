"""The data of the papers' recipes: real triplets split in two, and synthetic ones cleaned and prepared."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.formats.plain import stream_triplets, triplet_paths, write_triplets
from ape_engine.neural.corpus import mixing
from ape_engine.neural.corpus.cleaning import Cleaning, cleaned
from ape_engine.neural.corpus.edit_statistics import learn_edits
from ape_engine.neural.corpus.noise import noised
from ape_engine.neural.corpus.preparation import Preparation, prepared, truecasers
from ape_engine.neural.corpus.selection import Selection, selected
from ape_engine.neural.corpus.streams import count_triplets
from ape_engine.text.scores import looks_tokenised
from ape_engine.text.segment import Triplet

_VALID, _REAL = 1_442, 13_442  # Transference validates on what follows its first 12,000
_NEAREST = 4 / 6.5  # transference4M's share of the cleaned synthetic data
_FEWEST = 20


@dataclass(frozen=True, slots=True)
class Corpora:
    real: Path
    dev: Path  # only ever scored
    synthetic: Sequence[Path] = ()  # with none, errors like the real ones are added to the real post-edits


class Pantry:
    """Makes each stem in `folder` when it is first asked for. One that is there already is kept."""

    def __init__(
        self, folder: Path, corpora: Corpora, steps: Preparation, say: Callable[[str], None]
    ) -> None:
        self._folder, self._corpora, self._steps, self._say = folder, corpora, steps, say
        size = count_triplets(corpora.real)
        if size < _FEWEST:
            raise ApeError(f"{corpora.real}: has {size} triplets, and a recipe needs {_FEWEST}. Give more.")
        self._trained = size - min(_VALID, size * _VALID // _REAL)
        self._casers = truecasers(corpora.real, steps, folder / "truecaser")

    def train(self) -> Path:
        return self._made("train", lambda: self._real(0, self._trained))

    def valid(self) -> Path:
        return self._made("valid", lambda: self._real(self._trained, None))

    def synthetic(self) -> Path:
        return self._made("synthetic", self._synthetic)

    def by_relevance(self) -> Path:
        return self._made(
            "sorted", lambda: selected(self.synthetic(), self.train(), Selection(), self._folder)
        )

    def nearest(self) -> Path:
        stem = self.by_relevance()
        return self._made("nearest", lambda: mixing.first(stem, round(_NEAREST * count_triplets(stem))))

    def mixed(self) -> Path:
        """UdS repeats the real data 20 times, but here never so often that it outweighs the synthetic."""
        real, synthetic = self.train(), self.synthetic()
        times = min(mixing.UPSAMPLING, max(1, count_triplets(synthetic) // self._trained))
        return self._made("mixed", lambda: mixing.mixed([real], [synthetic], times))

    def _real(self, start: int, stop: int | None) -> Iterable[Triplet]:
        """A shared task's data comes tokenised and truecased, and is scored that way."""
        stem = self._corpora.real
        triplets = islice(stream_triplets(stem), start, stop)
        if looks_tokenised(triplet.pe for triplet in stream_triplets(stem)):
            return prepared(triplets, replace(self._steps, normalise=False, tokenised=True))
        return prepared(triplets, self._steps, self._casers)

    def _synthetic(self) -> Iterable[Triplet]:
        corpora, steps, dropped = self._corpora, self._steps, Counter[str]()
        held_out = chain(
            stream_triplets(corpora.dev), islice(stream_triplets(corpora.real), self._trained, None)
        )
        given: Iterable[Triplet] = chain.from_iterable(
            prepared(stream_triplets(stem), steps, self._casers) for stem in corpora.synthetic
        )
        if not corpora.synthetic:
            pairs = ((source, pe) for source, _, pe in stream_triplets(self.train()))
            given = noised(pairs, learn_edits(stream_triplets(self.train()), 0), 0)
        cleaning = Cleaning(steps.source_lang, steps.target_lang)
        with closing(
            cleaned(given, cleaning, self._folder, (each.source for each in held_out), dropped)
        ) as kept:
            yield from kept
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())
        self._say(f"Cleaning dropped: {reasons or 'nothing'}.")

    def _made(self, name: str, triplets: Callable[[], Iterable[Triplet]]) -> Path:
        stem = self._folder / name
        if not all(path.exists() for path in triplet_paths(stem)):
            write_triplets(stem, triplets())
            self._say(f"{stem}: {count_triplets(stem):,} triplets.")
        return stem
