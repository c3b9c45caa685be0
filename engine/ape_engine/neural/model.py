"""The one model behind Transference (Pal et al. 2019) and UdS (Xu et al. 2019).

    src ──► source encoder ──────────────┐ (UdS only)
                  │                      ▼
    mt ───► mt encoder, unmasked ──► decoder ──► pe

Segments are rows of piece ids that close with `END` and are padded with `PAD`.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ape_engine.neural.architecture import END, MAX_PIECES, PAD, Architecture, Build
from ape_engine.neural.copy_head import Bearings, CopyHead
from ape_engine.neural.dropout import NO_DROPOUT, Dropout
from ape_engine.neural.layers import Memory, Past, Stack, States

Noise = Callable[[Tensor, Tensor], Tensor]  # embeddings and their pieces to noisy embeddings
LONGEST_OUTPUT = 2 * MAX_PIECES


class Encoding(NamedTuple):
    """All that the decoder reads of a batch of segments."""

    mt: States
    pieces: Tensor  # of the mt
    memories: list[list[Memory]]

    def select(self, segments: Tensor) -> "Encoding":
        memories = [[memory.select(segments) for memory in block] for block in self.memories]
        return Encoding(States(*(part[segments] for part in self.mt)), self.pieces[segments], memories)


class Layout(NamedTuple):
    """Where the pieces that the decoder reads stand, and which of them see which."""

    positions: Tensor  # (rows or 1, pieces)
    key_positions: Tensor  # (rows or 1, earlier pieces and these)
    mask: Tensor | None  # (rows or 1, 1, pieces, keys): 0, or -inf for what is hidden

    @classmethod
    def in_turn(cls, start: int, length: int, device: torch.device) -> "Layout":
        keys = torch.arange(start + length, device=device)[None]
        mask = torch.full((1, 1, length, start + length), -math.inf, device=device).triu(start + 1)
        return cls(keys[:, start:], keys, mask if length > 1 else None)


class Translation(NamedTuple):
    """What a pretrained model's decoder would write next if it had not seen the mt."""

    vectors: Tensor  # (rows, pieces, width)
    totals: Tensor  # (rows, pieces): the log of the sum of its exponentiated logits


class Decoded(NamedTuple):
    vectors: Tensor  # (rows, pieces, width)
    copies: Tensor | None  # (rows, pieces, mt positions): the copy head's logits
    translation: Translation | None = None  # with one, `copies` stand beside log-probabilities, not logits


class Classifier(NamedTuple):
    """The output layer over the pieces that may be written. To leave a row out equals a bias of -10³²."""

    pieces: Tensor
    weight: Tensor
    bias: Tensor
    quick: nn.Module | None = None  # the same layer, where it is no longer trained

    def logits(self, vectors: Tensor) -> Tensor:
        if self.quick:
            logits: Tensor = self.quick(vectors)
            return logits
        return (vectors.to(self.weight.dtype) @ self.weight.T).float() + self.bias


class Model(nn.Module):
    writable: Tensor  # (vocabulary,) of bool
    positions: Tensor

    def __init__(self, shape: Architecture, build: Build | None = None) -> None:
        super().__init__()
        self.shape, build = shape, build or Build()
        # Keyed by role, so that a tied matrix is one parameter and is stored once.
        roles = ["target"] if shape.tied else ["source", "target", "classifier"]
        self.embeddings = nn.ParameterDict(
            {role: torch.empty(shape.vocabulary, shape.width) for role in roles}
        )
        self.output_bias = nn.Parameter(torch.zeros(shape.vocabulary))
        self.source_encoder = Stack(shape, shape.source_layers, 0, build)
        self.mt_encoder = Stack(shape, shape.mt_layers, 1, build)
        self.decoder = Stack(shape, shape.decoder_layers, 1 + shape.decoder_reads_source, build)
        self.copy_head = CopyHead(shape.width) if shape.copy_head else None
        self.register_buffer("writable", torch.arange(shape.vocabulary, device="cpu") >= END)
        self.register_buffer("positions", sinusoids(LONGEST_OUTPUT + 1, shape.width), persistent=False)

    def initialise(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.normal_(module.weight, std=(2 * module.in_features) ** -0.5)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)
        for matrix in self.embeddings.values():
            nn.init.normal_(matrix, std=(2 * self.shape.width) ** -0.5)
        if self.copy_head:
            self.copy_head.start_as_copier()

    @property
    def device(self) -> torch.device:
        return self.output_bias.device

    def embedding(self, role: str) -> Tensor:
        """The matrix for "source", for "target" (mt and pe) or for "classifier"."""
        matrix: Tensor = self.embeddings["target" if self.shape.tied else role]
        return matrix

    def embed(self, pieces: Tensor, role: str, positions: Tensor | None = None) -> Tensor:
        words = nn.functional.embedding(pieces, self.embedding(role))
        places = self.positions[: pieces.shape[1]] if positions is None else self.positions[positions]
        return torch.add(places, words, alpha=self.shape.width**0.5)

    def encode_source(self, source: Tensor, drop: Dropout = NO_DROPOUT) -> States:
        mask = padding_mask(source)
        stack = self.source_encoder
        return States(stack(self.embed(source, "source"), mask, stack.remember(), drop), mask)

    def encode_mt(
        self, source: States, mt: Tensor, drop: Dropout = NO_DROPOUT, noise: Noise | None = None
    ) -> Encoding:
        x, mask = self.embed(mt, "target"), padding_mask(mt)
        x = self.mt_encoder(noise(x, mt) if noise else x, mask, self.mt_encoder.remember(source), drop)
        states = States(x, mask)
        read = (source, states) if self.shape.decoder_reads_source else (states,)
        return Encoding(states, mt, self.decoder.remember(*read))

    def decode(
        self,
        encoding: Encoding,
        output: Tensor,
        bearings: Bearings | None,
        drop: Dropout = NO_DROPOUT,
        pasts: Sequence[Past] | None = None,
        layout: Layout | None = None,
    ) -> Decoded:
        """Reads `output`, which follows the pieces in `pasts`. Only a copy head needs `bearings`."""
        layout = layout or Layout.in_turn(0, output.shape[1], self.device)
        x = self.embed(output, "target", layout.positions)
        if self.copy_head and bearings:
            x = x + self.copy_head.hint(encoding.mt, bearings)
        x = self.decoder(x, layout.mask, encoding.memories, drop, pasts)
        return Decoded(x, self.copy_head(x, encoding.mt, bearings) if self.copy_head else None)

    @property
    def past_layers(self) -> int:
        """How many `pasts` it decodes with."""
        return self.shape.decoder_layers

    def logits_of(self, vectors: Tensor, pieces: Tensor) -> Tensor:
        """(rows, vectors, pieces): the classifier's logits for each row's own pieces, writable or not."""
        rows = self.embedding("classifier")[pieces].float()
        return torch.baddbmm(self.output_bias[pieces][:, None], vectors.float(), rows.mT)

    def suspicions(self, encoding: Encoding) -> Tensor | None:
        """(segments, mt positions): the log-odds that a piece gets changed, if the model has a tagger."""
        return None

    def classifier(self) -> Classifier:
        pieces = self.writable.nonzero()[:, 0]
        weight = self.embedding("classifier").index_select(0, pieces)
        return Classifier(pieces, weight, self.output_bias.index_select(0, pieces))


def padding_mask(pieces: Tensor) -> Tensor:
    return torch.where(pieces == PAD, -math.inf, 0.0)[:, None, None]


def sinusoids(length: int, width: int) -> Tensor:
    rates = 10_000 ** -(torch.arange(0, width, 2, device="cpu") / width)
    angles = torch.arange(length, device="cpu")[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)
