import numpy as np
import pytest
from scipy.spatial.distance import cdist

from misclass.engines.sampling.search import find_nearest_points

# More of both than fit into one block.
QUERIES, POINTS = np.random.default_rng(0).normal(size=(2, 2000, 3))


def test_the_search_equals_sorting_all_distances():
    by_distance = cdist(QUERIES, POINTS).argsort(axis=1)
    assert np.array_equal(find_nearest_points(QUERIES, POINTS, 4), by_distance[:, :4])


def test_a_very_large_search_still_finds_most_nearest_neighbours(monkeypatch):
    exact = find_nearest_points(QUERIES, POINTS, 1)
    monkeypatch.setattr("misclass.engines.sampling.search._EXACT_PAIRS", 0)
    monkeypatch.setattr("misclass.engines.sampling.search._CELL_POINTS", 300)
    assert 0.8 < np.mean(find_nearest_points(QUERIES, POINTS, 1) == exact) < 1


@pytest.mark.parametrize("count", [1, 5, 600])
def test_of_equally_near_points_in_any_blocks_the_earlier_come_first(count):
    queries, points = np.random.default_rng(0).integers(6, size=(2, 2000, 4)).astype(float)
    by_distance = cdist(queries[:300], points, "sqeuclidean").argsort(axis=1, kind="stable")
    assert np.array_equal(find_nearest_points(queries[:300], points, count), by_distance[:, :count])
