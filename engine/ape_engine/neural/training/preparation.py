"""Sets a run up: its vocabulary, its encoded corpus and its first weights. Or finds that it is set up."""

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from pathlib import Path

import torch

from ape_engine.errors import ApeError, UsageError
from ape_engine.formats.plain import stream_triplets, triplet_paths, write_triplets
from ape_engine.formats.reading import explained
from ape_engine.neural.architecture import END, MAX_PIECES
from ape_engine.neural.conventions import Conventions
from ape_engine.neural.folder import (
    VOCABULARY,
    WEIGHTS,
    Description,
    load_model,
    read_description,
    save_model,
)
from ape_engine.neural.model import Model
from ape_engine.neural.training.examples import encoded, write_examples
from ape_engine.neural.training.run_folder import Plan, RunFolder
from ape_engine.neural.training.settings import Settings
from ape_engine.neural.training.validation import MOST_TRIPLETS, Validation
from ape_engine.neural.vocabulary import learn_vocabulary
from ape_engine.text.segment import Triplet

_SAMPLE = 100_000  # triplets that a vocabulary is learned from
_SAMPLED_LENGTH = 1_000  # characters of each line
_TRANSLATED = 0.1  # the share of triplets with no mt from which a model learns to translate
_REPORT_EVERY = 10_000  # triplets


@dataclass(frozen=True, slots=True)
class Data:
    train: Sequence[Path]  # stems
    valid: Path
    start: Path | None = None  # the model to fine-tune
    vocabulary: Path | None = None  # the model whose vocabulary to take

    def triplets(self, progress: Callable[[int], None]) -> Iterator[Triplet]:
        for number, triplet in enumerate(chain.from_iterable(map(stream_triplets, self.train)), 1):
            if number % _REPORT_EVERY == 0:
                progress(number)
            yield triplet

    def digest(self) -> str:
        paths = [path for stem in (*self.train, self.valid) for path in triplet_paths(stem)]
        paths += [self.start / WEIGHTS] if self.start else []
        paths += [self.vocabulary / VOCABULARY] if self.vocabulary else []
        whole = hashlib.sha256()
        for path in paths:
            with explained(path), path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()


def prepare(
    run: RunFolder, data: Data, settings: Settings, digest: str, report: Callable[[str, int], None]
) -> None:
    """`report` is told of a stage, and of the triplets that it has read."""
    if run.state.exists():
        _check_same(run, settings, digest)
        return
    if data.start:
        description, model = load_model(data.start, torch.device("cpu"))
        description = replace(description, bar=None)
    else:
        description = _describe(data, settings, report)
        model = _fresh(description, settings.seed)
    triplets = data.triplets(lambda done: report("encoding", done))
    census, written = write_examples(run.examples, (encoded(t, description.vocabulary) for t in triplets))
    valid = list(islice(stream_triplets(data.valid), MOST_TRIPLETS))
    validation = Validation(valid, description.vocabulary, settings.best_by)
    for stem, count in ((data.train[0], census.triplets), (data.valid, len(validation.triplets))):
        if not count:
            raise _no_triplets(stem)
    if description.architecture.only_pe_pieces:
        if not data.start:
            model.writable[END + 1 :] = False
        model.writable[sorted(piece for piece in written if piece > END)] = True
    if census.without_mt > _TRANSLATED * census.triplets:
        description = replace(description, translates=True)
    write_triplets(run.valid, validation.triplets)
    schedule = settings.schedule_for(census.pe_pieces, fine_tuning=bool(data.start))
    run.write_plan(Plan(settings, digest, bool(data.start), census, schedule, validation.raw_ter()))
    save_model(run.model, description, model.state_dict())


def _check_same(run: RunFolder, settings: Settings, digest: str) -> None:
    plan = run.read_plan()
    old, new = asdict(plan.settings), asdict(settings)
    changes = [f"{name.replace('_', ' ')} was {old[name]}" for name in new if old[name] != new[name]]
    if changes := changes + (["the data differs"] if digest != plan.digest else []):
        raise UsageError(
            f"{run.model}: holds another run ({', '.join(changes)}). "
            "Repeat its options to resume it, or choose another --out."
        )


def _describe(data: Data, settings: Settings, report: Callable[[str, int], None]) -> Description:
    sample, words = _survey(data.triplets(lambda done: report("reading", done)))
    if not sample:
        raise _no_triplets(data.train[0])
    if data.vocabulary:
        vocabulary = read_description(data.vocabulary).vocabulary
    else:
        size, threshold = settings.vocabulary_for(words)
        vocabulary = learn_vocabulary(list(chain.from_iterable(sample)), size)
        if threshold > 1:
            triplets = data.triplets(lambda done: report("counting", done))
            vocabulary = vocabulary.without_rare(chain.from_iterable(triplets), threshold)
    return Description(
        settings.architecture(len(vocabulary)),
        vocabulary,
        Conventions.of([triplet.source for triplet in sample], settings.source_lang),
        Conventions.of([triplet.pe for triplet in sample], settings.target_lang),
    )


def _survey(triplets: Iterable[Triplet]) -> tuple[list[Triplet], int]:
    """An even sample, and about how many words there are in all, whatever the script."""
    chance, size = random.Random(0), 0  # runs that differ in their seed share a vocabulary
    sample: list[Triplet] = []
    for seen, triplet in enumerate(triplet for triplet in triplets if triplet.pe.strip()):
        size += len("".join(triplet).encode())
        place = seen if seen < _SAMPLE else chance.randrange(seen + 1)
        if place < _SAMPLE:
            sample[place : place + 1] = [Triplet(*(text[:_SAMPLED_LENGTH] for text in triplet))]
    return sample, size // 6


def _fresh(description: Description, seed: int) -> Model:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = Model(description.architecture)
        model.initialise()
    return model


def _no_triplets(stem: Path) -> ApeError:
    return ApeError(
        f"{stem}: has no triplet with a pe and lines of up to {MAX_PIECES} pieces. Give a segment to a line."
    )
