import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from misclass.features.distributions import Histograms
from misclass.methods.asking import query_for
from misclass.monitoring.drift import _p_value, measure_drift
from tests.helpers import light


def fitted(X, **fit_arguments):
    return light("constant").fit(X, np.arange(len(X)) % 2, **fit_arguments)


def drift_of(model, X, groups=None):
    drifts = measure_drift(model.distributions_, model.encoder_, query_for(model, X), np.ones(len(X)), groups)
    return {drift.column: drift for drift in drifts}


def drifted(model, X, groups=None):
    return {column for column, drift in drift_of(model, X, groups).items() if drift.is_beyond_chance}


def table(rng, n_rows):
    columns = {f"x{number}": rng.normal(size=n_rows) for number in range(6)}
    columns["channel"] = rng.choice(["web", "shop", "fax"], n_rows, p=[0.7, 0.29, 0.01])
    columns["town"] = [f"t{number}" for number in rng.integers(0, 1000, n_rows)]
    return pd.DataFrame(columns)


def test_the_index_follows_its_formula_and_the_change_is_named():
    model = fitted(pd.DataFrame({"channel": ["web"] * 50 + ["shop"] * 30 + ["fax"] * 20}))
    drift = drift_of(model, pd.DataFrame({"channel": ["web"] * 20 + ["shop"] * 40 + ["fax"] * 40}))["channel"]
    by_hand = sum((after - before) * math.log(after / before) for before, after in [(0.5, 0.2), (0.3, 0.4), (0.2, 0.4)])
    assert drift.psi == pytest.approx(by_hand, rel=1e-5)
    assert drift.change == "'web' in 20.0% of the rows, against 50.0% in training"


def test_on_many_independent_rows_the_test_is_scipys_g_test():
    counts = np.array([[5000, 3000, 2000], [2400, 1550, 1050]])
    before, after = (Histograms.of(np.repeat([0, 1, 2], row)[None], np.ones(row.sum()), None) for row in counts)
    assert _p_value(before, after, 0) == pytest.approx(chi2_contingency(counts, lambda_=0).pvalue, rel=0.01)


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("x0", lambda values: values + 0.5, "above"),
        ("x1", lambda values: values.mask(values.index < 15), "missing in 3.0%"),
        ("channel", lambda values: values.replace("shop", "app"), "against"),
        ("town", lambda values: "new " + values, "a new or rare value in 100.0%"),
    ],
)
def test_a_changed_column_is_found_and_no_other(column, change, words):
    rng = np.random.default_rng(0)
    model = fitted(table(rng, 5000))
    later = table(rng, 500)
    later[column] = change(later[column])
    assert drifted(model, later) == {column}
    assert words in drift_of(model, later)[column].change


def test_unchanged_columns_seldom_drift_however_many_values_they_have():
    rng = np.random.default_rng(0)
    assert sum(bool(drifted(fitted(table(rng, 300)), table(rng, 1500))) for _ in range(30)) <= 3


@pytest.mark.parametrize(("in_training", "in_evaluation"), [(True, True), (True, False), (False, True)])
def test_a_customers_rows_are_no_evidence_of_drift_if_either_side_names_the_groups(in_training, in_evaluation):
    rng = np.random.default_rng(1)
    groups = np.arange(2000) // 20
    before, after = (table(rng, 100).drop(columns="town").iloc[groups] for _ in range(2))
    assert drifted(fitted(before), after)

    model = fitted(before, groups=groups if in_training else None)
    assert not drifted(model, after, groups if in_evaluation else None)
    assert drifted(model, after.assign(x0=after.x0 + 2), groups if in_evaluation else None) == {"x0"}
