import numpy as np
from scipy.spatial.distance import cdist

from misclass.sampling.search import nearest_points

# More of both than fit into one block.
QUERIES, POINTS = np.random.default_rng(0).normal(size=(2, 2000, 3))


def test_the_search_equals_sorting_all_distances():
    by_distance = cdist(QUERIES, POINTS).argsort(axis=1)
    assert np.array_equal(nearest_points(QUERIES, POINTS, 4), by_distance[:, :4])


def test_a_very_large_search_still_finds_most_nearest_neighbours(monkeypatch):
    exact = nearest_points(QUERIES, POINTS, 1)
    monkeypatch.setattr("misclass.sampling.search._EXACT_PAIRS", 0)
    monkeypatch.setattr("misclass.sampling.search._CELL_POINTS", 300)
    assert 0.8 < np.mean(nearest_points(QUERIES, POINTS, 1) == exact) < 1
