"""Sets up the training of an adapter, and sits through it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import torch

from ape_engine.errors import ApeError
from ape_engine.neural.architecture import MAX_PIECES
from ape_engine.neural.batches import Example
from ape_engine.neural.conventions import Conventions
from ape_engine.neural.folder import Description
from ape_engine.neural.pretrained.adapter import Adapter, backbone_type, halved
from ape_engine.neural.pretrained.families import read_family, spelling_of
from ape_engine.neural.pretrained.model import AdaptedModel
from ape_engine.neural.pretrained.spelling import FIRST_ROW, SPARES
from ape_engine.neural.pretrained.store import Backbone
from ape_engine.neural.pretrained.synthetic import synthesised
from ape_engine.neural.training.examples import fitting, write_examples
from ape_engine.neural.training.run_folder import Plan, RunFolder
from ape_engine.neural.training.settings import Limits, Machine, NoiseKind, Preset, Schedule, Settings
from ape_engine.neural.training.sitting import Sitting, Watcher
from ape_engine.neural.training.team import Team
from ape_engine.text.codes import without_codes
from ape_engine.text.segment import Triplet

_RANK = 16
_EPOCHS = 2  # more only learn the corpus by heart
_PEAK_RATE, _WARMUP, _DROPOUT = 1e-3, 30, 0.1
_BATCH, _LEAST_BATCH, _UPDATES_PER_EPOCH = 900, 300, 150
_PASS_BYTES = 2_400  # pieces in one pass, times the bytes of a number: t5-base then stays under 4 GB
_APE_WEIGHT = 0.8  # UdS's λ, where all MT is synthetic
_UNSPELLABLE = 0.1  # the share of a language's characters that a backbone may lack
_SYNTHESISED = 250  # segments at a time
# The greatest share of the backbone's errors in a synthetic MT. What the judge is fitted on is nearly right,
# since synthetic errors are easier to find than real ones.
_TRAINING_ERRORS, _JUDGED_ERRORS = 0.8, 0.2
_BASE_FLOP, _ENOUGH = 4e8, 2e6  # what a run takes for each character of an epoch; characters
_JUDGING = 2.3  # times as long as training on a segment


class Material(NamedTuple):
    triplets: Sequence[Triplet]
    translations: Sequence[tuple[str, str]]  # from a TM, the most wanted first
    held_back: Sequence[Triplet]  # with no mt where there are too few real post-edits

    @property
    def is_synthetic(self) -> bool:
        return not self.held_back[0].mt

    def side(self, number: int) -> list[str]:
        """The sources, or with -1 the final texts."""
        return [without_codes(row[number]) for row in chain(self.triplets, self.translations)]


def spare_memory() -> None:
    """To be called before the first product. oneDNN would keep a kernel for each of a thousand shapes,
    strewn over the heap, and the gaps between them grow to gigabytes."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")


def is_hurried(texts: Sequence[str], minutes: float, device: torch.device) -> bool:
    """Whether t5-base could not even once get through these final texts, or through enough of them."""
    rows = torch.ones(512, 768, dtype=backbone_type(device), device=device)
    weight, seconds = rows.new_ones(3072, 768), []
    for _ in range(5):
        start = time.perf_counter()
        (rows @ weight.T)[0, 0].item()
        seconds.append(time.perf_counter() - start)
    flops = 2 * len(rows) * weight.numel() / min(seconds)
    return _BASE_FLOP * min(sum(map(len, texts)), _ENOUGH) > 60 * minutes * flops


def describe_adapter(backbone: Backbone, languages: tuple[str, str], material: Material) -> Adapter:
    conventions, spares = [], []
    for side, language in enumerate(languages):
        texts = material.side(-side)
        lacking = spelling_of(backbone, side, languages).lacking(
            " ".join(text.splitlines()) for text in texts
        )
        if lacking.total() > _UNSPELLABLE * sum(map(len, texts)):
            raise ApeError(
                f"{backbone.name}: cannot spell this text in {language}. Choose another --backbone."
            )
        conventions.append(Conventions.of(texts, language))
        spares.append("".join(character for character, _ in lacking.most_common(SPARES - 1)))
    return Adapter(backbone, _RANK, conventions[0], conventions[1], (spares[0], spares[1]))


def prepare(
    run: RunFolder,
    adapter: Adapter,
    model: AdaptedModel,
    material: Material,
    seconds: float,
    progress: Callable[[int, int], None],
) -> list[Triplet]:
    """Gives the held-back triplets. `seconds` is the time in which to make MT for the TM's entries."""
    description, deadline = adapter.description(), time.monotonic() + seconds
    model.write_only(piece for _, pe in material.translations for piece in description.see("", pe)[1].pieces)
    held_back = list(material.held_back)
    if material.is_synthetic:
        held_back = synthesised(
            model, description, [(source, pe) for source, _, pe in held_back], _JUDGED_ERRORS
        )
    # Beside real post-edits, synthetic ones are marked as such (Caswell et al. 2019) by the last spare piece.
    mark = [] if material.is_synthetic else [FIRST_ROW + read_family(adapter.backbone).rows[0] + SPARES - 1]

    def examples() -> Iterator[Example | None]:
        yield from (_example(description, triplet, []) for triplet in material.triplets)
        for start in range(0, len(material.translations), _SYNTHESISED):
            if start and time.monotonic() > deadline:
                break
            progress(start, len(material.translations))
            pairs = material.translations[start : start + _SYNTHESISED]
            for triplet in synthesised(model, description, pairs, _TRAINING_ERRORS):
                yield _example(description, triplet, mark)

    census, written = write_examples(run.examples, examples())
    model.write_only(written)
    if not census.triplets:
        raise ApeError(f"No segment is short enough to train on: the most is {MAX_PIECES} pieces.")
    noise = NoiseKind.GAUSSIAN if material.is_synthetic else NoiseKind.NONE
    settings = Settings(
        Preset.UDS, copy_head=True, noise=noise, ape_weight=_APE_WEIGHT, dropout=_DROPOUT, smoothing=0, clip=1
    )
    batch = min(_BATCH, max(_LEAST_BATCH, census.pe_pieces // _UPDATES_PER_EPOCH))
    schedule = Schedule(batch, _WARMUP, _PEAK_RATE, interval=_UPDATES_PER_EPOCH, anneals=True)
    run.write_plan(Plan(settings, adapter.backbone.digest, False, census, schedule, raw_ter=0))
    return held_back


def _example(description: Description, triplet: Triplet, mark: list[int]) -> Example | None:
    source, mt = description.see(triplet.source, triplet.mt)
    return fitting(mark + source.pieces, mt.pieces, mt.encode(triplet.pe))


def adapt(run: RunFolder, model: AdaptedModel, minutes: float, judged: int, watcher: Watcher) -> None:
    """Trains `model`, or takes up where its run stopped. Time is kept back to judge `judged` segments."""
    plan = run.read_plan()
    steps = judged * plan.census.pe_pieces / plan.census.triplets / plan.schedule.batch
    limits = Limits(epochs=_EPOCHS, minutes=minutes, reserve=_JUDGING * steps)
    kind = backbone_type(model.device)
    pieces = _PASS_BYTES // kind.itemsize if model.device.type == "cpu" else None
    machine = Machine(precision=str(kind).removeprefix("torch."), pass_pieces=pieces)
    Sitting(run, model, None, machine, Team(model.device), watcher).go_on(limits)
    model.zero_grad()
    model.load_state_dict(halved(model.state_dict()))  # so that what is judged is what will be stored
