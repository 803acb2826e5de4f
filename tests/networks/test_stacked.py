import numpy as np
import pytest
import torch

from misclass.networks.model import begin
from misclass.networks.stacked import StackedExamples, gradients
from tests.networks.helpers import each_shape_and_loss, flattened, gradient_by_autograd, random_job


def stack_of_one(array):
    return torch.tensor(array)[None]


@pytest.mark.parametrize("settings", list(each_shape_and_loss()))
def test_the_gradient_equals_autograds(settings):
    start = begin(random_job(settings))
    x, targets, weight = start.examples
    examples = StackedExamples(stack_of_one(x), stack_of_one(targets), stack_of_one(weight[:, None]))

    by_layer = gradients([stack_of_one(layer) for layer in start.layers], examples, settings)

    gradient = flattened(layer_gradient.numpy() for layer_gradient in by_layer)
    np.testing.assert_allclose(gradient, gradient_by_autograd(start, settings), rtol=1e-3, atol=1e-4)
