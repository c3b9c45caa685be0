"""Transformer blocks. One kind serves all three stacks: they differ in their masks and in what they read."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ape_engine.neural.architecture import Architecture
from ape_engine.neural.dropout import Dropout


class Memory(NamedTuple):
    """Another stack's output, as one attention reads it."""

    keys: Tensor  # (segments, heads, length, head width)
    values: Tensor
    mask: Tensor  # (segments, 1, 1, length): 0, or -inf for padding

    def select(self, segments: Tensor) -> "Memory":
        return Memory(*(part[segments] for part in self))


class Past:
    """The keys and values of the pieces that one decoder block has read."""

    def __init__(self) -> None:
        self._pairs: Tensor | None = None  # (2, rows, heads, length, head width)

    def extend(self, pairs: Tensor) -> Tensor:
        self._pairs = pairs if self._pairs is None else torch.cat([self._pairs, pairs], 3)
        return self._pairs

    def select(self, rows: Tensor) -> None:
        if self._pairs is not None:
            self._pairs = self._pairs.index_select(1, rows)

    def rewind(self, length: int) -> None:
        if self._pairs is not None:
            self._pairs = self._pairs[:, :, :, :length]


class SelfAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.inputs = nn.Linear(shape.width, 3 * shape.width)
        self.output = nn.Linear(shape.width, shape.width)

    def forward(self, x: Tensor, mask: Tensor | None, past: Past | None) -> Tensor:
        parts = self.inputs(self.norm(x)).unflatten(2, (3, self.heads, -1))
        queries, keys, values = (part.transpose(1, 2) for part in parts.unbind(2))
        if past:
            keys, values = past.extend(parts[:, :, 1:].permute(2, 0, 3, 1, 4))
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return output


class CrossAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.queries = nn.Linear(shape.width, shape.width)
        self.pairs = nn.Linear(shape.width, 2 * shape.width)
        self.output = nn.Linear(shape.width, shape.width)

    def remember(self, states: Tensor, mask: Tensor) -> Memory:
        keys, values = self.pairs(states).unflatten(2, (2, self.heads, -1)).unbind(2)
        return Memory(keys.transpose(1, 2), values.transpose(1, 2), mask)

    def forward(self, x: Tensor, memory: Memory) -> Tensor:
        """`x` may hold several rows for each segment. They share its memory, so a beam copies none."""
        segments, heads, _, width = memory.keys.shape
        queries = self.queries(self.norm(x)).view(segments, -1, heads, width).transpose(1, 2)
        mixed = functional.scaled_dot_product_attention(queries, *memory)
        output: Tensor = self.output(mixed.transpose(1, 2).reshape(x.shape))
        return output


class FeedForward(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.inner = nn.Linear(shape.width, shape.hidden)
        self.output = nn.Linear(shape.hidden, shape.width)

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.output(self.inner(self.norm(x).flatten(0, 1)).relu_())
        return output.view(x.shape)


class Block(nn.Module):
    """Normalises before each sublayer, as tensor2tensor's base model does."""

    def __init__(self, shape: Architecture, memories: int) -> None:
        super().__init__()
        self.own = SelfAttention(shape)
        self.others = nn.ModuleList(CrossAttention(shape) for _ in range(memories))
        self.feed = FeedForward(shape)

    def forward(
        self, x: Tensor, mask: Tensor | None, memories: Sequence[Memory], past: Past | None, drop: Dropout
    ) -> Tensor:
        x = drop.add(x, self.own(x, mask, past))
        for attention, memory in zip(self.others, memories, strict=True):
            x = drop.add(x, attention(x, memory))
        return drop.add(x, self.feed(x))


class States(NamedTuple):
    """An encoder's output."""

    vectors: Tensor  # (segments, length, width)
    mask: Tensor  # as `Memory.mask`


class Stack(nn.Module):
    def __init__(self, shape: Architecture, layers: int, memories: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(shape, memories) for _ in range(layers))
        self.norm = nn.LayerNorm(shape.width)

    def remember(self, *encoders: States) -> list[list[Memory]]:
        """For each block, what it reads of each encoder."""
        return [
            [attention.remember(*states) for attention, states in zip(block.others, encoders, strict=True)]  # type: ignore[arg-type]
            for block in self.blocks
        ]

    def forward(
        self,
        x: Tensor,
        mask: Tensor | None,
        memories: Sequence[Sequence[Memory]],
        drop: Dropout,
        pasts: Sequence[Past] | None = None,
    ) -> Tensor:
        x = drop(x)
        for number, block in enumerate(self.blocks):
            x = block(x, mask, memories[number], pasts[number] if pasts else None, drop)
        output: Tensor = self.norm(x)
        return output
