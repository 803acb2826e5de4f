from dataclasses import replace

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit
from sklearn.metrics import log_loss

from misclass import MinimumRiskClassifier, load, save
from misclass.learners import gbdt_portfolio
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.gbdt_portfolio import GbdtLearner
from misclass.learners.mixture import Blend
from misclass.learners.validation import Validation
from tests.helpers import rows_of


def chessboard(n_rows, seed=0):
    """Two columns tell the class together and nothing alone, a third tells a little, and five are noise."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (n_rows, 8))
    log_odds = 3 * np.sign(np.sin(4 * x[:, 0]) * (x[:, 1] - 0.2)) + x[:, 2] - 1
    return x, (rng.random(n_rows) < expit(log_odds)).astype(int)


@pytest.fixture(scope="module")
def model():
    return MinimumRiskClassifier(random_state=0).fit(*chessboard(800))


def test_on_a_sharp_interaction_it_beats_a_plain_lightgbm(model):
    plain = LGBMClassifier(n_estimators=300, learning_rate=0.03, verbosity=-1, n_jobs=1).fit(*chessboard(800))
    x, y = chessboard(3000, seed=1)
    assert log_loss(y, model.predict_proba(x)) < log_loss(y, plain.predict_proba(x))


def test_the_blend_of_configurations_answers_the_same_when_loaded(model, tmp_path):
    assert isinstance(model.model_, Blend)
    save(model, tmp_path / "model")
    x, _ = chessboard(50, seed=1)
    np.testing.assert_array_equal(load(tmp_path / "model").predict_proba(x), model.predict_proba(x))


@pytest.mark.parametrize("time", [None, np.arange(500)], ids=["bagged", "refitted in time order"])
def test_every_configuration_keeps_a_column_monotone(time):
    x, y = chessboard(500)
    rows = replace(rows_of(x[:, :4], y), monotone={2: 1, 3: 1}, time=time)
    model = GbdtLearner().fit(Validation(rows, effort=1.0, seed=0)).model
    assert isinstance(model, Blend)

    raised = rows.x + np.array([0, 0, 0, 0.3])
    assert np.all(model.probabilities(raised)[:, 1] >= model.probabilities(rows.x)[:, 1] - 1e-12)


@pytest.mark.parametrize(
    ("folds", "n_rows", "effort"), [(Validation, 500, 0.35), (Validation, 499, 1.0), (CrossFitting, 500, 1.0)]
)
def test_low_effort_tiny_tables_and_cross_fitting_take_one_fit_a_fold(folds, n_rows, effort, monkeypatch):
    fits = []

    def fit_briefly(rows, seed, rounds, watched, fit=gbdt_portfolio.fit_gbdt, **settings):
        fits.append(rows)
        return fit(rows, seed, 1, watched, **settings)

    monkeypatch.setattr(gbdt_portfolio, "fit_gbdt", fit_briefly)
    validation = folds(rows_of(*chessboard(n_rows)), effort, seed=0)
    GbdtLearner().fit(validation)
    assert len(fits) == len(validation.splits)
