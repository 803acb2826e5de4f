from math import nan

import numpy as np
import pandas as pd
import pytest

from misclass.io.parsing.numbers import parse_numbers
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file

WITH_DECIMAL_COMMAS = CLEAN.replace(",", ";").replace(".", ",")
SPELLINGS = {
    "decimal commas": WITH_DECIMAL_COMMAS,
    "thousands": CLEAN.replace("1234.5", '"1,234.50"'),
    "spaced thousands": WITH_DECIMAL_COMMAS.replace("1234", "1\N{NO-BREAK SPACE}234"),
    "full-width digits": CLEAN.replace("1234.5", "１２３４．５"),
    "currency": CLEAN.replace("1234.5", "$1234.50").replace("-0.25", "($0.25)"),
    "percent": CLEAN.replace("1234.5", "123450%").replace("-0.25", "-25 %"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_numbers_as_people_write_them(spelling):
    assert_reads_as_the_clean_file(SPELLINGS[spelling])


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("12", 12, 12),
        ("1.5", 1.5, nan),
        ("1,5", nan, 1.5),
        ("1.234", 1.234, 1234),
        ("0.234", 0.234, nan),
        ("12,34,567", 1_234_567, nan),
        ("1'234.5", 1234.5, nan),
        ("12-", -12, -12),
        ("\N{MINUS SIGN}3 €", -3, -3),
        ("1,5e3", nan, 1500),
        ("inf", nan, nan),
    ],
)
def test_each_text_is_read_with_both_decimal_marks(text, with_point, with_comma):
    readings = parse_numbers(pd.Series([text]))
    np.testing.assert_array_equal(readings.point, [with_point])
    np.testing.assert_array_equal(readings.comma, [with_comma])
