"""The two regressions by which edits are judged. `pull` draws each weight towards zero."""

import numpy as np

_NEWTON_STEPS, _SETTLED = 25, 1e-7


def ridge(inputs: np.ndarray, outcomes: np.ndarray, pull: float) -> np.ndarray:
    return np.linalg.solve(inputs.T @ inputs + pull * np.eye(inputs.shape[1]), inputs.T @ outcomes)


def logistic(inputs: np.ndarray, happened: np.ndarray, pull: float) -> np.ndarray:
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        rates = chances(inputs @ weights)
        curvature = (inputs.T * (rates * (1 - rates))) @ inputs + pull * np.eye(len(weights))
        weights += (step := np.linalg.solve(curvature, inputs.T @ (happened - rates) - pull * weights))
        if np.abs(step).max() < _SETTLED:
            break
    return weights


def chances(log_odds: np.ndarray) -> np.ndarray:
    rates: np.ndarray = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return rates
