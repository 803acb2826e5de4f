import numpy as np
import pytest

from misclass.networks.backpropagation import add_gradient, workspace_for
from misclass.networks.model import begin
from misclass.networks.tiles import tiled
from tests.networks.helpers import each_shape_and_loss, flattened, gradient_by_autograd, random_job


@pytest.mark.parametrize("settings", list(each_shape_and_loss()))
def test_the_gradient_equals_autograds(settings):
    start = begin(random_job(settings, n_rows=300))
    weights = flattened(start.layers)
    tiles = tiled(start.examples, tile_size=240)
    workspace = workspace_for(tiles, settings)

    gradient = np.zeros_like(weights)
    for tile in (0, 1):
        add_gradient(gradient, weights, tiles, tile, workspace)

    np.testing.assert_allclose(gradient, gradient_by_autograd(start, settings), rtol=1e-3, atol=1e-4)
