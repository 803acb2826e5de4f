import numpy as np

from misclass.features.ramps import Ramps
from tests.helpers import rows_of


def test_each_ramp_rises_by_one_over_a_sixth_of_the_rows_and_a_flag_gets_none():
    x = np.column_stack([np.arange(601.0) ** 2, np.arange(601) % 2])
    matrix = Ramps.of(rows_of(x, np.arange(601) % 2)).matrix(x)
    ramps = matrix[:, 2:]
    assert ramps.shape[1] == 6
    np.testing.assert_allclose(ramps.mean(axis=0), 0, atol=1e-5)
    for piece, ramp in enumerate(ramps.T):
        assert np.flatnonzero(np.diff(ramp) > 0).tolist() == list(range(100 * piece, 100 * piece + 100))
        np.testing.assert_allclose(np.ptp(ramp), 1, atol=1e-6)


def test_missing_and_huge_numbers_give_finite_ramps():
    x = np.append(np.linspace(0, 1, 50), np.nan)[:, None]
    ramps = Ramps.of(rows_of(x, np.arange(51) % 2))
    assert np.isfinite(ramps.matrix(np.array([[np.nan], [1e300], [-1e300]]))).all()
