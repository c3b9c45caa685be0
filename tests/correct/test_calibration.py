import numpy as np
import pytest

from ape_engine.correct.calibration import Calibration
from ape_engine.correct.judge import observed, shipped_judge


def proposals(seed, count=5):
    judge = shipped_judge()
    return judge.mean + judge.scale * np.random.default_rng(seed).normal(size=(count, len(judge.mean)))


def calibrated(gain):
    calibration = Calibration(shipped_judge())
    for seed in range(100):
        calibration.observe(proposals(seed), observed([gain] * 5))
    return calibration


@pytest.mark.parametrize(("gain", "least", "most"), [(-1, 0, 0.02), (1, 0.9, 1)])
def test_the_judge_follows_what_proposals_really_saved(gain, least, most):
    margins, _ = calibrated(gain).worth(proposals(1000, 500))
    assert least <= np.mean(np.array(margins) > 0) <= most


def test_a_calibration_survives_storage_but_not_a_change_of_weights():
    calibration, features = calibrated(1), proposals(1000)
    row = calibration.as_row()
    assert Calibration(shipped_judge(), row).worth(features) == calibration.worth(features)
    assert Calibration(shipped_judge(), (0, *row[1:])).worth(features) == Calibration(shipped_judge()).worth(
        features
    )
