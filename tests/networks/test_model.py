import numpy as np
import pytest

from misclass import MisclassError
from misclass.networks.model import Network, Settings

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
        Settings(optimiser="adam", batch=100)
