import pandas as pd
import pytest

from misclass.io.parsing.dates import parse_dates

SPELLINGS = {
    "2024-01-31": [
        "2024/1/31",
        "2024. 1. 31.",
        "2024-Jan-31",
        "2024年1月31日",
        "20240131",
        "2024-W05-3",
        "31. 1. 2024",
        "31st of January, 2024",
        "Wednesday, January 31, 2024",
        "Jan. 31 '24",
        "31-JAN-24",  # Oracle
        "31jan2024",  # Stata
        "31JAN24",  # SAS
        "2024-01-30 24:00",
    ],
    "2024-01-31 21:30:15": [
        "1/31/2024 9:30:15 PM",  # Excel
        "31.01.2024, 21:30:15",
        "31jan2024 21:30:15",  # Stata
        "31JAN2024:21:30:15",  # SAS
        "31-JAN-2024 21:30:15.00",  # SPSS
        "31-JAN-24 09.30.15.000000 PM",  # Oracle
        "2024-01-31-21.30.15.000000",  # Db2
        "Jan 31 2024  9:30:15:000PM",  # SQL Server
        "2024-01-31 22:30:15.0000000 +01:00",  # SQL Server
        "2024-01-31 16:30:15-05",  # PostgreSQL
        "2024-01-31 21:30:15 UTC",  # BigQuery
        "2024-02-01 03:00:15.000 +0530",  # Snowflake
        "2024-01-31T22:30:15+01:00[Europe/Paris]",  # Java
        "Wed Jan 31 22:30:15 CET 2024",  # Java
        "Wed Jan 31 21:30:15 2024",  # C
        "Wed Jan 31 2024 22:30:15 GMT+0100 (Central European Standard Time)",  # JavaScript
        "20240131T213015Z",
    ],
    "2024-01-31 00:05": ["1/31/24 12:05 AM", "Jan 31, 2024 at 12:05 a.m."],
    "2024-04-01": [
        *["Apr-2024", "Apr-24", "April 2024", "APR2024", "2024 Apr", "2024-04", "04/2024", "2024m4"],
        *["2024Q2", "2024-q2", "Q2 2024", "2 Q 2024", "Q2-24", "2Q24", "2024年4月"],
        *["2024-W14", "2024 W14", "Week 14, 2024", "14 WK 2024", "2024-04-01/2024-04-07"],
    ],
    "2024-07-01": ["2024H2", "H2 2024"],
    "9999-12-31": ["9999-12-31", "31DEC9999"],
}
NO_DATES = ["20-45-67", "2.0.14", "12-ABC-34", "2024-02-30", "2011-13", "SEPT2", "May", "1.2.3", "2024-01-31 25:00"]


def date_of(text):
    [value] = parse_dates(pd.Series([text])).values(order=None, first_year=1950)
    return pd.Timestamp(value)


@pytest.mark.parametrize("meaning", SPELLINGS)
def test_dates_as_programs_write_them(meaning):
    assert {text: date_of(text) for text in SPELLINGS[meaning]} == dict.fromkeys(
        SPELLINGS[meaning], pd.Timestamp(meaning)
    )


def test_what_only_has_the_shape_of_a_date_is_none():
    assert [text for text in NO_DATES if date_of(text) is not pd.NaT] == []
