import numpy as np
import pytest

from misclass import MisclassError
from misclass.engines.networks.model import Examples, Job, Network, NetworkSettings, draw_start

# For the input 2, the hidden sums are 1 and -2.
HIDDEN = np.array([[1.0, -1.0], [-1.0, 0.0]])
OUTPUT = np.array([[2.0, 3.0, 0.0], [0.0, 1.0, -1.0]])


def logistic(z):
    return 1 / (1 + np.exp(-z))


def test_logistic_outputs_are_divided_by_their_sum():
    first, second = logistic(np.array([1, -2]))
    outputs = logistic(np.array([2 * first + 3 * second, second - 1]))
    network = Network([HIDDEN, OUTPUT], "logistic", logistic_outputs=True)
    np.testing.assert_allclose(network.probabilities(np.array([[2.0]])), [outputs / outputs.sum()])


def test_other_outputs_are_a_softmax():
    powers = np.exp([2, -1])
    network = Network([HIDDEN, OUTPUT], "relu", logistic_outputs=False)
    np.testing.assert_allclose(network.probabilities(np.array([[2.0]])), [powers / powers.sum()])


def test_a_batch_that_does_not_fill_the_vectors_is_refused():
    with pytest.raises(MisclassError, match="multiple of 16"):
        NetworkSettings(optimiser="adam", batch=100)


def test_adams_shuffle_keeps_each_row_with_its_target_and_weight():
    numbers = np.arange(1.0, 41.0)
    job = Job(lambda: Examples(numbers[:, None], -numbers[:, None], numbers), NetworkSettings(optimiser="adam"), seed=0)

    x, targets, weight = draw_start(job).examples

    assert sorted(x[:, 0]) == list(numbers) != list(x[:, 0])
    np.testing.assert_array_equal(targets, -x)
    np.testing.assert_allclose(weight, x[:, 0] / numbers.mean(), rtol=1e-6)


def test_a_job_can_carry_on_from_a_network():
    examples = Examples(np.zeros((2, 1)), np.eye(2), np.ones(2))
    network = Network([HIDDEN, OUTPUT], "logistic", logistic_outputs=True)

    hidden, output = draw_start(Job(lambda: examples, NetworkSettings(hidden=(2,)), seed=0, start=network)).layers

    np.testing.assert_array_equal(hidden, HIDDEN)
    np.testing.assert_array_equal(output, OUTPUT)
