"""A backbone's layers. Their weights are buffers that are never saved, so a model's state is its adapter."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Projection(nn.Module):
    """A fixed matrix, plus a trained one of low rank (LoRA: Hu et al. 2022).

    Each row's update is scaled by that row's norm. T5's matrices differ a hundredfold in size, and Marian's
    again from those, so no one learning rate would suit them otherwise.
    """

    weight: Tensor
    bias: Tensor | None
    norms: Tensor

    def __init__(self, weight: Tensor, bias: Tensor | None, rank: int, kind: torch.dtype) -> None:
        super().__init__()
        self.rank = rank
        self.register_buffer("weight", weight.to(kind), persistent=False)
        self.register_buffer("bias", None if bias is None else bias.to(kind), persistent=False)
        if rank:
            self.register_buffer("norms", weight.float().norm(dim=1, keepdim=True), persistent=False)
            self.down = nn.Parameter(torch.randn(rank, weight.shape[1]) * weight.shape[1] ** -0.5)
            self.up = nn.Parameter(torch.zeros(len(weight), rank))

    def forward(self, x: Tensor) -> Tensor:
        kind = self.weight.dtype
        rows = x.flatten(0, -2).to(kind)
        output = functional.linear(rows, self.weight, self.bias)
        if self.rank:
            output.addmm_(rows @ self.down.to(kind).T, (self.up * self.norms).to(kind).T)
        return output if x.dim() == 2 else output.view(*x.shape[:-1], -1)

    def merged(self) -> tuple[Tensor, Tensor | None]:
        weight = self.weight.float()
        return weight.addmm(self.up * self.norms, self.down) if self.rank else weight, self.bias


class Norm(nn.Module):
    """With no bias, it is T5's root-mean-square norm."""

    weight: Tensor
    bias: Tensor | None

    def __init__(self, weight: Tensor, bias: Tensor | None, epsilon: float) -> None:
        super().__init__()
        self._epsilon = epsilon
        self.register_buffer("weight", weight, persistent=False)
        self.register_buffer("bias", bias, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        if self.bias is None:
            return functional.rms_norm(x, self.weight.shape, self.weight, self._epsilon)
        return functional.layer_norm(x, self.weight.shape, self.weight, self.bias, self._epsilon)


class Distances(nn.Module):
    """T5's bias of each attention head, by how far a key stands from its query."""

    table: Tensor  # (heads, 2 × farthest + 1)

    def __init__(self, buckets: Tensor, farthest: int, both_ways: bool) -> None:
        """`buckets` is (buckets, heads). Near distances have one each, and far ones share theirs."""
        super().__init__()
        offsets = torch.arange(-farthest, farthest + 1)
        count = len(buckets) // (1 + both_ways)
        exact, distances = count // 2, offsets.abs()
        shares = (distances.clamp(min=1) / exact).log() / math.log(farthest / exact) * (count - exact)
        numbers = torch.where(distances < exact, distances, (exact + shares.long()).clamp(max=count - 1))
        self.register_buffer(
            "table", buckets[numbers + count * both_ways * (offsets > 0)].T, persistent=False
        )

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """(rows, heads, queries, keys), from the positions of each."""
        farthest = self.table.shape[1] // 2
        offsets = (keys[:, None] - queries[:, :, None]).clamp(-farthest, farthest)
        return self.table[:, offsets + farthest].transpose(0, 1)
