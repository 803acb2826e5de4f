import pytest

from misclass import MisclassError
from misclass.io.formats import chunks
from misclass.io.formats.detection import open_table
from misclass.io.tables import read_all_rows
from tests.io.examples import read, saved


def test_keys_may_be_absent_or_in_any_order_and_values_keep_their_digits(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 1)
    content = '{"id": 9007199254740993}\n\n{"tags": {"a": [1]}, "id": null}\r\n{"ok": true, "id": 7}'
    with open_table(saved(content)) as source:
        assert read_all_rows(source).fillna("").to_dict("list") == {
            "id": ["9007199254740993", "", "7"],
            "tags": ["", '{"a": [1]}', ""],
            "ok": ["", "", "True"],
        }


@pytest.mark.parametrize("other", ["2", '"n/a"'])
def test_a_number_is_out_of_reach_of_the_decimal_mark(other):
    content = f'{{"x": 1.125, "label": "a"}}\n{{"x": {other}, "label": "b"}}\n'
    assert read(content, decimal=",").frame["x"][0] == 1.125


@pytest.mark.parametrize(("line", "message"), [('{"label": ', "not valid JSON"), ("[1]", "no JSON object")])
def test_a_bad_line_is_named(line, message):
    with pytest.raises(MisclassError, match=f"Line 2 is {message}"):
        read('{"label": "a"}\n' + line)


def test_a_document_of_columns_is_not_taken_for_one_row():
    with pytest.raises(MisclassError, match="one JSON document"):
        read('{"x": {"0": 1, "1": 2}, "label": {"0": "a", "1": "b"}}')
