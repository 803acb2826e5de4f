import numpy as np
import pytest

from misclass.engines.networks.backpropagation import add_gradient, make_workspace
from misclass.engines.networks.constant_inputs import add_whole_gradient, make_narrow_tiles
from misclass.engines.networks.model import Examples, NetworkSettings
from misclass.engines.networks.tiles import make_tiles

N_ROWS = 2000
ROWS_PER_TILE = 96


def examples_with_categories():
    rng = np.random.default_rng(0)
    one_hot = np.eye(5)[rng.integers(5, size=N_ROWS)]
    x = np.column_stack([rng.normal(size=N_ROWS), one_hot, np.full(N_ROWS, -3), 7 * one_hot[:, 0]])
    targets = np.eye(3)[rng.integers(3, size=N_ROWS)]
    return Examples(*(part.astype(np.float32) for part in (x, targets, rng.random(N_ROWS))))


def test_most_tiles_keep_only_the_input_that_is_no_category_and_the_bias():
    tiles = make_narrow_tiles(examples_with_categories(), ROWS_PER_TILE).tiles
    assert 0 < (tiles.widths > 2).sum() <= 4  # where one category ends and the next begins
    assert (tiles.inputs[:, 0] == 0).all()


@pytest.mark.parametrize("first_input", [0, 6, 7])
@pytest.mark.parametrize("hidden", [(), (10,), (7, 4)])
def test_the_gradient_is_that_of_the_tiles_with_all_their_inputs(hidden, first_input):
    examples = examples_with_categories()
    examples = examples._replace(x=np.ascontiguousarray(examples.x[:, first_input:]))
    settings = NetworkSettings(hidden=hidden)
    sizes = np.array([examples.x.shape[1], *hidden, 3])
    weights = np.random.default_rng(1).normal(size=(sizes[:-1] + 1) @ sizes[1:]).astype(np.float32)

    expected = np.zeros_like(weights)
    tiles = make_tiles(examples, ROWS_PER_TILE)
    for tile in range(len(tiles.x)):
        add_gradient(expected, weights, tiles, tile, make_workspace(tiles, settings))

    gradient = np.zeros_like(weights)
    narrow = make_narrow_tiles(examples, ROWS_PER_TILE)
    add_whole_gradient(gradient, weights, narrow, make_workspace(narrow.tiles, settings))
    np.testing.assert_allclose(gradient, expected, rtol=1e-4, atol=1e-4)
