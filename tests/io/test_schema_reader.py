"""New files, read by the schema of a training file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.io.formats import chunks
from misclass.io.parsing.notation import Notation
from misclass.io.schema import ColumnSchema, Schema
from misclass.io.tables import stream_table
from misclass.io.typed_frames import read_frame
from tests.io.examples import read, saved

FIRST_OF_FEBRUARY = pd.Timestamp("2024-02-01")
NUMBERS = Schema({"x": ColumnSchema("numeric")})  # as from a DataFrame of floats
DATES = Schema({"x": ColumnSchema("date")})


@pytest.fixture(autouse=True, params=[1, 1000], ids=["row by row", "in one chunk"])
def chunk_cells(request, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", request.param)


def file_of(texts, delimiter):
    return f"x{delimiter}label\n" + "".join(f'"{text}"{delimiter}a\n' for text in texts)


def trained_on(*texts, delimiter=",", **notation):
    return read(file_of(texts, delimiter), **notation).schema


def streamed(schema, *texts, delimiter=",", notes=None, **notation):
    path = saved(file_of(texts, delimiter))
    stream = stream_table(path, schema, [], Notation(**notation), [] if notes is None else notes)
    return pd.concat(chunk.typed for chunk in stream).x.tolist()


def in_memory(schema, *values):
    return read_frame(pd.DataFrame({"x": values}), schema).x.tolist()


@pytest.mark.parametrize(
    ("training", "text", "value"),
    [
        (["7.002", "1.234,5"], "7.002", 7002),
        (["0,5"], "1,234", 1.234),
        (["1,234.5"], "1,234", 1234),
        (["31/01/2024"], "01/02/2024", FIRST_OF_FEBRUARY),
        (["01/31/2024"], "02/01/2024", FIRST_OF_FEBRUARY),
        (["25-Mar-40", "25-Mar-70", "25-Mar-99"], "25-Mar-31", pd.Timestamp("1931-03-25")),
    ],
)
def test_a_value_alone_means_what_it_meant_in_training(training, text, value):
    schema = trained_on(*training)
    assert in_memory(schema, text) == [value]
    for delimiter in ",;\t":
        assert streamed(schema, text, delimiter=delimiter) == [value]


def test_an_option_of_training_is_remembered_and_a_new_one_replaces_it():
    schema = trained_on("7.002", delimiter=";", decimal=",")
    assert streamed(schema, "7.002", delimiter=";") == [7002]
    assert streamed(schema, "7.002", delimiter=";", decimal=".") == [7.002]


def test_the_same_option_as_in_training_spares_the_column_that_overruled_it():
    schema = trained_on("0.5", delimiter=";", decimal=",")
    assert streamed(schema, "7.002", delimiter=";", decimal=",") == [7.002]


@pytest.mark.parametrize(
    ("training", "texts", "option"),
    [
        ("1.234,5", ["7.002", "0.5"], "--decimal"),
        ("0.5", ["1.234", "1.234,5"], "--decimal"),
        ("31/01/2024", ["01/02/2024", "12/25/2024"], "--dates"),
    ],
)
def test_a_table_that_is_written_otherwise_is_refused_rather_than_misread(training, texts, option):
    schema = trained_on(training)
    with pytest.raises(MisclassError, match=f"{texts[0]!r}.*{texts[1]!r}.*{option}"):
        streamed(schema, *texts)
    with pytest.raises(MisclassError, match=f"{texts[0]!r}.*{texts[1]!r}.*Give numbers as numbers"):
        in_memory(schema, *texts)


def test_another_notation_does_no_harm_where_no_value_is_ambiguous():
    assert streamed(trained_on("0.5"), "2,5", "1.234,5", "0.25") == [2.5, 1234.5, 0.25]


def test_an_option_that_the_file_contradicts_is_followed_with_a_warning():
    notes = []
    assert streamed(NUMBERS, "1.234", "0.5", notes=notes, decimal=",") == [1234, 0.5]
    assert "as you said, although '0.5'" in " ".join(notes)


def test_what_training_left_open_is_settled_by_the_whole_file():
    assert streamed(trained_on("0.5"), "1.234", "7", "0,5", delimiter=";") == [1234, 7, 0.5]
    assert streamed(DATES, "01/02/2024", "31/01/2024")[0] == FIRST_OF_FEBRUARY
    with pytest.raises(MisclassError, match="--decimal"):
        streamed(trained_on("0.5"), "1.234", "7", delimiter=";")


def test_the_rows_of_a_request_settle_nothing_for_each_other():
    with pytest.raises(MisclassError, match="'01/02/2024' could start with the day or the month"):
        in_memory(DATES, "01/02/2024", "31/01/2024")


def test_a_schema_without_notation_lets_each_whole_table_settle_its_notation():
    schema = replace(NUMBERS, is_settled=False)
    assert streamed(schema, "1.234", "7", "1.234,5", delimiter="\t") == [1234, 7, 1234.5]
    assert streamed(schema, "1.234", "7", delimiter="\t") == [1.234, 7]
    assert in_memory(schema, "1.234", "0,5") == [1234, 0.5]


def test_a_number_among_texts_has_no_notation():
    assert in_memory(trained_on("1.234,5"), 7.002, "7.002") == [7.002, 7002]


def test_the_strays_of_training_are_missing_values_for_good():
    schema = trained_on(*["1"] * 30, "unknown")
    assert np.isnan(streamed(schema, "Unknown") + in_memory(schema, "unknown")).all()


def test_new_strays_are_judged_by_their_share_of_the_whole_file():
    notes = []
    assert np.isnan(streamed(NUMBERS, "ten", *["1"] * 19, notes=notes)[0])
    assert "1 value that is not a number (such as 'ten'); such values count as missing" in " ".join(notes)
    with pytest.raises(MisclassError, match="1 value that is not a number"):
        streamed(NUMBERS, "ten", *["1"] * 18)


def test_only_a_known_category_escapes_being_a_missing_value():
    schema = Schema({"x": ColumnSchema("categorical", real_values=("NA",))})
    texts = ["NA", "null", " EU ", ""]
    for values in (streamed(schema, *texts), in_memory(schema, *texts)):
        assert pd.Series(values).fillna("missing").tolist() == ["NA", "missing", "EU", "missing"]


def test_true_and_false_are_one_and_zero_in_a_numeric_column():
    assert streamed(NUMBERS, "TRUE", "false") == [1, 0]
