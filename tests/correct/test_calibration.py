import numpy as np
import pytest

from ape_engine.correct.calibration import Calibration, Trial
from ape_engine.correct.judge import observed, shipped_judge


def proposals(seed, count=5, is_style=False):
    judge = shipped_judge()
    features = judge.mean + judge.scale * np.random.default_rng(seed).normal(size=(count, len(judge.mean)))
    return features, np.full(count, is_style)


def calibrated(gain):
    calibration = Calibration(shipped_judge())
    for seed in range(100):
        calibration.observe(Trial(*proposals(seed), observed([gain] * 5)))
    return calibration


@pytest.mark.parametrize(("gain", "least", "most"), [(-1, 0, 0.02), (1, 0.9, 1)])
def test_the_judge_follows_what_proposals_really_saved(gain, least, most):
    margins, *_ = calibrated(gain).worth(*proposals(1000, 500))
    assert least <= np.mean(np.array(margins) > 0) <= most


def test_success_with_wording_says_nothing_of_style():
    style = proposals(1000, is_style=True)
    assert calibrated(1).worth(*style) == Calibration(shipped_judge()).worth(*style)


def test_a_calibration_survives_storage_but_not_a_change_of_weights():
    judge, calibration, new = shipped_judge(), calibrated(1), proposals(1000)
    row = calibration.as_row()
    assert Calibration(judge, row).worth(*new) == calibration.worth(*new)
    assert Calibration(judge, (0, *row[1:])).worth(*new) == Calibration(judge).worth(*new)
