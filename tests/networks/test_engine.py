from dataclasses import replace

import numpy as np
import pytest
import torch

from misclass import MisclassError, make_classifier
from misclass.networks.engine import train
from misclass.networks.model import OPTIMISERS, Examples, Settings
from tests.helpers import three_classes
from tests.networks.helpers import flattened, random_job


def jobs_of_unequal_sizes(settings):
    return [random_job(settings, n_rows=300 + 20 * seed, n_inputs=5 + seed, seed=seed) for seed in range(3)]


def weights_of(jobs):
    return np.concatenate([flattened(job.network.layers) for job in jobs])


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_a_stack_equals_single_fits_and_the_fused_engine(optimiser):
    settings = Settings(optimiser=optimiser, epochs=12, step=0.02, weight_decay=0.01)

    together = jobs_of_unequal_sizes(settings)
    train(together, "torch")
    alone = jobs_of_unequal_sizes(settings)
    for job in alone:
        train([job], "torch")
    fused = jobs_of_unequal_sizes(settings)
    train(fused, "cpu")

    np.testing.assert_allclose(weights_of(together), weights_of(alone), atol=1e-4)
    np.testing.assert_allclose(weights_of(together), weights_of(fused), atol=1e-4)


def test_a_weight_of_two_is_the_row_twice():
    weighted = random_job(Settings(epochs=15))
    x, targets, weight = weighted.examples()
    rows = np.repeat(np.arange(len(x)), weight.astype(int))
    repeated = replace(weighted, examples=lambda: Examples(x[rows], targets[rows], np.ones(len(rows))))

    train([weighted, repeated])

    np.testing.assert_allclose(weighted.network.probabilities(x), repeated.network.probabilities(x), atol=1e-4)


@pytest.mark.parametrize("device", ["cpu", "torch"])
def test_the_network_learns_xor(device):
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = (x[:, 0] > 0) ^ (x[:, 1] > 0)
    assert make_classifier("bp", random_state=0, device=device).fit(x, y).score(x, y) > 0.97


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "is absent"), ("tpu", "Unknown device")])
def test_a_device_that_is_not_here_is_refused(device, message):
    with pytest.raises(MisclassError, match=message):
        make_classifier("bp", device=device).fit(*three_classes())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_equals_the_cpu():
    X, y = three_classes()
    on_cpu = make_classifier("bp", random_state=0, epochs=12, device="cpu").fit(X, y)
    on_cuda = make_classifier("bp", random_state=0, epochs=12, device="cuda").fit(X, y)
    np.testing.assert_allclose(on_cpu.predict_proba(X), on_cuda.predict_proba(X), atol=1e-3)
