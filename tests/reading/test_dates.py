import pandas as pd
import pytest

from misclass.reading.dates import evident_orders, read_dates
from tests.reading.examples import assert_reads_as_the_clean_file, with_dates

SPELLINGS = {
    "day first": with_dates("31/01/2024", "1/2/24", "05/12/2023"),
    "month first": with_dates("1/31/2024", "2/1/2024", "12/5/2023"),
    "named months": with_dates("31 Jan 2024", '"February 1, 2024"', "5-Dec-23"),
    "times": with_dates("2024-01-31T01:00:00+01:00", "2024/02/01 00:00", "05.12.2023 0:00"),
}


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
    ],
)
def test_only_dots_and_numbers_above_twelve_prove_an_order(text, orders):
    assert evident_orders(pd.Series([text])) == orders


def test_a_date_that_starts_with_its_year_ignores_the_order():
    dates = read_dates(pd.Series(["2024/2/1 9:30 PM"]), "day-first")
    assert dates.tolist() == [pd.Timestamp("2024-02-01 21:30")]
