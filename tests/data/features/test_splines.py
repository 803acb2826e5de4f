import numpy as np

from misclass.data.features.splines import LinearSplines
from tests.helpers import rows_of


def test_each_spline_rises_by_one_over_a_sixth_of_the_rows_and_a_flag_gets_none():
    x = np.column_stack([np.arange(601.0) ** 2, np.arange(601) % 2])
    matrix = LinearSplines.of(rows_of(x, np.arange(601) % 2)).matrix(x)
    splines = matrix[:, 2:]
    assert splines.shape[1] == 6
    np.testing.assert_allclose(splines.mean(axis=0), 0, atol=1e-5)
    for piece, spline in enumerate(splines.T):
        rising = np.flatnonzero(np.diff(spline) > 0)
        # A knot is the mean of five rows, so the outermost lie two rows inside the range.
        np.testing.assert_allclose(rising[[0, -1]], [100 * piece, 100 * piece + 99], atol=2)
        np.testing.assert_allclose(np.ptp(spline), 1, atol=1e-6)


def test_missing_and_huge_numbers_give_finite_splines():
    x = np.append(np.linspace(0, 1, 50), np.nan)[:, None]
    splines = LinearSplines.of(rows_of(x, np.arange(51) % 2))
    assert np.isfinite(splines.matrix(np.array([[np.nan], [1e300], [-1e300]]))).all()
