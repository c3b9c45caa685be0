"""One model or an ensemble, part of the way through a batch: it reads output pieces and rates the next."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ape_engine.neural.copy_head import Bearings
from ape_engine.neural.layers import Past
from ape_engine.neural.model import Decoded, Encoding, Layout, Model
from ape_engine.neural.pointer import Pieces, Trail, follow


class Ensemble:
    """Models with one vocabulary, whose weights no longer change. Their probabilities are averaged."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.models, self.device = models, models[0].device
        self.points = any(model.copy_head for model in models)
        with torch.inference_mode():
            self._classifiers = [model.classifier() for model in models]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def encode(self, source: Pieces, mt: Pieces) -> list[Encoding]:
        return [
            model.encode_mt(model.encode_source(self.tensor(source)), self.tensor(mt))
            for model in self.models
        ]

    def rate(
        self,
        encodings: Sequence[Encoding],
        output: Pieces,
        bearings: Bearings | None,
        pasts: Sequence[Sequence[Past]],
        layout: Layout,
        wanted: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """(rows, pieces, vocabulary): the probabilities after each piece.

        Then (rows, pieces): the log-probability of each `wanted` piece by the models' translation, or else 0.
        """
        pieces, rated, blind = self.tensor(output), [], []
        for number, (model, encoding) in enumerate(zip(self.models, encodings, strict=True)):
            decoded = model.decode(encoding, pieces, bearings, pasts=pasts[number], layout=layout)
            rated.append(self._probabilities(number, decoded, encoding.pieces))
            if decoded.translation and wanted is not None:
                vectors, totals = decoded.translation
                logits = model.logits_of(vectors.flatten(0, 1)[:, None], wanted.view(-1, 1))
                blind.append(logits.view(totals.shape) - totals)
        return (
            rated[0] if len(rated) == 1 else torch.stack(rated).mean(0),
            torch.stack(blind).logsumexp(0) - math.log(len(blind))
            if blind
            else rated[0].new_zeros(pieces.shape),
        )

    def _probabilities(self, number: int, decoded: Decoded, mt: Tensor) -> Tensor:
        classifier = self._classifiers[number]
        logits = classifier.logits(decoded.vectors)
        if decoded.translation:
            logits = logits.log_softmax(2)
        if decoded.copies is not None:
            logits = torch.cat([logits, decoded.copies], 2)
        shares, written = logits.softmax(2), len(classifier.pieces)
        table = shares.new_zeros((*shares.shape[:2], self.models[number].shape.vocabulary))
        table.scatter_(2, classifier.pieces.expand(*shares.shape[:2], -1), shares[:, :, :written])
        if decoded.copies is not None:
            copied = mt.repeat_interleave(len(shares) // len(mt), 0)[:, None].expand(decoded.copies.shape)
            table.scatter_add_(2, copied, shares[:, :, written:])
        return table


def penalised(chances: Tensor, kept: Pieces, in_step: np.ndarray, penalty: float) -> Tensor:
    """To leave the mt costs the penalty, once for each edit. `kept` are the mt's pieces at the pointer."""
    arrays = np.exp(in_step * np.float32(-penalty)), kept
    factors, pieces = (torch.from_numpy(array).to(chances.device)[:, :, None] for array in arrays)
    return (chances * factors).scatter_(2, pieces, chances.gather(2, pieces))


class Reader:
    """Holds the key-value cache of rows that go on in step. Each segment has `copies` rows, side by side."""

    def __init__(
        self,
        ensemble: Ensemble,
        source: Pieces,
        mt: Pieces,
        edit_penalty: float = 0.0,
        copies: int = 1,
        encodings: Sequence[Encoding] = (),
    ) -> None:
        """`encodings` are the ensemble's of these segments, where the caller has them."""
        self._ensemble, self._edit_penalty = ensemble, edit_penalty
        self._encodings = encodings or ensemble.encode(source, mt)
        self._pasts = [[Past() for _ in range(model.past_layers)] for model in ensemble.models]
        self._trail: Trail | None = None  # of the last read
        self._mt = mt.repeat(copies, 0)
        self.length = self.passes = 0

    def read(self, output: Pieces) -> Tensor:
        """(rows, pieces, vocabulary): the probabilities after each piece, lowered by any edit penalty."""
        ensemble, bearings = self._ensemble, None
        if self._edit_penalty or ensemble.points:
            self._trail = follow(self._mt, output, self._trail)
            bearings = Bearings.of(self._trail, ensemble.device)
        layout = Layout.in_turn(self.length, output.shape[1], ensemble.device)
        chances, _ = ensemble.rate(self._encodings, output, bearings, self._pasts, layout)
        self.length, self.passes = self.length + output.shape[1], self.passes + 1
        if not (self._edit_penalty and self._trail):
            return chances
        kept = np.take_along_axis(self._mt, self._trail.positions(), 1)
        return penalised(chances, kept, self._trail.in_step(), self._edit_penalty)

    def select(self, rows: Pieces, segments: Pieces | None = None) -> None:
        """Goes on with these rows. `segments` are theirs, and are needed only when some are finished."""
        self._mt = self._mt[rows]
        self._trail = self._trail and Trail(*(part[:, rows] for part in self._trail))
        chosen = self._ensemble.tensor(rows)
        for past in (past for pasts in self._pasts for past in pasts):
            past.select(chosen)
        if segments is not None:
            self._encodings = [each.select(self._ensemble.tensor(segments)) for each in self._encodings]
