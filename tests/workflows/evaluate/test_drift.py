import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency

from misclass.data.features.distributions import Histograms
from misclass.estimators.query import query_for
from misclass.workflows.evaluate.drift import _run_g_test, measure_drift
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
    assert _run_g_test(before, after, 0) == pytest.approx(chi2_contingency(counts, lambda_=0).pvalue, rel=0.01)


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


def test_williams_correction_follows_its_formula_for_a_contingency_table():
    counts = np.array([[20, 6, 4], [10, 2, 8]])
    q = 1 + (50 * (1 / 30 + 1 / 20) - 1) * (50 * (1 / 30 + 1 / 8 + 1 / 12) - 1) / (6 * 50 * 2)
    before, after = (Histograms.of(np.repeat([0, 1, 2], row)[None], np.ones(row.sum()), None) for row in counts)
    assert _run_g_test(before, after, 0) == pytest.approx(
        chi2.sf(chi2_contingency(counts, lambda_=0).statistic / q, 2), 1e-4
    )


def test_rare_categories_drift_by_chance_no_more_often_than_the_level_says():
    rng = np.random.default_rng(0)
    before, after = (
        Histograms.of(rng.choice(20, (1000, 300), p=[0.9] + [0.1 / 19] * 19), np.ones(300), None) for _ in range(2)
    )
    assert np.mean([_run_g_test(before, after, column) < 0.05 for column in range(1000)]) <= 0.06


def test_one_new_value_does_not_hide_a_shift_in_a_small_sample():
    before = Histograms.of(np.repeat([0, 1], 50_000)[None], np.ones(100_000), None)
    after = Histograms.of(np.repeat([0, 1, 2], [110, 189, 1])[None], np.ones(300), None)
    assert _run_g_test(before, after, 0) < 1e-4


@pytest.mark.parametrize(("usual", "share", "n_rows"), [(0, 0.08, 1000), (-1, 0.2, 500), (10, 0.005, 20_000)])
def test_the_other_values_of_a_column_that_is_mostly_one_value_can_shift(usual, share, n_rows):
    rng = np.random.default_rng(0)

    def arrears(unit):
        return pd.DataFrame({"arrears": np.where(rng.random(n_rows) < share, unit * rng.uniform(1, 9, n_rows), usual)})

    model = fitted(arrears(1))
    assert (drifted(model, arrears(1)), drifted(model, arrears(100))) == (set(), {"arrears"})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda days: days + pd.Timedelta(days=100), None),
        (lambda days: days + pd.Timedelta(days=1000), None),
        (lambda days: days - pd.Timedelta(days=1000), "up to 2024-02"),
        (lambda days: (days + pd.Timedelta(days=1000)).mask(days.index < 50), "missing in 10.0%"),
    ],
)
def test_a_date_counts_only_if_it_does_more_than_move_on(change, words):
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=500), "flag": [0, 1] * 250})
    drifts = drift_of(fitted(table), table.assign(day=change(table.day)))
    assert words in drifts["day"].change if words else list(drifts) == ["flag"]
