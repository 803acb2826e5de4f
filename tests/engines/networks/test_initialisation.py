import numpy as np

from misclass.engines.networks.initialisation import draw_nguyen_widrow_layer
from misclass.engines.networks.model import Examples, Job, NetworkSettings, draw_start

LOWEST = np.array([0.0, 5.0, -300.0, 2.0])
HIGHEST = np.array([1.0, 5.0, 100.0, 2.5])
CONSTANT_INPUT = 1


def assert_is_nguyen_widrow(layer, lowest, highest):
    """On inputs from -1 to 1, each unit's weights are 2.8 * units ** (1 / inputs) long, and biases evenly spaced."""
    n_units = len(layer)
    length = 2.8 * n_units ** (1 / np.sum(highest > lowest))
    weights = layer[:, :-1] * (highest - lowest) / 2
    biases = layer[:, :-1] @ (highest + lowest) / 2 + layer[:, -1]

    np.testing.assert_allclose(np.linalg.norm(weights, axis=1), length, rtol=1e-5)
    np.testing.assert_allclose(biases * np.sign(weights[:, 0]), np.linspace(-length, length, n_units), atol=1e-4)


def test_each_layer_of_the_papers_network_is_drawn_for_the_range_of_its_inputs():
    examples = Examples(np.array([LOWEST, HIGHEST, (LOWEST + HIGHEST) / 2], np.float32), np.eye(3), np.ones(3))
    hidden, output = draw_start(Job(lambda: examples, NetworkSettings(), seed=0)).layers

    assert_is_nguyen_widrow(hidden, LOWEST, HIGHEST)
    assert_is_nguyen_widrow(output, np.zeros(10), np.ones(10))
    assert (hidden[:, CONSTANT_INPUT] == 0).all()


def test_a_single_unit_is_centred_on_the_inputs():
    [[*weights, bias]] = draw_nguyen_widrow_layer(1, LOWEST, HIGHEST, np.random.default_rng(0))
    assert abs(weights @ (LOWEST + HIGHEST) / 2 + bias) < 1e-12


def test_without_a_varying_input_all_weights_are_zero():
    assert (draw_nguyen_widrow_layer(3, LOWEST, LOWEST, np.random.default_rng(0)) == 0).all()
