from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from misclass.data.features.derived.dates import DatePart
from misclass.data.features.derived.derivation import DerivedRows
from misclass.data.features.derived.evidence import p_of_no_difference
from misclass.data.rows import Rows
from misclass.io.frames import as_numbers
from tests.helpers import training_data


def days_of(dates):
    return as_numbers(pd.Series(dates), "date")[:, None]


def test_the_parts_are_the_calendars_before_1970_too():
    dates = pd.Series(pd.date_range("1967-12-25", "1973-03-05", freq="1777min")).reindex(range(-1, 1500))

    def position(cycle):
        return DatePart(0, cycle).features(days_of(dates))[:, 0]

    np.testing.assert_array_equal(position("week"), dates.dt.day_of_week)
    np.testing.assert_array_equal(position("month"), dates.dt.day - 1)
    np.testing.assert_allclose(position("day") * 24, dates.dt.hour + dates.dt.minute / 60, atol=1e-6)
    midyear = dates.dt.month.between(2, 11)
    np.testing.assert_allclose(position("year")[midyear], dates.dt.day_of_year[midyear] - 0.5, atol=1.5)


def test_only_the_cycles_that_the_dates_repeat_and_vary_in_are_used():
    def cycles(**spacing):
        return [part.cycle for part in DatePart.all_of(days_of(pd.date_range("2024-01-01", **spacing)), 0)]

    assert cycles(periods=100, freq="h") == ["day"]
    assert cycles(periods=100, freq="D") == ["week", "month"]
    assert cycles(periods=100, freq="7D") == ["month", "year"]


@pytest.mark.parametrize(
    ("cycle", "is_risky"), [("week", "weekday >= 5"), ("month", "day == 1"), ("year", "month == 12")]
)
def test_a_cycle_is_derived_only_if_the_classes_move_with_it(cycle, is_risky):
    found = Counter()
    for seed in range(10):
        rng = np.random.default_rng(seed)
        dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(2000, size=2000), unit="D")
        parts = pd.DataFrame({"weekday": dates.day_of_week, "day": dates.day, "month": dates.month})
        training = training_data(pd.DataFrame({"date": dates}), rng.random(2000) < 0.2 + 0.35 * parts.eval(is_risky))
        derived = DerivedRows.learn(training.frame, training.encoder, training.rows, seed)
        found.update(part.cycle for part in derived.derivation.dates)
    assert found.pop(cycle) == 10
    assert found.total() <= 4


def test_the_test_of_a_cycle_is_pearsons():
    rng = np.random.default_rng(0)
    bins, y = 2 * rng.integers(5, size=300), rng.integers(3, size=300)
    expected = chi2_contingency(pd.crosstab(bins, y)).pvalue
    assert p_of_no_difference(bins, Rows.of_labels(y)) == pytest.approx(expected)
