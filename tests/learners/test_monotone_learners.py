from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from misclass import MisclassError
from misclass.data.rows import Rows
from misclass.learners.gbdt import fit_gbdt
from misclass.learners.monotone_logistic import fit_monotone_logistic
from misclass.learners.registry import fit_candidate
from misclass.learners.validation import Validation


def weighted_rows(log_odds, n_rows=1500):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, 3))
    y = (rng.logistic(size=n_rows) < log_odds(x)).astype(int)
    return Rows(x, y, rng.uniform(0.5, 2, n_rows), np.zeros(3, int), 2)


@pytest.mark.parametrize(("signs", "used"), [([1, -1, 0], [0, 1, 2]), ([1, 1, 0], [0, 2]), ([-1, -1, 0], [1, 2])])
def test_the_regression_is_the_free_one_without_the_columns_that_go_the_wrong_way(signs, used):
    rows = weighted_rows(lambda x: x @ [1, -1, 0.5] - 1)
    network = fit_monotone_logistic(rows.x.astype(np.float32), rows, np.array(signs), penalty=50)
    free = LogisticRegression(C=2 / 50, tol=1e-8).fit(rows.x[:, used], rows.y, rows.relative_weight())

    np.testing.assert_allclose(network.probabilities(rows.x), free.predict_proba(rows.x[:, used]), atol=1e-3)


def test_at_each_monotone_split_all_leaves_of_one_side_lie_above_those_of_the_other():
    """That proves the trees monotone for every row, also with gaps and below splits on categories."""
    rows = weighted_rows(lambda x: 2 * np.sin(3 * x[:, 0]) + x[:, 0] - x[:, 1] + 2 * x[:, 1] * np.sign(x[:, 2]))
    rows.x[:, 2] = np.digitize(rows.x[:, 2], np.linspace(-1, 1, 7))
    rows.x[::9, 0] = np.nan
    rows = replace(rows, levels=np.array([0, 0, 9]), monotone={0: 1, 1: -1})
    trees = fit_gbdt(rows, seed=0, rounds=40).model.trees

    margins = []
    for split in np.flatnonzero(trees.features < 2):
        tree = np.searchsorted(trees.first_splits, split, side="right") - 1
        values = rows.monotone[trees.features[split]] * trees.values[trees.first_splits[tree] + tree :]
        left, right = (values[np.flatnonzero(bits >> np.arange(64) & 1)] for bits in trees.leaves_under[split])
        margins.append(right.min() - left.max())
    assert len(margins) > 100
    assert min(margins) >= 0


def test_a_learner_without_the_guarantee_is_never_fitted_to_monotone_rows():
    rows = replace(weighted_rows(lambda x: x[:, 0], n_rows=50), monotone={0: 1})
    with pytest.raises(MisclassError, match="forest cannot keep a column monotone"):
        fit_candidate("forest", Validation(rows, effort=0.35, seed=0))
