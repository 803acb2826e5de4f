import numpy as np
import pytest

from misclass.learners.calibration import CALIBRATIONS
from tests.helpers import rows_of


@pytest.mark.parametrize("name", CALIBRATIONS)
def test_calibration_finds_the_weighted_share(name):
    y = np.arange(2000) % 2
    stated = np.full((2000, 2), 0.5)
    calibrator = CALIBRATIONS[name].learn(stated, rows_of(y[:, None], y, np.where(y == 1, 4.0, 1.0)))
    assert calibrator(stated)[0, 1] == pytest.approx(0.8, abs=0.01)
