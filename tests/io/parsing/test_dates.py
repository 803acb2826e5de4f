from datetime import date

import numpy as np
import pandas as pd
import pytest

from misclass.io.parsing import dates
from misclass.io.parsing.dates import parse_dates
from tests.io.examples import assert_reads_as_the_clean_file, file_of, notes_on, read, with_dates

SPELLINGS = {
    "day first": with_dates("31/01/2024", "1/2/24", "05/12/2023"),
    "month first": with_dates("1/31/2024", "2/1/2024", "12/5/2023"),
    "named months": with_dates("31 Jan 2024", '"February 1, 2024"', "5-Dec-23"),
    "times": with_dates("2024-01-31T00:00:00", "2024/02/01 00:00", "05.12.2023 0:00"),
}
THIS_YEAR = date.today().year


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_as_people_write_them(spelling):
    assert_reads_as_the_clean_file(SPELLINGS[spelling])


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("13/01/2024", {"day-first"}),
        ("01/13/2024", {"month-first"}),
        ("01.02.2024", {"day-first"}),
        ("12/01/2024", set()),
        ("01/12/2024", set()),
        ("2024-01-31", set()),
        ("31/02/2024", set()),
    ],
)
def test_only_dots_and_days_above_twelve_prove_an_order(text, orders):
    assert parse_dates(pd.Series([text])).evident_orders() == orders


def test_a_date_that_starts_with_its_year_ignores_the_order():
    assert parse_dates(pd.Series(["2024/2/1 9:30 PM"])).values("day-first") == [pd.Timestamp("2024-02-01 21:30")]


def test_the_user_can_say_that_two_digit_years_come_first():
    content = file_of("24-01-31", "99-12-05")
    assert "--dates year-first" in notes_on(content)
    assert read(content, dates="year-first").frame.x.tolist() == list(pd.to_datetime(["2024-01-31", "1999-12-05"]))


@pytest.mark.parametrize(
    "years",
    [
        pytest.param(range(1950, 2000), id="births"),
        pytest.param(range(THIS_YEAR - 90, THIS_YEAR - 17), id="births over two centuries"),
        pytest.param(range(THIS_YEAR - 5, THIS_YEAR + 30), id="mortgages that end"),
        pytest.param(range(THIS_YEAR + 1, THIS_YEAR + 6), id="cards that expire"),
    ],
)
def test_two_digit_years_stay_together_and_their_century_is_said(years):
    table = read(file_of(*(f"25-Mar-{year % 100:02}" for year in years)))
    assert table.frame.x.dt.year.tolist() == list(years)
    assert f"Two-digit years in column 'x' are read as {years[0]} to {years[-1]}" in " ".join(table.notes)


def test_a_long_column_takes_a_short_cut_to_the_same_dates(monkeypatch):
    times = pd.to_datetime(np.random.default_rng(0).integers(-(10**16), 10**16, 50), unit="us")
    spelled = [time.strftime(way) for time in times for way in ("%F", "%F %T", "%FT%T.%fZ", "%F %T+02:00", "%d%b%Y")]
    texts = pd.Series([*spelled, "2024-02-30", "2024-01-31 24:00:00", "9999-12-31", "soon"])
    one_by_one = parse_dates(texts).values(None)

    monkeypatch.setattr(dates, "_MANY_TEXTS", 1)
    np.testing.assert_array_equal(parse_dates(texts).values(None), one_by_one)
    np.testing.assert_array_equal(one_by_one[2:250:5], times)
