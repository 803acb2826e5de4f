import numpy as np
import pytest
import torch

from misclass.engines.networks.model import draw_start
from misclass.engines.networks.stacked import StackedExamples, compute_gradients
from tests.engines.networks.helpers import each_shape_and_loss, flattened, gradient_by_autograd, random_job


def stack_of_one(array):
    return torch.tensor(array)[None]


@pytest.mark.parametrize("settings", list(each_shape_and_loss()))
def test_the_gradient_equals_autograds(settings):
    start = draw_start(random_job(settings))
    x, targets, weight = start.examples
    examples = StackedExamples(stack_of_one(x), stack_of_one(targets), stack_of_one(weight[:, None]))

    by_layer = compute_gradients([stack_of_one(layer) for layer in start.layers], examples, settings)

    gradient = flattened(layer_gradient.numpy() for layer_gradient in by_layer)
    np.testing.assert_allclose(gradient, gradient_by_autograd(start, settings), rtol=1e-3, atol=1e-4)
