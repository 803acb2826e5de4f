from itertools import islice

import numpy as np
import pytest

from misclass.data.rows import Rows
from misclass.engines.boosting.draws import draw, draw_points, draw_points_for_rounds


def test_resampling_draws_from_the_weights():
    weights = np.array([0.5, 0.0, 0.1, 0.4])
    samples = islice(draw_points(4, np.random.default_rng(0)), 5000)

    counts = np.array([draw(weights, *points) for points in samples])

    # Each count is binomial.
    assert (counts.sum(axis=1) == 4).all()
    np.testing.assert_allclose(counts.mean(axis=0), 4 * weights, atol=0.05)
    np.testing.assert_allclose(counts.var(axis=0), 4 * weights * (1 - weights), atol=0.06)


@pytest.mark.parametrize("evenness", [0.01, 1, 100])
def test_a_row_is_drawn_for_each_point_on_its_stretch_of_the_line(evenness):
    weights = np.random.default_rng(0).dirichlet(np.full(3000, evenness))
    sums = np.random.default_rng(1).standard_exponential(3001).cumsum()
    expected = np.bincount(np.searchsorted(weights.cumsum(), sums[:-1] / sums[-1]), minlength=3000)

    points = next(draw_points(3000, np.random.default_rng(1)))
    np.testing.assert_array_equal(draw(weights, *points), expected)


def test_points_are_the_same_whether_or_not_they_are_shared():
    rows = Rows.of_labels(np.arange(100) % 2)
    first, second, unshared = (
        list(islice(draw_points_for_rounds(rows, rounds, seed=7), 3)) for rounds in (3, 5, 10**6)
    )

    assert all(one is other for one, other in zip(first, second, strict=True))
    assert first[0] is not unshared[0]
    np.testing.assert_equal(first, unshared)
