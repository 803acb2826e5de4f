from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from misclass.data.features.design import design_matrix
from misclass.learners import kernel
from misclass.learners.kernel_ridge import Shape, regress
from misclass.learners.validation import Validation, log_loss
from tests.helpers import rows_of, three_classes

SHAPE = Shape(power=2, sharpness=1.0, ridge=0.3)


def test_with_every_row_as_a_centre_it_is_weighted_kernel_ridge():
    rows = rows_of(*three_classes(30), weight=np.random.default_rng(0).uniform(0.1, 3, 30))
    points = design_matrix(rows, robust=True).astype(float)
    targets = np.eye(3)[rows.y] - rows.priors()
    peer = KernelRidge(alpha=SHAPE.ridge, kernel="rbf", gamma=1).fit(points, targets, rows.weight / rows.weight.mean())
    np.testing.assert_allclose(regress(points, points, rows, SHAPE).coefficients, peer.dual_coef_, atol=1e-4)


def test_a_regression_on_few_centres_equals_ridge_on_nystroems_features():
    rows = rows_of(*three_classes(30), weight=np.random.default_rng(0).uniform(0.1, 3, 30))
    points = design_matrix(rows, robust=True).astype(float) / 2
    centres = points[:8]
    features = Nystroem(gamma=1, n_components=8).fit(centres).transform(points)
    targets = np.eye(3)[rows.y] - rows.priors()
    weight = rows.weight / rows.weight.mean()

    def ridge(train):
        return Ridge(SHAPE.ridge, fit_intercept=False).fit(features[train], targets[train], weight[train])

    coefficients, left_out = regress(points, centres, rows, SHAPE)

    refits = [ridge(np.arange(30) != row).predict(features[[row]])[0] for row in range(30)]
    np.testing.assert_allclose(left_out, refits, atol=1e-5)
    scores = rbf_kernel(points, centres, gamma=1) @ coefficients
    np.testing.assert_allclose(scores, ridge(np.arange(30)).predict(features), atol=1e-5)


@pytest.mark.parametrize(("waves", "n_centres"), [(0.1, 555), (6, 1000)])
def test_the_model_keeps_few_centres_unless_the_classes_need_more(waves, n_centres):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(7000, 2))
    y = (np.sin(2 * np.pi * waves * x).prod(axis=1) / min(waves, 1) + rng.normal(0, 0.1 / waves, 7000) > 0).astype(int)
    model = kernel.KernelLearner().fit(Validation(rows_of(x[:5000], y[:5000]), 1.0, 0)).model
    assert len(model.centres) == n_centres
    assert log_loss(model.probabilities(x[5000:]), rows_of(x[5000:], y[5000:])) < 0.5


def test_the_kernels_shape_is_not_chosen_on_a_rows_own_group():
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(60), 5)
    rows = rows_of(
        rng.normal(size=(60, 4))[customer] + rng.normal(0, 0.01, (300, 4)), rng.integers(2, size=60)[customer]
    )

    def loss(rows):
        return kernel._choose(kernel._KernelSample.of(Validation(rows, 1.0, 0), np.arange(300))).loss

    assert loss(rows) < 0.1
    assert loss(replace(rows, groups=customer)) > 0.55


def test_even_a_kernel_that_memorises_cannot_see_the_groups_that_it_is_validated_on():
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(60), 5)
    rows = rows_of(
        rng.normal(size=(60, 4))[customer] + rng.normal(0, 0.01, (300, 4)), rng.integers(2, size=60)[customer]
    )
    everything = np.arange(300)
    ungrouped = Validation(rows, 1.0, 0)
    memorising = kernel._choose(kernel._KernelSample.of(ungrouped, everything))
    model = kernel.KernelLearner().fit(ungrouped).model

    grouped = Validation(replace(rows, groups=customer), 1.0, 0)
    answers = kernel._fold_probabilities(grouped, everything, memorising, model).argmax(axis=1)
    assert np.mean(answers == grouped.held.y) < 0.7


@pytest.mark.parametrize("spread", [0, 1e-4], ids=["duplicates", "near duplicates"])
def test_no_centre_is_a_row_that_repeats_or_lies_far_out(spread):
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(40), 10)
    x = rng.normal(size=(40, 6))[customer] + rng.normal(0, spread, (400, 6))
    x[:10] += 1000
    rows = rows_of(x, customer % 2)
    model = kernel.KernelLearner().fit(Validation(rows, 1.0, 0)).model
    assert cdist(model.centres / model.scale, design_matrix(rows, robust=True)).min() > 0.03
