import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from misclass.stats.mds import classical_mds

pytestmark = pytest.mark.filterwarnings("error")


def test_scaling_keeps_the_distances_of_points_in_a_plane():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(9, 2)) @ rng.normal(size=(2, 6)) + 3
    np.testing.assert_allclose(pdist(classical_mds(points)), pdist(points))


@pytest.mark.parametrize("seed", range(4))
def test_the_axes_are_the_principal_ones_turned_towards_the_last_point(seed):
    points = np.random.default_rng(seed).random((12, 5))
    components = PCA(2).fit_transform(points)
    np.testing.assert_allclose(classical_mds(points), components * np.sign(components[-1]), atol=1e-12)


@pytest.mark.parametrize("n_points", [2, 3, 7])
def test_points_on_a_line_have_no_second_coordinate(n_points):
    along = np.linspace(0, 1, n_points)
    coordinates = classical_mds(along[:, None] * [0.6, 0.8] + 0.1)
    np.testing.assert_allclose(coordinates[:, 0], along - 0.5, atol=1e-12)
    assert not coordinates[:, 1].any()


@pytest.mark.parametrize("shape", [(1, 4), (3, 4), (3, 0)])
def test_points_that_do_not_differ_lie_at_the_origin(shape):
    n_points, _ = shape
    np.testing.assert_allclose(classical_mds(np.full(shape, 0.1)), np.zeros((n_points, 2)), atol=1e-12)
