from dataclasses import replace

import numpy as np
import pytest
import torch

from misclass import MisclassError, make_classifier
from misclass.networks import fused, stacked
from misclass.networks.engine import train
from misclass.networks.model import LOSSES, Examples, Job, Settings, begin
from tests.helpers import COSTS, payments, three_classes

SHAPES = [((10,), "logistic"), ((7, 3), "relu"), ((), "relu")]


def job(settings, rows=300, inputs=6, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, inputs)).astype(np.float32)
    targets = rng.random((rows, 3)) if settings.loss == "expected-cost" else np.eye(3)[x[:, :3].argmax(axis=1)]
    examples = Examples(x, targets.astype(np.float32), rng.integers(1, 4, rows).astype(float))
    return Job(lambda: examples, settings, seed)


def autograd(start, settings):
    """The gradient of the summed loss, from its definition."""
    layers = [torch.tensor(layer, dtype=torch.float64, requires_grad=True) for layer in start.layers]
    values, targets, weight = (torch.tensor(part, dtype=torch.float64) for part in start.examples)
    for depth, layer in enumerate(layers):
        values = (torch.sigmoid if settings.activation == "logistic" else torch.relu)(values) if depth else values
        values = values @ layer[:, :-1].T + layer[:, -1]
    losses = {
        "squared": (values.sigmoid() - targets) ** 2 / 2,
        "cross-entropy": -targets * values.log_softmax(1),
        "expected-cost": targets * values.softmax(1),
    }
    return [found.numpy() for found in torch.autograd.grad(losses[settings.loss].sum(1) @ weight, layers)]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("hidden", "activation"), SHAPES)
def test_both_engines_gradients_equal_autograds(hidden, activation, loss):
    settings = Settings(hidden, activation, loss)
    start = begin(job(settings))
    (x, targets, weight), truth = start.examples, np.concatenate([g.ravel() for g in autograd(start, settings)])

    tensors = [torch.tensor(part)[None] for part in (x, targets, weight[:, None])]
    written_out = stacked.gradients([torch.tensor(layer)[None] for layer in start.layers], *tensors, settings)
    np.testing.assert_allclose(torch.cat([g.ravel() for g in written_out]), truth, rtol=1e-3, atol=1e-4)

    weights, sizes = np.concatenate([w.ravel() for w in start.layers]), np.array([6, *hidden, 3])
    data = (fused._tiled(x, 240, 1), fused._tiled(targets, 240, 0), fused._tiled(weight[:, None], 240, 0))
    gradient, space = np.zeros_like(weights), np.ones((2, 3, 11, 240), np.float32)
    fused._add_gradient(gradient, weights, (sizes, activation == "relu", LOSSES.index(loss)), data, (0, 2), 300, space)
    np.testing.assert_allclose(gradient, truth, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("optimiser", ["rprop", "adam"])
def test_a_stack_equals_single_fits_and_the_fused_engine(optimiser):
    settings = Settings(optimiser=optimiser, epochs=12, step=0.02, weight_decay=0.01)
    together, alone, compiled = ([job(settings, 300 + 20 * k, 5 + k, k) for k in range(3)] for _ in range(3))
    train(together, "torch")
    for one in alone:
        train([one], "torch")
    train(compiled, "cpu")
    for first, *others in zip(together, alone, compiled, strict=True):
        for other in others:
            for ours, theirs in zip(first.network.layers, other.network.layers, strict=True):
                np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_weight_of_two_is_the_row_twice():
    weighted = job(Settings(epochs=15))
    x, targets, weight = weighted.examples()
    rows = np.repeat(np.arange(len(x)), weight.astype(int))
    repeated = replace(weighted, examples=lambda: Examples(x[rows], targets[rows], np.ones(len(rows))))
    train([weighted, repeated])
    np.testing.assert_allclose(weighted.network.probabilities(x), repeated.network.probabilities(x), atol=1e-4)


def test_the_network_learns_xor_on_either_engine():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = (x[:, 0] > 0) ^ (x[:, 1] > 0)
    for device in ("cpu", "torch"):
        assert make_classifier("bp", random_state=0, device=device).fit(x, y).score(x, y) > 0.97


def test_the_ensembles_and_threshold_moving_follow_their_definitions():
    (X, y), new = three_classes(), three_classes(600, seed=1)[0]
    costs = {"a": {"b": 1, "c": 2}, "b": {"a": 9, "c": 3}, "c": {"a": 1, "b": 4}}
    names = ["bp", "over-sampling", "under-sampling", "threshold-moving", "hard-ensemble", "soft-ensemble"]
    bp, over, under, moving, hard, soft = (make_classifier(name, costs, 0).fit(X, y) for name in names)
    moved = bp.predict_proba(new) * [3, 12, 5]
    outputs = [over.predict_proba(new), under.predict_proba(new), moved / moved.sum(axis=1, keepdims=True)]
    votes = np.transpose([bp.classes_[output.argmax(axis=1)] for output in outputs]).tolist()
    assert (moving.predict_proba(new) == bp.predict_proba(new)).all()
    assert list(moving.predict(new)) == [own[2] for own in votes]
    assert any(len(set(own)) == 3 for own in votes)
    assert list(hard.predict(new)) == ["b" if len(set(own)) == 3 else max(own, key=own.count) for own in votes]
    assert list(soft.predict(new)) == list(bp.classes_[sum(outputs).argmax(axis=1)])


def test_class_costs_steer_the_samplers():
    X, y = payments()
    given = make_classifier("over-sampling", random_state=0, class_costs={"fraud": 5, "legit": 1}).fit(X, y)
    assert (given.predict_proba(X) == make_classifier("over-sampling", COSTS, 0).fit(X, y).predict_proba(X)).all()


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "is absent"), ("tpu", "Unknown device")])
def test_a_device_that_is_not_here_is_refused(device, message):
    with pytest.raises(MisclassError, match=message):
        make_classifier("bp", device=device).fit(*three_classes())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_equals_the_cpu():
    X, y = three_classes()
    cpu, cuda = (make_classifier("bp", None, 0, epochs=12, device=device).fit(X, y) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(cpu.predict_proba(X), cuda.predict_proba(X), atol=1e-3)
