"""The presets and sizes, and how they are fitted to a corpus."""

import math
from dataclasses import dataclass
from enum import StrEnum

from ape_engine.neural.architecture import Architecture

MOST_PIECES = 65_535  # in a vocabulary


class Preset(StrEnum):
    TRANSFERENCE = "transference"
    UDS = "uds"


class Size(StrEnum):
    TINY = "tiny"
    SMALL = "small"
    BASE = "base"


class NoiseKind(StrEnum):
    NONE = "none"
    GAUSSIAN = "gaussian"
    UNIFORM = "uniform"


class Measure(StrEnum):
    LOSS = "loss"
    TER = "ter"


@dataclass(frozen=True, slots=True)
class Schedule:
    batch: int  # pieces of pe in an update, at least
    warmup: int  # steps
    peak_rate: float
    interval: int  # steps between checkpoints
    anneals: bool = False  # the rate falls evenly to zero at the run's limit

    def rate(self, step: int, steps_left: float = math.inf) -> float:
        """The Noam schedule. Vaswani et al.'s equation 3 is this with a peak of (width × warm-up)^-0.5."""
        if self.anneals:
            return self.peak_rate * min(step / self.warmup, 1) * (1 - step / (step + steps_left))
        return self.peak_rate * min(step / self.warmup, math.sqrt(self.warmup / step))


@dataclass(frozen=True, slots=True)
class _Dimensions:
    width: int
    hidden: int
    heads: int
    layers: int
    most_pieces: int
    schedule: Schedule  # for ample data


_SIZES = {
    Size.TINY: _Dimensions(128, 512, 4, 2, 8_000, Schedule(1_200, 300, 3e-3, 200)),
    Size.SMALL: _Dimensions(256, 1024, 4, 3, 16_000, Schedule(4_000, 1_000, 1.5e-3, 500)),
    Size.BASE: _Dimensions(
        512, 2048, 8, 6, MOST_PIECES, Schedule(25_000, 8_000, (512 * 8_000) ** -0.5, 1_500)
    ),
}
# The size of the vocabulary, and how often a piece must occur.
_VOCABULARIES = {Preset.TRANSFERENCE: (28_000, 0), Preset.UDS: (40_000, 50)}
_PIECES_PER_ROOT = 5  # a vocabulary grows with the root of its corpus's words
_UPDATES_PER_EPOCH, _LEAST_BATCH, _LEAST_STEPS = 400, 400, 100
_FINE_TUNING = 0.25  # of the peak rate


@dataclass(frozen=True, slots=True)
class Settings:
    """What decides a run's result. None stands for a value that follows from the size and the data."""

    preset: Preset = Preset.TRANSFERENCE
    size: Size = Size.TINY
    copy_head: bool = False
    noise: NoiseKind = NoiseKind.NONE
    noise_strength: float = 0.2
    ape_weight: float = 0.5  # UdS's λ
    dropout: float = 0.1
    smoothing: float = 0.1
    clip: float | None = None  # the gradient's greatest norm
    vocabulary: int | None = None
    batch: int | None = None
    warmup: int | None = None
    peak_rate: float | None = None
    interval: int | None = None
    best_by: Measure = Measure.LOSS
    keep_order: bool = False  # in the first epoch, for a corpus sorted by relevance
    seed: int = 1
    source_lang: str = ""
    target_lang: str = ""

    def architecture(self, vocabulary: int) -> Architecture:
        size, is_uds = _SIZES[self.size], self.preset == Preset.UDS
        return Architecture(
            vocabulary,
            size.width,
            size.hidden,
            size.heads,
            source_layers=size.layers,
            mt_layers=size.layers,
            decoder_layers=size.layers,
            decoder_reads_source=is_uds,
            tied=is_uds,
            only_pe_pieces=is_uds,
            copy_head=self.copy_head,
        )

    def vocabulary_for(self, words: int) -> tuple[int, int]:
        """The size and the frequency threshold: the paper's, or less of both where the data is small."""
        papers, threshold = _VOCABULARIES[self.preset]
        fitting = int(_PIECES_PER_ROOT * math.sqrt(words))
        size = self.vocabulary or min(papers, _SIZES[self.size].most_pieces, max(fitting, 1_000))
        return size, threshold * min(fitting, size, papers) // papers

    def schedule_for(self, pieces: int, fine_tuning: bool) -> Schedule:
        """`pieces` is the length of all pe together."""
        usual = _SIZES[self.size].schedule
        batch, warmup, interval = usual.batch, usual.warmup, usual.interval
        if self.size != Size.BASE or fine_tuning:
            batch = self.batch or min(batch, max(_LEAST_BATCH, pieces // _UPDATES_PER_EPOCH))
            epoch = pieces // batch
            warmup = min(warmup, max(_LEAST_STEPS, epoch // 4 if fine_tuning else epoch))
            interval = min(interval, max(_LEAST_STEPS, epoch // (4 if fine_tuning else 2)))
        peak_rate = self.peak_rate or usual.peak_rate * (_FINE_TUNING if fine_tuning else 1)
        return Schedule(self.batch or batch, self.warmup or warmup, peak_rate, self.interval or interval)


def kind_of(architecture: Architecture) -> tuple[Preset, Size]:
    """The preset and the size that are nearest to a model's."""
    size = min(_SIZES, key=lambda size: abs(_SIZES[size].width - architecture.width))
    return Preset.UDS if architecture.decoder_reads_source else Preset.TRANSFERENCE, size


@dataclass(frozen=True, slots=True)
class Limits:
    """When to stop. They count over all sittings, and may be raised to go on with a finished run."""

    steps: int | None = None
    epochs: int | None = None
    minutes: float | None = None
    patience: int = 10  # checkpoints in a row that bring no new best
    reserve: float = 0.0  # so many steps' time is kept back from `minutes`, up to half, for what follows


@dataclass(frozen=True, slots=True)
class Machine:
    """How to compute. This may change between sittings."""

    device: str = "auto"
    precision: str = "auto"
    pass_pieces: int | None = None  # of pe in one forward and backward pass
