"""One model or an ensemble, part of the way through a batch: it reads output pieces and rates the next."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ape_engine.neural.copy_head import Bearings
from ape_engine.neural.model import Classifier, Decoded, Encoding, Layout, Model
from ape_engine.neural.pointer import Pieces, Trail, follow


class Ensemble:
    """Models with one vocabulary, whose weights no longer change. Their probabilities are averaged."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.models = models
        self.device = models[0].device
        with torch.inference_mode():
            self.classifiers = [model.classifier() for model in models]

    def encode(self, source: Pieces, mt: Pieces) -> list[Encoding]:
        sources, mts = (torch.from_numpy(rows).to(self.device) for rows in (source, mt))
        return [model.encode_mt(model.encode_source(sources), mts) for model in self.models]


class Reader:
    """Holds the key-value cache. Each segment has `copies` rows, side by side."""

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
        self._pasts = [model.new_pasts() for model in ensemble.models]
        self._points = bool(edit_penalty) or any(model.copy_head for model in ensemble.models)
        self._before: Trail | None = None
        self._trail: Trail | None = None  # of the last read
        self.mt = mt.repeat(copies, 0)
        self.length = self.passes = 0

    def read(self, output: Pieces) -> Tensor:
        """(rows, pieces, vocabulary): the probabilities after each piece, lowered by any edit penalty."""
        bearings = None
        if self._points:
            self._before = self._trail and self._trail.at(-1)
            self._trail = follow(self.mt, output, self._before)
            bearings = Bearings.of(self._trail, self._ensemble.device)
        pieces, rated = self._tensor(output), []
        layout = Layout.in_turn(self.length, output.shape[1], pieces.device)
        for number, model in enumerate(self._ensemble.models):
            decoded = model.decode(
                self._encodings[number], pieces, bearings, pasts=self._pasts[number], layout=layout
            )
            rated.append(self._probabilities(model, decoded, self._ensemble.classifiers[number]))
        self.length, self.passes = self.length + output.shape[1], self.passes + 1
        chances = rated[0] if len(rated) == 1 else torch.stack(rated).mean(0)
        return self._penalised(chances, self._trail) if self._edit_penalty and self._trail else chances

    def rewind(self, length: int) -> None:
        """Forgets the end of the last read, but never all of it."""
        if self._trail:
            self._trail = self._trail.at(length - self.length - 1)
        for past in (past for pasts in self._pasts for past in pasts):
            past.rewind(length)
        self.length = length

    def select(self, rows: Pieces, segments: Pieces | None = None) -> None:
        """Goes on with these rows. `segments` are theirs, and are needed only when some are finished."""
        self.mt = self.mt[rows]
        self._trail = self._trail and self._trail.at(slice(None), rows)
        chosen = self._tensor(rows)
        for past in (past for pasts in self._pasts for past in pasts):
            past.select(chosen)
        if segments is not None:
            self._encodings = [encoding.select(self._tensor(segments)) for encoding in self._encodings]

    def _probabilities(self, model: Model, decoded: Decoded, classifier: Classifier) -> Tensor:
        logits = (decoded.vectors.to(classifier.weight.dtype) @ classifier.weight.T).float() + classifier.bias
        if decoded.translation:
            logits = logits.log_softmax(2)
        if decoded.copies is not None:
            logits = torch.cat([logits, decoded.copies], 2)
        shares, written = logits.softmax(2), len(classifier.pieces)
        table = shares.new_zeros((*shares.shape[:2], model.shape.vocabulary))
        table.scatter_(2, classifier.pieces.expand(*shares.shape[:2], -1), shares[:, :, :written])
        if decoded.copies is not None:
            copied = self._tensor(self.mt)[:, None].expand(decoded.copies.shape)
            table.scatter_add_(2, copied, shares[:, :, written:])
        return table

    def _penalised(self, chances: Tensor, trail: Trail) -> Tensor:
        """To leave the mt costs the penalty, once for each edit."""
        factors = self._tensor(np.exp(trail.in_step() * np.float32(-self._edit_penalty)))[:, :, None]
        kept = self._tensor(np.take_along_axis(self.mt, trail.positions(), 1))[:, :, None]
        return (chances * factors).scatter_(2, kept, chances.gather(2, kept))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._ensemble.device)
