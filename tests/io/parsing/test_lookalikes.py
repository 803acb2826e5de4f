import pandas as pd
import pytest

from tests.io.examples import read

DAYS = pd.date_range("2022-01-01", periods=90, freq="5D")
CODES = {
    "sort codes": ["20-45-67", "40-11-62", "30-96-26"],
    "sort codes that could be dates": ["20-11-05", "30-12-66", "09-01-28"],
    "sort codes in both orders": ["20-11-05", "11-20-06"],
    "versions": ["1.2.10", "1.3.11", "2.0.14"],
    "versions that could be dates": ["1.2.10", "1.3.11", "2.1.14"],
    "article numbers": ["4711-03-12", "5800-11-01", "3120-07-25"],
    "rates": ["5/1000", "3/1000", "1/1000"],
    "school years": ["2011-12", "2012-13", "2013-14"],
    "licence plates": ["12-ABC-34", "07-MAR-19", "99-XYZ-01"],
}
DATES = {
    "ends of quarters": ["31-03-23", "30-06-23", "30-09-23", "31-12-23", "31-03-24"],
    "dashes": DAYS.strftime("%d-%m-%y"),
    "dots": DAYS.strftime("%d.%m.%y"),
    "dots without zeros": [f"{day.day}.{day.month}.{day:%y}" for day in DAYS],
    "months": DAYS.strftime("%b-%y"),
    "an open end": ["9999-12-31", "2020-01-01"],
}


def column_of(texts):
    return read("x,label\n" + "".join(f"{text},a\n" for text in texts) * 5).frame.x


@pytest.mark.parametrize("name", CODES)
def test_codes_stay_as_they_are_written(name):
    assert column_of(CODES[name]).tolist() == CODES[name] * 5


@pytest.mark.parametrize("name", DATES)
def test_dates_that_resemble_codes_are_dates(name):
    column = column_of(DATES[name])
    assert column.dtype.kind == "M"
    assert column.notna().all()
