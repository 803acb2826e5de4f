"""A table that is written in any supported way reads back equal, and a damaged one is read or refused."""

from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misclass import MisclassError
from misclass.io.parsing.cells import as_text
from tests.fuzzing import fuzz
from tests.io.examples import TRUTH, read
from tests.io.writers import PACKERS, WRITERS

# A text starts and ends with a letter, since spaces around it are trimmed and digits alone would be a number.
TEXTS = st.text("ab öß€,;|\t'\"%{}?\\", max_size=6).map("x{}z".format)
AMOUNTS = st.integers(-(10**9), 10**9).map(lambda thousandths: thousandths / 1000)
DAYS = st.dates(date(1901, 1, 1), date(2200, 1, 1))
LABELS = st.sampled_from(["good", "bad"])
FULL_ROW = st.tuples(AMOUNTS, TEXTS, DAYS, LABELS)
ROW_WITH_GAPS = st.tuples(st.none() | AMOUNTS, st.none() | TEXTS, st.none() | DAYS, LABELS)


def as_table(rows):
    frame = pd.DataFrame(rows, columns=["amount", "town", "day", "label"])
    return frame.astype({"amount": float, "town": "str", "day": "datetime64[ns]", "label": "str"})


@pytest.mark.parametrize("way", WRITERS)
@fuzz(5)
@given(first=FULL_ROW, others=st.lists(ROW_WITH_GAPS, min_size=1, max_size=6), packer=st.sampled_from(list(PACKERS)))
def test_a_table_reads_back_equal(way, first, others, packer):
    table = as_table([first, *others])
    if way == "stata 10":
        table["town"] = table.town.str.replace("€", "E")  # its text is Latin-1

    frame = read(PACKERS[packer](WRITERS[way](table))).frame

    assert list(frame) == list(table)
    np.testing.assert_allclose(frame.amount, table.amount, rtol=1e-14)
    np.testing.assert_array_equal(frame.day.astype("datetime64[ns]"), table.day)
    assert as_text(frame.town).fillna("").tolist() == table.town.fillna("").tolist()
    assert frame.label.tolist() == table.label.tolist()


@pytest.mark.parametrize("way", WRITERS)
def test_a_file_that_is_cut_short_or_has_wrong_bytes_is_read_or_refused(way):
    intact = WRITERS[way](as_table(TRUTH.astype(object).to_numpy()))

    @fuzz(5)
    @given(st.integers(0, len(intact) - 1), st.binary(max_size=4), st.booleans())
    def check(position, wrong_bytes, is_cut):
        rest = b"" if is_cut else intact[position + len(wrong_bytes) :]
        with suppress(MisclassError):
            assert "label" in [name.lower() for name in read(intact[:position] + wrong_bytes + rest).frame]

    check()
