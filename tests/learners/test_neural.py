import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from misclass.data.features.design import design_matrix
from misclass.engines.networks.model import NetworkSettings
from misclass.learners.neural import fit_network
from misclass.learners.registry import fit_candidate
from misclass.learners.validation import Validation
from tests.helpers import rows_of, three_classes


def test_our_logistic_regression_equals_scikit_learns():
    rows = rows_of(*three_classes())
    ours = fit_network(rows, NetworkSettings((), loss="cross-entropy", epochs=150, weight_decay=2 / len(rows)), 0)
    x = design_matrix(rows, True)
    theirs = LogisticRegression(C=1 / 2, tol=1e-8).fit(x, rows.y).predict_proba(x)
    np.testing.assert_allclose(ours.probabilities(rows.x), theirs, atol=1e-3)


@pytest.mark.parametrize("learner", ["logistic", "splines", "network"])
@pytest.mark.parametrize("codes", [[-9999], [-9999, -9998, 99_999]])
def test_a_common_special_code_does_not_flatten_the_model(learner, codes):
    rng = np.random.default_rng(0)
    age = rng.uniform(0, 40, 800)
    true_risk = 1 / (1 + np.exp((27 - age) / 3))
    y = (rng.random(800) < true_risk).astype(int)
    x = np.where(rng.random(800) < 0.15, rng.choice(codes, 800), age)[:, None]
    model = fit_candidate(learner, Validation(rows_of(x, y), effort=0.35, seed=0)).model
    assert np.abs(model.probabilities(age[:, None])[:, 1] - true_risk).mean() < 0.04
