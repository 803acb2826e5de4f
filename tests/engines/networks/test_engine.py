from dataclasses import replace

import numpy as np
import pytest
import torch

from misclass import MisclassError, make_classifier
from misclass.engines.networks.engine import train
from misclass.engines.networks.model import OPTIMISERS, RESTING_RPROP, Examples, Job, NetworkSettings, draw_start
from tests.engines.networks.helpers import flattened, gradient_by_autograd, random_job
from tests.helpers import three_classes

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
STACKED_DEVICES = ["torch", pytest.param("cuda", marks=needs_gpu)]
DEVICES = ["cpu", *STACKED_DEVICES]


def jobs_of_unequal_sizes(settings):
    return [random_job(settings, n_rows=300 + 20 * seed, n_inputs=5 + seed, seed=seed) for seed in range(3)]


def weights_of(jobs):
    return np.concatenate([flattened(job.network.layers) for job in jobs])


@pytest.mark.parametrize("optimiser", OPTIMISERS)
@pytest.mark.parametrize("device", STACKED_DEVICES)
def test_a_stack_equals_single_fits_and_the_fused_engine(device, optimiser):
    settings = NetworkSettings(optimiser=optimiser, epochs=12, step=0.02, weight_decay=0.01)

    together = jobs_of_unequal_sizes(settings)
    train(together, device)
    alone = jobs_of_unequal_sizes(settings)
    for job in alone:
        train([job], device)
    fused = jobs_of_unequal_sizes(settings)
    train(fused, "cpu")

    np.testing.assert_allclose(weights_of(together), weights_of(alone), atol=1e-4)
    np.testing.assert_allclose(weights_of(together), weights_of(fused), atol=1e-4)


def trainrp_by_the_formulas(job):
    """The weights after a plain loop of the authors' Rprop in 64-bit floats, and the number of its steps."""
    start = draw_start(job)
    layers = [layer.astype(float) for layer in start.layers]
    layer_ends = np.cumsum([layer.size for layer in layers])
    step_sizes = 0.07
    last_gradient = 0

    for epoch in range(job.settings.epochs):
        summed_gradient = gradient_by_autograd(start._replace(layers=layers), job.settings)
        gradient = 2 * summed_gradient / start.examples.targets.size  # of the mean squared error
        if np.linalg.norm(gradient) < 1e-6:
            return flattened(layers), epoch

        agreement = gradient * last_gradient
        step_sizes = np.minimum(step_sizes * np.select([agreement > 0, agreement < 0], [1.2, 0.5], 1), 50)
        last_gradient = gradient
        for layer, steps in zip(layers, np.split(np.sign(gradient) * step_sizes, layer_ends[:-1]), strict=True):
            layer -= steps.reshape(layer.shape)
    return flattened(layers), job.settings.epochs


@pytest.mark.parametrize("device", DEVICES)
def test_the_papers_network_equals_a_plain_loop(device):
    jobs = jobs_of_unequal_sizes(NetworkSettings(epochs=15))
    train(jobs, device)
    for job in jobs:
        expected, _ = trainrp_by_the_formulas(job)
        np.testing.assert_allclose(flattened(job.network.layers), expected, atol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
def test_each_network_stops_once_its_own_gradient_is_negligible(device):
    def job_that_learns_each_row(n_outputs, seed):
        x = np.eye(4, dtype=np.float32)
        examples = Examples(x, np.eye(n_outputs)[[0, 1, 0, 1]], np.ones(4))
        return Job(lambda: examples, NetworkSettings(hidden=(), epochs=60), seed)

    jobs = [job_that_learns_each_row(n_outputs, seed) for n_outputs in (2, 5) for seed in range(5)]
    train(jobs, device)

    last_epochs = set()
    for job in jobs:
        expected, last_epoch = trainrp_by_the_formulas(job)
        np.testing.assert_allclose(flattened(job.network.layers), expected, atol=1e-4)
        last_epochs.add(last_epoch)
    assert len(last_epochs) > 2
    assert max(last_epochs) < 60


@pytest.mark.parametrize("device", DEVICES)
def test_the_resting_rule_equals_torchs_rprop(device):
    job = random_job(NetworkSettings(epochs=15, first_weights="uniform", rprop=RESTING_RPROP))
    start = draw_start(job)
    layers = [torch.tensor(layer, dtype=torch.float64) for layer in start.layers]
    optimiser = torch.optim.Rprop(layers, lr=0.07)
    for _ in range(15):
        gradient = gradient_by_autograd(start._replace(layers=[layer.numpy() for layer in layers]), job.settings)
        by_layer = torch.tensor(gradient).split([layer.numel() for layer in layers])
        for layer, layer_gradient in zip(layers, by_layer, strict=True):
            layer.grad = layer_gradient.reshape(layer.shape)
        optimiser.step()

    train([job], device)

    np.testing.assert_allclose(flattened(job.network.layers), flattened(layer.numpy() for layer in layers), atol=1e-4)


def test_a_weight_of_two_is_the_row_twice():
    weighted = random_job(NetworkSettings(epochs=15))
    x, targets, weight = weighted.examples()
    rows = np.repeat(np.arange(len(x)), weight.astype(int))
    repeated = replace(weighted, examples=lambda: Examples(x[rows], targets[rows], np.ones(len(rows))))

    train([weighted, repeated])

    np.testing.assert_allclose(weighted.network.probabilities(x), repeated.network.probabilities(x), atol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
def test_the_network_learns_xor(device):
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = (x[:, 0] > 0) ^ (x[:, 1] > 0)
    assert make_classifier("bp", random_state=0, device=device).fit(x, y).score(x, y) > 0.97


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "is absent"), ("tpu", "Unknown device")])
def test_a_device_that_is_not_here_is_refused(device, message):
    with pytest.raises(MisclassError, match=message):
        make_classifier("bp", device=device).fit(*three_classes())


@pytest.mark.parametrize("device", STACKED_DEVICES)
@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("bp", {"epochs": 12}),
        ("soft-ensemble", {"epochs": 12}),
        ("min-risk-network", {"effort": "low"}),
        ("cost-loss-network", {}),
    ],
)
def test_a_method_gives_the_same_probabilities_on_each_device(method, params, device):
    X, y = three_classes()
    on_cpu = make_classifier(method, random_state=0, **params).fit(X, y)
    on_device = make_classifier(method, random_state=0, device=device, **params).fit(X, y)
    np.testing.assert_allclose(on_cpu.predict_proba(X), on_device.predict_proba(X), atol=1e-3)
