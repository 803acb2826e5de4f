import numpy as np
from sklearn.linear_model import LogisticRegression

from misclass.features.design import design_matrix
from misclass.learners.neural import fit_network
from misclass.networks.model import Settings
from tests.helpers import rows_of, three_classes


def test_our_logistic_regression_equals_scikit_learns():
    rows = rows_of(*three_classes())
    ours = fit_network(rows, Settings((), loss="cross-entropy", epochs=150, weight_decay=2 / len(rows)), 0)
    x = design_matrix(rows, True)
    theirs = LogisticRegression(C=1 / 2, tol=1e-8).fit(x, rows.y).predict_proba(x)
    np.testing.assert_allclose(ours.probabilities(rows.x), theirs, atol=1e-3)
