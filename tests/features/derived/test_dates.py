import numpy as np
import pandas as pd

from misclass.features.derived.dates import DatePart
from misclass.reading.frames import as_numbers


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
