import numpy as np
import pytest
from scipy.spatial.distance import cdist

from misclass.engines.sampling.distance import Space
from tests.engines.sampling.helpers import distances_by_formula, mixed_table
from tests.helpers import rows_of


@pytest.fixture
def table_with_duplicates():
    X, y = mixed_table(0, n_rows=30)
    with_repeats = np.r_[0:30, 0:10, 0:3, 0:3]
    return X.iloc[with_repeats].reset_index(drop=True), y[with_repeats]


def test_the_points_are_as_far_apart_as_the_formula_says(table_with_duplicates):
    space = Space.of(rows_of(*table_with_duplicates))
    points = space.points[space.point_of_row]
    np.testing.assert_allclose(cdist(points, points), distances_by_formula(*table_with_duplicates), atol=1e-9)


def test_neighbours_are_the_nearest_other_rows(table_with_duplicates):
    distances = distances_by_formula(*table_with_duplicates)
    np.fill_diagonal(distances, np.inf)

    neighbours = Space.of(rows_of(*table_with_duplicates)).neighbours(np.arange(len(distances)), 5)

    np.testing.assert_allclose(np.take_along_axis(distances, neighbours, axis=1), np.sort(distances)[:, :5], atol=1e-7)
    assert all(len(set(of_one_row)) == 5 for of_one_row in neighbours)


def test_the_nearest_candidate_may_be_a_duplicate(table_with_duplicates):
    distances = distances_by_formula(*table_with_duplicates)
    queries, candidates = np.split(np.arange(len(distances)), [20])

    nearest = Space.of(rows_of(*table_with_duplicates)).nearest(queries, candidates)

    assert np.isin(nearest, candidates).all()
    np.testing.assert_allclose(distances[queries, nearest], distances[queries][:, candidates].min(axis=1), atol=1e-7)


def test_a_missing_value_lies_at_the_mean_or_the_commonest_category():
    X, y = mixed_table(0)
    gappy = X.assign(x=X.x.mask(X.index < 5), c=X.c.mask(X.index > 54))
    filled = gappy.fillna({"x": gappy.x.mean(), "c": gappy.c.value_counts().idxmax()})

    space = Space.of(rows_of(gappy, y))

    points = space.points[space.point_of_row]
    np.testing.assert_allclose(cdist(points, points), distances_by_formula(filled, y), atol=1e-9)
