"""Predicts what a proposed edit would do for the translator, before any one profile is known.

A small network, fitted by `resources/fit_judge.py`. `calibration` adapts it to a profile.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]

GAIN, HELPS, LOSS = range(3)  # the columns of a verdict: edits saved, the chance of saving any, edits added
_OUTLIER = 5.0  # standard deviations


def observed(gains: list[int]) -> Matrix:
    """What really happened, in the columns of a verdict. A large gain counts less than a large loss."""
    gain = np.clip(np.array(gains, dtype=np.float64), -6, 3)
    return np.stack([gain, gain > 0, np.maximum(-gain, 0)], axis=1)


def standardised(features: Matrix, mean: Matrix, scale: Matrix) -> Matrix:
    return np.clip((features - mean) / scale, -_OUTLIER, _OUTLIER)


def product(rows: Matrix, weights: Matrix) -> Matrix:
    """Not `@`: BLAS would wake its threads, which then spin on the cores that other processes need."""
    found: Matrix = np.einsum("ij,jk", rows, weights)
    return found


@dataclass(frozen=True)
class Judge:
    stamp: int  # tells one set of weights from another
    mean: Matrix  # (features,)
    scale: Matrix  # (features,)
    hidden: Matrix  # (features, units)
    hidden_bias: Matrix  # (units,)
    output: Matrix  # (units, 3)
    output_bias: Matrix  # (3,)

    def weigh(self, features: Matrix) -> tuple[Matrix, Matrix]:
        """The standardised features (proposals, features) and the verdicts (proposals, 3)."""
        inputs = standardised(features, self.mean, self.scale)
        hidden = np.maximum(product(inputs, self.hidden) + self.hidden_bias, 0)
        return inputs, product(hidden, self.output) + self.output_bias


@cache
def shipped_judge() -> Judge:
    data = files("ape_resources").joinpath("judge.safetensors").read_bytes()
    return Judge(crc32(data), **{name: weights.astype(np.float64) for name, weights in load(data).items()})
