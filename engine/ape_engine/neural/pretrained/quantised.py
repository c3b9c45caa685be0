"""Matrix products in 8-bit integers: on x86, two to nine times as quick as in floating point."""

from functools import cache

import torch
from torch import Tensor, nn

_ZERO = 128  # oneDNN is quick only where the rows have no sign
_LEAST = 1e-20


@cache
def _largest_weight() -> int:
    """Without VNNI, two products are added in 16 bits, which only 7-bit weights cannot overflow."""
    features = torch.cpu.get_capabilities()
    if not (torch.backends.mkldnn.is_available() and features.get("avx2")):  # type: ignore[no-untyped-call]
        return 0
    return 127 if features.get("avx512_vnni") or features.get("avx_vnni") else 63


def can_quantise(device: torch.device) -> bool:
    return device.type == "cpu" and bool(_largest_weight())


class Quantised(nn.Module):
    """Each row of the matrix and of the input has its own scale, so no result depends on its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        scales = weight.abs().amax(1).clamp(min=_LEAST) / _largest_weight()
        self._packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round_().char(), None)
        self._scales, self._zeros = scales / (_ZERO - 1), torch.zeros(len(weight), dtype=torch.long)
        self._bias, self._rounding = (
            None if bias is None else bias.float(),
            torch.full((weight.shape[1],), _ZERO + 0.5),
        )

    def forward(self, x: Tensor) -> Tensor:
        sizes = x.abs().amax(-1, keepdim=True).clamp_(min=_LEAST)
        rows = torch.addcmul(self._rounding, x, sizes.reciprocal(), value=_ZERO - 1).short().byte()
        output: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            rows,
            1.0,
            _ZERO,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return (
            output.mul_(sizes) if self._bias is None else torch.addcmul(self._bias, output, sizes, out=output)
        )
