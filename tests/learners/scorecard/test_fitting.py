"""The steps of a scorecard's fit, each against a plain statement of what it computes."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.linear_model import LogisticRegression

from misclass.data.features.kinds.numeric import NumericColumn
from misclass.learners.scorecard.additive import AdditiveModel, BandedColumn
from misclass.learners.scorecard.bands import Ranges
from misclass.learners.scorecard.fine_bands import fine_bands
from misclass.learners.scorecard.merging import merge_similar
from misclass.learners.scorecard.priors import Prior
from tests.fuzzing import fuzz


def ranges_of(values):
    values = np.asarray(values, float)
    return fine_bands(NumericColumn("x"), pd.Series(values), values)


@pytest.mark.parametrize(("values", "edges"), [([0, 1, 2], [1, 2]), ([0.1, 0.2, 0.3], [0.2, 0.3]), ([12, 24], [20])])
def test_common_values_are_parted_at_round_numbers(values, edges):
    assert ranges_of(np.repeat(values, 100)).edges.tolist() == edges


@fuzz(40)
@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=60), st.integers(0, 99))
def test_every_fine_band_holds_twenty_rows_whatever_the_numbers(distinct, seed):
    values = np.array(distinct)[np.random.default_rng(seed).geometric(0.6, 400) % len(distinct)]
    bands = ranges_of(values)
    counts = np.bincount(bands.index(values), minlength=len(bands))[:-1]
    assert len(counts) == 1 or counts.min() >= 20


def test_no_edge_is_the_value_of_a_row_even_next_to_a_common_one():
    values = np.append(np.zeros(500), np.random.default_rng(0).lognormal(8, 1, 1500).round(2))
    edges = ranges_of(values).edges
    assert len(edges) > 15
    assert (edges % 10 == 0).all()


@pytest.mark.parametrize("n_scores", [1, 3])
def test_merging_finds_the_runs_that_trying_all_finds(n_scores):
    rng = np.random.default_rng(n_scores)
    effect, curvature = rng.normal(size=(n_scores, 11)), rng.uniform(1, 9, (n_scores, 11))

    def loss(cuts):
        runs = [(effect[:, start:end], curvature[:, start:end]) for start, end in pairwise([0, *cuts, 10])]
        errors = [weight * (run - np.average(run, 1, weight, keepdims=True)) ** 2 for run, weight in runs]
        return sum(error.sum() for error in errors) / 2 + 0.25 * len(runs)

    best = min((cuts for count in range(6) for cuts in combinations(range(1, 10), count)), key=loss)
    new_bands = merge_similar(Ranges(np.arange(9.0), False), effect, curvature)
    assert tuple(np.flatnonzero(np.diff(new_bands[:-1])) + 1) == best


def test_the_evidence_is_a_ratio_of_normal_densities():
    counts = np.array([3000, 5000, 2000, 1000])
    prior = Prior.of(Ranges(np.array([1.0, 2]), False), counts)
    estimate, noise = np.array([-0.3, 0.05, 0.4, 0.1]), np.diag(4 / counts)
    found = prior.evidence((estimate * counts / 4)[None], counts[None] / 4)
    with_effect = multivariate_normal(cov=noise + found.variance * prior.covariance).logpdf(estimate)
    assert found.log_factor == pytest.approx(with_effect - multivariate_normal(cov=noise).logpdf(estimate), rel=1e-3)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_backfitting_with_a_flat_prior_is_logistic_regression(n_classes):
    rng = np.random.default_rng(0)
    first = rng.integers(3, size=900)
    second = (first + rng.integers(2, size=900)) % 3
    y = (np.outer(first - second / 2, np.arange(n_classes) - 1) + rng.gumbel(size=(900, n_classes))).argmax(axis=1)
    weight = rng.uniform(1, 3, 900)

    model, bands = AdditiveModel(y, weight, n_classes), Ranges(np.array([1.0, 2]), False)
    for index in (first, second):
        prior = Prior.of(bands, np.bincount(index, minlength=4))
        model.add(BandedColumn("x", 0, bands, index, prior, direction=0)).variance = 1e6
    for _ in range(60):
        model.backfit(tunes_variances=False)

    one_hot = np.hstack([np.eye(3)[first], np.eye(3)[second]])
    expected = LogisticRegression(C=1e6, tol=1e-9).fit(one_hot, y, weight).predict_log_proba(one_hot)
    found = model.scores[0] if n_classes == 2 else model.scores[1] - model.scores[0]
    np.testing.assert_allclose(found, expected[:, 1] - expected[:, 0], atol=1e-3)
