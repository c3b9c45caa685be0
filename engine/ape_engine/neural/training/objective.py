"""The loss of some rows of a batch: post-editing, UdS's joint denoising, and an adapter's side tasks."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Indel
from torch import Tensor, nn

from ape_engine.neural.architecture import PAD
from ape_engine.neural.batches import Batch
from ape_engine.neural.dropout import Dropout
from ape_engine.neural.likelihood import likelihood
from ape_engine.neural.model import Model, Noise
from ape_engine.neural.pointer import Pieces
from ape_engine.neural.training.settings import NoiseKind, Settings

_BLIND_WEIGHT, _TAGGER_WEIGHT = 1.0, 0.3


class Share(NamedTuple):
    """What one pass takes. However a batch is cut, each row meets the same dropout and the same noise."""

    batch: Batch
    rows: range
    seed: int


class Objective(nn.Module):
    def __init__(self, model: Model, settings: Settings) -> None:
        super().__init__()
        self.model, self._settings = model, settings

    def forward(self, share: Share) -> Tensor:
        """Summed over the pieces of pe."""
        model, settings = self.model, self._settings
        rows = slice(share.rows.start, share.rows.stop)
        source, mt, pe = (column[rows] for column in share.batch)
        drop = Dropout(settings.dropout, share.seed, rows.start)
        states = model.encode_source(torch.from_numpy(source).to(model.device), drop)

        def loss(given: Pieces, noise: Noise | None = None) -> Tensor:
            encoding = model.encode_mt(states, torch.from_numpy(given).to(model.device), drop, noise)
            rated = likelihood(model, encoding, given, pe, drop)
            total = rated.loss(settings.smoothing)
            if rated.blind is not None:
                total = total - _BLIND_WEIGHT * rated.blind.sum()
            if (odds := model.suspicions(encoding)) is not None:
                total = total + _TAGGER_WEIGHT * _tagging_loss(odds, given, pe)
            return total

        if settings.noise == NoiseKind.NONE:
            return loss(mt)
        draws = draw_noise(
            settings.noise, (*share.batch.pe.shape, model.shape.width), share.seed, model.device
        )
        noise = partial(with_noise, draws=draws[rows], strength=settings.noise_strength)
        return settings.ape_weight * loss(mt) + (1 - settings.ape_weight) * loss(pe, noise)  # equation 2


def _tagging_loss(odds: Tensor, mt: Pieces, pe: Pieces) -> Tensor:
    changed = np.ones(mt.shape, np.float32)
    for row, before, after in zip(changed, mt.tolist(), pe.tolist(), strict=True):
        for kept in Indel.opcodes(before, after).as_matching_blocks():
            row[kept.a : kept.a + kept.size] = 0
    wanted, real = (torch.from_numpy(array).to(odds.device) for array in (changed, mt != PAD))
    return nn.functional.binary_cross_entropy_with_logits(odds[real], wanted[real], reduction="sum")


def draw_noise(kind: NoiseKind, shape: tuple[int, ...], seed: int, device: torch.device) -> Tensor:
    generator, draws = torch.Generator(device).manual_seed(seed), torch.empty(shape, device=device)
    if kind == NoiseKind.GAUSSIAN:
        return draws.normal_(generator=generator)
    return draws.uniform_(-1, 1, generator=generator)


def with_noise(embeddings: Tensor, pieces: Tensor, draws: Tensor, strength: float) -> Tensor:
    """UdS's equation 1, on the sum of word and position. The mean is a segment's, without its padding."""
    real = pieces != PAD
    mean = (embeddings.detach().abs().mean(2) * real).sum(1) / real.sum(1)
    return embeddings + strength * mean[:, None, None] * draws
