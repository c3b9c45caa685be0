"""How likely a model finds each piece of a given pe, and the label-smoothed loss."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ape_engine.neural.architecture import PAD
from ape_engine.neural.batches import shifted
from ape_engine.neural.copy_head import Bearings
from ape_engine.neural.dropout import NO_DROPOUT, Dropout
from ape_engine.neural.model import Classifier, Decoded, Encoding, Model
from ape_engine.neural.pointer import Pieces, follow

IMPOSSIBLE = -1e4  # the logit of a piece that cannot be written; finite, so that gradients stay numbers


class Likelihood(NamedTuple):
    """Log-probabilities, one for each piece of the pe, row after row."""

    right: Tensor
    spread: Tensor  # the mean over all pieces that the classifier may write
    blind: Tensor | None  # as `right`, by the model's translation

    def loss(self, smoothing: float) -> Tensor:
        return -torch.lerp(self.right, self.spread, smoothing).sum()


def likelihood(
    model: Model, encoding: Encoding, mt: Pieces, pe: Pieces, drop: Dropout = NO_DROPOUT
) -> Likelihood:
    device, inputs = model.device, shifted(pe)
    bearings = Bearings.of(follow(mt, inputs), device) if model.copy_head else None
    decoded = model.decode(encoding, torch.from_numpy(inputs).to(device), bearings, drop)
    return rated(model, encoding, decoded, (pe != PAD).ravel().nonzero()[0], pe[pe != PAD])


def rated(model: Model, encoding: Encoding, decoded: Decoded, after: Pieces, pieces: Pieces) -> Likelihood:
    """How likely each of `pieces` is after its place among those decoded, which count on from row to row."""
    places, wanted = (torch.from_numpy(array).to(model.device) for array in (after, pieces))
    x = decoded.vectors.flatten(0, 1).index_select(0, places).float()

    _, weight, bias, _ = model.classifier()
    total, right = _Softmax.apply(x, weight, bias, model.writable.cumsum(0)[wanted].sub(1).clamp(min=0))  # type: ignore[no-untyped-call]
    right, blind = right.masked_fill(~model.writable[wanted], IMPOSSIBLE), None
    if decoded.copies is not None:
        copies = decoded.copies.flatten(0, 1).index_select(0, places)
        if decoded.translation:
            vectors, totals = (part.flatten(0, 1).index_select(0, places) for part in decoded.translation)
            blind = model.logits_of(vectors[:, None], wanted[:, None])[:, 0, 0] - totals
            copies = copies + total[:, None]
        others = encoding.pieces[places // decoded.vectors.shape[1]] != wanted[:, None]
        total = torch.logaddexp(total, copies.logsumexp(1))
        right = torch.logaddexp(right, copies.masked_fill(others, IMPOSSIBLE).logsumexp(1))
    spread = (x * weight.mean(0)).sum(1) + bias.mean()
    return Likelihood(right - total, spread - total, blind)


def log_total(vectors: Tensor, classifier: Classifier) -> Tensor:
    """For each vector, the log of the sum of its exponentiated logits."""
    if classifier.quick:
        logits = classifier.logits(vectors)
        return logits[..., 0] - logits.log_softmax(-1)[..., 0]  # quicker than logsumexp
    x = vectors.flatten(0, -2)
    total, _ = _Softmax.apply(x, *classifier[1:3], x.new_zeros(len(x), dtype=torch.long))  # type: ignore[no-untyped-call]
    return total.view(vectors.shape[:-1])  # type: ignore[no-any-return]


class _Softmax(torch.autograd.Function):
    """The log of each row's sum of exponentials, and one chosen logit.

    Autograd would make and cross several tables of pieces by vocabulary. This keeps a single one.
    """

    @staticmethod
    def forward(
        context: Any, x: Tensor, weight: Tensor, bias: Tensor, chosen: Tensor
    ) -> tuple[Tensor, Tensor]:
        table = (x.to(weight.dtype) @ weight.T).float().add_(bias)
        right = table.gather(1, chosen[:, None])[:, 0]
        most = table.amax(1, keepdim=True)
        # The floor keeps denormal numbers, which are very slow, out of the products below.
        sums = table.sub_(most).clamp_(min=-10 * math.log(100)).exp_().sum(1)
        context.save_for_backward(x, weight, chosen, table, sums)
        context.product_type = torch.get_autocast_dtype(x.device.type) if _is_mixed(x) else weight.dtype
        return sums.log() + most[:, 0], right

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor | None, Tensor, None]:
        x, weight, chosen, table, sums = context.saved_tensors
        of_total, of_right = gradients
        table.mul_((of_total / sums)[:, None]).scatter_add_(1, chosen[:, None], of_right[:, None])
        of_bias, kind = table.sum(0), context.product_type
        table = table.to(kind)
        of_weight = (table.T @ x.to(kind)).float() if context.needs_input_grad[1] else None
        return (table @ weight.to(kind)).float(), of_weight, of_bias, None


def _is_mixed(x: Tensor) -> bool:
    return torch.is_autocast_enabled(x.device.type)
