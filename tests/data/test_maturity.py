import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.data.dataset import Dataset
from misclass.data.maturity import leave_out_young_rows
from misclass.data.roles import Roles
from misclass.io.parsing.notation import Notation

DAYS = pd.date_range("2024-01-01", "2025-12-31")


def mature(matures, as_of=None, time=DAYS, dates=None):
    data = Dataset.of(pd.DataFrame({"day": DAYS}), Roles(np.arange(len(DAYS)) % 2, time=time))
    return leave_out_young_rows(data, matures, as_of, Notation(dates=dates))


@pytest.mark.parametrize(
    ("matures", "as_of", "last_day"),
    [
        ("10d", None, "2025-12-21"),
        ("2 Weeks", None, "2025-12-17"),
        ("12mo", None, "2024-12-30"),  # a year counts as 365.25 days
        ("1y", "2026-07-01", "2025-06-30"),
        ("30 days", "31.01.2025", "2025-01-01"),
    ],
)
def test_rows_younger_than_the_wait_are_left_out(matures, as_of, last_day):
    assert mature(matures, as_of).X.day.max() == pd.Timestamp(last_day)


@pytest.mark.parametrize("as_of", [None, "2025-12-31"])
@pytest.mark.parametrize(
    "time", [DAYS.strftime("%Y%m%d").astype(int), (DAYS - pd.Timestamp("1899-12-30")).days], ids=["20240131", "45322"]
)
def test_dates_that_are_written_as_numbers_wait_as_dates_do(time, as_of):
    assert mature("45d", as_of, time.to_numpy()).X.day.max() == pd.Timestamp("2025-11-16")


def test_plain_numbers_wait_in_their_own_unit():
    assert mature("100", time=np.arange(len(DAYS))).time.max() == len(DAYS) - 101


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("12m",), "d, w, mo or y"),
        (("12",), "d, w, mo or y"),
        (("12mo", None, np.arange(len(DAYS))), "plain numbers"),
        (("365", None, DAYS.year * 100 + DAYS.month), "d, w, mo or y"),
        (("12mo", None, None), "needs time="),
        ((None, "2026-01-01"), "needs matures="),
        (("5y",), "No row with an outcome is 5y old"),
        (("1y", "7"), "must be a date"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(MisclassError, match=message):
        mature(*arguments)


def test_as_much_time_lies_between_training_and_test():
    rows = mature("30d").bare_rows()
    splits = rows.splits_after_a_gap(4, 30)
    assert [rows.time[split.test].min() - rows.time[split.train].max() for split in splits] == [31] * 4


def test_a_short_table_has_no_gap():
    assert mature("30d").bare_rows().splits_after_a_gap(4, 365) is None


@pytest.mark.parametrize("as_of", ["01/12/2025", "1-12-2025", "01/12/25"])
def test_an_ambiguous_day_of_export_is_refused_with_remedies_that_work(as_of):
    with pytest.raises(MisclassError, match=r'is ambiguous.* Write it like 2026-01-31, or give dates="day-first"'):
        mature("1d", as_of)
    assert mature("1d", as_of, dates="day-first").X.day.max() == pd.Timestamp("2025-11-30")


@pytest.mark.parametrize("as_of", ["soon", "45/45/2025", "", "n/a"])
def test_a_day_of_export_that_is_no_date_is_refused(as_of):
    with pytest.raises(MisclassError, match="as_of must be a date such as 2026-01-31"):
        mature("1d", as_of)
