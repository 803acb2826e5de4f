from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import refusal, succeeds

FILES = ["table.csv", "table.tsv", "table.parquet", "table.xlsx"]


@pytest.mark.parametrize("file", FILES)
def test_a_users_file_is_not_replaced(file):
    Path(file).write_text("mine")
    assert "holds something else" in refusal("data", "export", "hepatitis", file)
    assert Path(file).read_text() == "mine"


@pytest.mark.parametrize("file", FILES)
def test_an_export_can_be_repeated(file):
    succeeds("data", "export", "hepatitis", file)
    assert "Wrote 155 rows" in succeeds("data", "export", "hepatitis", file).out


def test_a_sheet_that_the_user_added_to_an_export_is_not_lost():
    succeeds("data", "export", "hepatitis", "table.xlsx")
    with pd.ExcelWriter("table.xlsx", mode="a") as workbook:
        pd.DataFrame({"note": ["mine"]}).to_excel(workbook, sheet_name="Notes")
    assert "holds something else" in refusal("data", "export", "hepatitis", "table.xlsx")
