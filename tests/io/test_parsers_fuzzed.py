"""Whatever text the parsers get, they give a value or a `MisclassError`.

For a long search: `MISCLASS_FUZZ=50000 pytest tests/io/test_parsers_fuzzed.py`.
"""

import os
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from misclass import MisclassError
from misclass.io.parsing.dates import ORDERS, parse_dates
from misclass.io.parsing.notation import Notation
from misclass.io.parsing.numbers import parse_numbers
from misclass.io.schema import TYPES, ColumnSchema, Schema
from misclass.io.schema_reader import SchemaReader
from misclass.io.type_inference import TypeInferrer

fuzzed = settings(
    max_examples=int(os.environ.get("MISCLASS_FUZZ", 40)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

DIGITS = "0 1 7 00 01 12 13 24 31 99 234 002 2024 9999 0000 45322 20240131 1e999 99999999999999999999"
SIGNS = ". , / - : + ( ) % $ € e T Z ' Jan Q W m PM UTC kr. true NA nan inf 0x １ ， ² ٣ − 年"
PIECES = [*DIGITS.split(), *SIGNS.split(), " ", "\N{NO-BREAK SPACE}", "\n", "\0"]
NEARLY_RIGHT = st.from_regex(
    r"[-+]?[0-9]{1,3}([.,][0-9]{1,3}){0,2}|[0-3]?[0-9][-/.][01]?[0-9][-/.](20)?[0-9]{2}( [0-2][0-9]:[0-5][0-9])?",
    fullmatch=True,
)
TEXT = NEARLY_RIGHT | st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=6)
TEXTS = st.lists(TEXT, min_size=1, max_size=4)
NOTATIONS = st.builds(Notation, st.sampled_from([None, ".", ","]), st.sampled_from([None, *ORDERS]))
DELIMITERS = st.sampled_from([None, ",", ";", "\t"])
COLUMNS = st.builds(
    ColumnSchema,
    type=st.sampled_from(["numeric", "date"]),
    decimal=st.sampled_from([None, ".", ","]),
    has_thousands=st.booleans(),
    date_order=st.sampled_from([None, *ORDERS]),
    serial_days=st.booleans(),
)


def column_of(texts):
    return pd.Series(texts, dtype="str", name="x")


@fuzzed
@given(TEXTS, NOTATIONS, DELIMITERS, st.sampled_from([None, *TYPES]), st.booleans())
def test_a_column_is_refused_or_typed_and_its_schema_reads_it_the_same(texts, notation, delimiter, kind, memory):
    inferrer = TypeInferrer(notation, delimiter, {"x": kind} if kind else {}, in_memory=memory)
    try:
        typed = inferrer.typed(column_of(texts).to_frame()).x
    except MisclassError:
        return
    if typed.dtype.kind in "fM":
        reader = SchemaReader(inferrer.schema, notation, delimiter, memory)
        np.testing.assert_array_equal(reader.read({"x": column_of(texts)})["x"], typed)


@fuzzed
@given(TEXTS, COLUMNS, NOTATIONS, DELIMITERS, st.booleans())
def test_other_rows_never_change_a_value(texts, column, notation, delimiter, in_memory):
    def values(texts):
        reader = SchemaReader(Schema({"x": column}), notation, delimiter, in_memory)
        return reader.read({"x": column_of(texts)})["x"].to_numpy()

    with suppress(MisclassError):
        np.testing.assert_array_equal(values(texts)[:1], values(texts[:1]))


@fuzzed
@given(st.integers(-(10**11), 10**11), st.sampled_from(["{}", "€ {}", "{} kr."]), st.sampled_from([",.", ".,", " ,"]))
def test_an_amount_reads_back_however_it_is_written(cents, template, marks):
    text = template.format(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert parse_numbers(column_of([text])).values(marks[1]) == pytest.approx([cents / 100], rel=1e-15)


@fuzzed
@given(
    st.datetimes(datetime(1000, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%d%b%Y", "%A, %B %d, %Y"]),
    st.sampled_from([" %H:%M:%S.%f", " %I:%M:%S.%f %p", "T%H:%M:%S.%fZ"]),
)
def test_a_time_reads_back_however_it_is_written(time, day, clock):
    assert parse_dates(column_of([time.strftime(day + clock)])).values("day-first") == [np.datetime64(time)]
