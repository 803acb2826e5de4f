import numpy as np
import pytest

from misclass.engines.networks.products import add_outer_products, multiply

TILE_SIZE = 48
N_ROWS = 32

# Less than a block, whole blocks, and blocks with some left over; the last is taken as its transpose.
pytestmark = pytest.mark.parametrize(("n_units", "n_inputs"), [(1, 1), (10, 4), (13, 7), (2, 11)])


def random_matrix(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def offsets(n_units, n_inputs):
    return np.arange(n_units) * n_inputs, np.arange(n_inputs)


def test_multiply_equals_numpys_product(n_units, n_inputs):
    weights = random_matrix(n_units, n_inputs)
    inputs = random_matrix(n_inputs, TILE_SIZE)
    out = np.zeros((n_units, TILE_SIZE), np.float32)

    multiply(weights.ravel(), *offsets(n_units, n_inputs), inputs, out, N_ROWS)

    np.testing.assert_allclose(out[:, :N_ROWS], weights @ inputs[:, :N_ROWS], atol=1e-5)
    assert not out[:, N_ROWS:].any()


def test_add_outer_products_equals_numpys_product(n_units, n_inputs):
    deltas = random_matrix(n_units, TILE_SIZE)
    inputs = random_matrix(n_inputs, TILE_SIZE)
    gradient = np.ones(n_units * n_inputs, np.float32)

    add_outer_products(gradient, *offsets(n_units, n_inputs), deltas, inputs, N_ROWS)

    np.testing.assert_allclose(gradient, 1 + (deltas[:, :N_ROWS] @ inputs[:, :N_ROWS].T).ravel(), atol=1e-4)
