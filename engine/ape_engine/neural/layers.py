"""Transformer blocks. One kind serves all three stacks: they differ in their masks and in what they read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ape_engine.neural.architecture import Architecture, Build
from ape_engine.neural.dropout import Dropout

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
    "swish": functional.silu,
}


class Memory(NamedTuple):
    """Another stack's output, as one attention reads it."""

    keys: Tensor  # (segments, heads, length, head width)
    values: Tensor
    mask: Tensor  # (segments, 1, 1, length): 0, or -inf for padding

    def select(self, segments: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, segments) for part in self))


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


def _inner_width(width: int, heads: int, build: Build) -> int:
    if (inner := build.attention_width or width) % heads:
        raise ValueError("the heads must divide the width")
    return inner


class Sublayer(nn.Module):
    """A residual branch with its normalisation."""

    def __init__(self, width: int, build: Build) -> None:
        super().__init__()
        self.build = build
        self.norm: nn.Module = nn.LayerNorm(width)

    def added_to(self, x: Tensor, drop: Dropout, *context: object) -> Tensor:
        if self.build.norm_first:
            return drop.add(x, self(self.norm(x), *context))
        output: Tensor = self.norm(drop.add(x, self(x, *context)))
        return output


class SelfAttention(Sublayer):
    def __init__(self, width: int, heads: int, build: Build) -> None:
        super().__init__(width, build)
        self.heads, inner = heads, _inner_width(width, heads, build)
        self.inputs = nn.Linear(width, 3 * inner)
        self.output = nn.Linear(inner, width)

    def forward(self, x: Tensor, mask: Tensor | None, past: Past | None) -> Tensor:
        parts = self.inputs(x).unflatten(2, (3, self.heads, -1))
        queries, keys, values = (part.transpose(1, 2) for part in parts.unbind(2))
        if past:
            keys, values = past.extend(parts[:, :, 1:].permute(2, 0, 3, 1, 4))
        mixed = _attend(queries, keys, values, mask, self.build.attention_scale)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return output


class CrossAttention(Sublayer):
    def __init__(self, width: int, heads: int, build: Build) -> None:
        super().__init__(width, build)
        self.heads, inner = heads, _inner_width(width, heads, build)
        self.queries = nn.Linear(width, inner)
        self.pairs = nn.Linear(width, 2 * inner)
        self.output = nn.Linear(inner, width)

    def remember(self, states: Tensor, mask: Tensor) -> Memory:
        keys, values = self.pairs(states).unflatten(2, (2, self.heads, -1)).unbind(2)
        return Memory(keys.transpose(1, 2), values.transpose(1, 2), mask)

    def forward(self, x: Tensor, memory: Memory) -> Tensor:
        """`x` may hold several rows for each segment. They share its memory, so a beam copies none."""
        segments, heads, _, width = memory.keys.shape
        queries = self.queries(x).view(segments, -1, heads, width).transpose(1, 2)
        mixed = _attend(queries, *memory, self.build.attention_scale)
        output: Tensor = self.output(mixed.transpose(1, 2).reshape(*x.shape[:2], -1))
        return output


def _attend(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, scale: float | None
) -> Tensor:
    if (
        queries.is_cpu and queries.requires_grad
    ):  # the CPU's bfloat16 kernel is several times slower backwards
        with torch.autocast("cpu", enabled=False):
            parts = queries.float(), keys.float(), values.float()
            return functional.scaled_dot_product_attention(*parts, mask, scale=scale).to(queries.dtype)
    if mask is not None and not queries.is_cpu:  # only the CPU's kernel takes a mask of a wider type
        mask = mask.to(queries.dtype)
    return functional.scaled_dot_product_attention(queries, keys, values, mask, scale=scale)


class FeedForward(Sublayer):
    def __init__(self, width: int, hidden: int, build: Build) -> None:
        super().__init__(width, build)
        self.inner = nn.Linear(width, hidden * (1 + build.gated))
        self.output = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        inner, activation = self.inner(x.flatten(0, 1)), ACTIVATIONS[self.build.activation]
        if self.build.gated:
            gates, values = inner.chunk(2, 1)
            inner = activation(gates.clone()) * values
        output: Tensor = self.output(inner if self.build.gated else activation(inner))
        return output.view(x.shape)


class Block(nn.Module):
    def __init__(self, shape: Architecture, memories: int, build: Build) -> None:
        super().__init__()
        self.own = SelfAttention(shape.width, shape.heads, build)
        self.others = nn.ModuleList(CrossAttention(shape.width, shape.heads, build) for _ in range(memories))
        self.feed = FeedForward(shape.width, shape.hidden, build)

    @property
    def attentions(self) -> Sequence[CrossAttention]:
        return self.others  # type: ignore[return-value]

    def forward(
        self, x: Tensor, mask: Tensor | None, memories: Sequence[Memory], past: Past | None, drop: Dropout
    ) -> Tensor:
        """An attention that is given no memory is passed over."""
        x = self.own.added_to(x, drop, mask, past)
        for attention, memory in zip(self.attentions, memories, strict=False):
            x = attention.added_to(x, drop, memory)
        return self.feed.added_to(x, drop)


class States(NamedTuple):
    """An encoder's output."""

    vectors: Tensor  # (segments, length, width)
    mask: Tensor  # as `Memory.mask`


class Stack(nn.Module):
    def __init__(self, shape: Architecture, layers: int, memories: int, build: Build) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(shape, memories, build) for _ in range(layers))
        self.norm: nn.Module = nn.LayerNorm(shape.width) if build.norm_first else nn.Identity()

    def remember(self, *encoders: States) -> list[list[Memory]]:
        """For each block, what it reads of each encoder."""
        return [
            [attention.remember(*states) for attention, states in zip(block.others, encoders, strict=False)]  # type: ignore[arg-type]
            for block in self.blocks
        ]

    def forward(
        self,
        x: Tensor,
        mask: Tensor | None,
        memories: Sequence[Sequence[Memory]],
        drop: Dropout,
        pasts: Sequence[Past] | None = None,
        layers: slice = slice(None),
    ) -> Tensor:
        """With `layers`, the stack is run in stages."""
        x = x if layers.start else drop(x)
        for number in range(len(self.blocks))[layers]:
            x = self.blocks[number](x, mask, memories[number], pasts[number] if pasts else None, drop)
        output: Tensor = x if layers.stop else self.norm(x)
        return output
