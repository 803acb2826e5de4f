import numpy as np

from misclass.engines.sampling.sample import compute_target_sizes, over_sample
from tests.helpers import rows_of


def test_target_sizes_are_exact():
    counts = np.array([100, 10])
    assert list(compute_target_sizes(counts, np.array([0.1, 0.3]), grow=True)) == [100, 300]
    assert list(compute_target_sizes(counts, np.array([1.0, 3.0]), grow=False)) == [3, 10]


def test_no_class_shrinks_to_nothing():
    assert list(compute_target_sizes(np.array([100, 10]), np.array([1.0, 1e6]), grow=False)) == [1, 10]


def test_a_class_without_rows_stays_empty():
    assert list(compute_target_sizes(np.array([100, 0, 10]), np.array([1.0, 5.0, 2.0]), grow=True)) == [100, 0, 200]


def test_over_sampling_spreads_its_copies_over_the_costly_class():
    y = np.repeat([0, 1], [100, 10])
    rows = rows_of(np.arange(110.0)[:, None], y)

    copies = over_sample(rows, np.array([1.0, 30.0]), np.random.default_rng(0)).copies

    assert (copies[y == 0] == 1).all()
    assert copies[y == 1].sum() == 3000
    np.testing.assert_allclose(copies[y == 1], 300, rtol=0.2)
