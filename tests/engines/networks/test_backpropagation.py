import os
import subprocess
import sys

import numpy as np
import pytest

from misclass.engines.networks.backpropagation import add_gradient, make_workspace
from misclass.engines.networks.model import draw_start
from misclass.engines.networks.tiles import make_tiles
from tests.engines.networks.helpers import each_shape_and_loss, flattened, gradient_by_autograd, random_job


@pytest.mark.parametrize("rows_per_tile", [16, 240])
@pytest.mark.parametrize("settings", list(each_shape_and_loss()))
def test_the_gradient_equals_autograds(settings, rows_per_tile):
    start = draw_start(random_job(settings, n_rows=300))
    weights = flattened(start.layers)
    tiles = make_tiles(start.examples, rows_per_tile)
    workspace = make_workspace(tiles, settings)

    gradient = np.zeros_like(weights)
    for tile in range(len(tiles.x)):
        add_gradient(gradient, weights, tiles, tile, workspace)

    np.testing.assert_allclose(gradient, gradient_by_autograd(start, settings), rtol=1e-3, atol=1e-4)


@pytest.mark.slow
def test_the_gradient_is_the_same_on_a_processor_with_narrow_vectors(tmp_path):
    plain_processor = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "autograds"]
    subprocess.run(command, env=os.environ | plain_processor, check=True)
