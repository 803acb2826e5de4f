import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass.io.formats import chunks
from misclass.io.parsing.notation import Notation
from misclass.io.schema import ColumnSchema, Schema
from misclass.io.tables import stream_table
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file, read, saved, with_dates


def test_a_whole_file_is_typed_after_its_chunks_are_joined(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 4)
    assert_reads_as_the_clean_file(with_dates("31/01/2024", "1/2/24", "05/12/2023"))


def test_a_stream_has_the_names_order_and_types_of_the_schema():
    schema = Schema({"code": ColumnSchema("categorical"), "amount": ColumnSchema("numeric")})
    path = saved("Amount,id,CODE\n12%,007,5\n")
    notes = []

    [chunk] = stream_table(path, schema, keep=["id"], notation=Notation(), notes=notes)

    assert list(chunk.typed.iloc[0].items()) == [("code", "5"), ("amount", 0.12)]
    assert chunk.kept.to_dict("list") == {"id": ["007"]}
    assert "12% is 0.12" in " ".join(notes)


def test_a_column_that_is_wanted_as_written_stays_text():
    assert read("x,label\n1,1.0\n2,NA\n").frame["label"].tolist() == ["1.0", "NA"]


@pytest.mark.parametrize(("content", "message"), [("x,label\n", "no rows"), ("x,lable\n1,a\n", "did you mean 'lable'")])
def test_a_table_that_cannot_be_used_says_why(content, message):
    with pytest.raises(MisclassError, match=message):
        read(content)


@pytest.mark.parametrize(("limit", "size"), [("ROWS", 3), ("CELLS", 12)])
def test_a_table_is_read_up_to_its_limits(limit, size, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 4)
    monkeypatch.setattr(size_limits, limit, size)
    assert_reads_as_the_clean_file(CLEAN)

    monkeypatch.setattr(size_limits, limit, size - 1)
    with pytest.raises(MisclassError, match=f"Too many {limit.lower()}"):
        read(CLEAN)
