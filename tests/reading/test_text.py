import io
import re

import chardet
import pytest

from misclass import MisclassError, size_limits
from misclass.reading.source import Layout
from misclass.reading.tables import read_table
from misclass.reading.text import encoding_of
from tests.reading.examples import CLEAN, assert_reads_as_the_clean_file, notes_on, read, saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_the_encoding_is_detected(encoding):
    assert_reads_as_the_clean_file(CLEAN.encode(encoding))


def test_an_accent_at_the_very_end_decides_the_encoding():
    content = "town,label\n" + "Bonn,a\n" * 1000 + "Köln,b\n"
    assert read(content.encode("cp1252")).frame["town"].iloc[-1] == "Köln"


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_any_line_end_is_read(line_end):
    assert_reads_as_the_clean_file(CLEAN.replace("\n", line_end))


def test_an_image_is_not_taken_for_text():
    with pytest.raises(MisclassError, match="not a table"):
        read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(size_limits, "LINE", 10)
    with pytest.raises(MisclassError, match="Too many characters in a line"):
        read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1,2\n",
        "BMI,town\n1,Köln\n",
        "ID3,y\n1,a\n",
        "MZ,y\n1,a\n",
        "actual,gut,böse\ngut,0,1\nböse,5,0\n\x1a",
        "a,b\n1,café",
        "a,b\n\x1b[1m1\x1b[0m,2\n",
        "x\ty\n" + "2024-01-31\t-0.25\n" * 10,
        "a;b\n“x”;5 €",
        "a,b\n+AGE-,~{x~}\n",
        "# coding: utf-8\na,b\n1,é\n",
    ],
)
def test_what_the_first_release_decoded_is_decoded_the_same(text, encoding):
    assert Layout().decoded(io.BytesIO(text.encode(encoding)), notes=[]).read() == text


def test_an_accent_beyond_chardets_usual_reach_counts():
    assert encoding_of(io.BytesIO(b"Bonn,a\n" * 200_000 + "Köln,b\n".encode("cp1252"))) == "cp1252"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"x,label\n1,a\n", []),
        (CLEAN.encode("utf-8-sig"), []),
        (CLEAN.encode("utf-16"), ["UTF-16"]),
        (CLEAN.encode() + b"1,\xe9,,a\n", ["Windows-1252"]),
    ],
)
def test_the_encoding_is_said_unless_it_is_utf_8(content, said):
    assert re.findall(r"it is read as (\S+)\.", notes_on(content)) == said


@pytest.mark.parametrize(("town", "encoding"), [("Łódź", "windows-1250"), ("東京", "shift_jis"), ("Köln", "UTF8")])
def test_a_named_encoding_is_used(town, encoding):
    path = saved(f"town,label\n{town},a\n".encode(encoding))
    assert read_table(path, layout=Layout(encoding)).frame["town"].tolist() == [town]


@pytest.mark.parametrize(
    ("encoding", "message"), [("utf-8", "another encoding"), ("latin-99", "Unknown encoding"), ("zip", "Unknown")]
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(MisclassError, match=message):
        read_table(saved(CLEAN.encode("cp1252")), layout=Layout(encoding))


@pytest.mark.parametrize(("line", "last_line", "encoding"), [("Bern", "Zürich", "cp1252"), ("Zürich", "Bern", "utf-8")])
def test_detection_holds_a_few_blocks_of_a_file_of_many(line, last_line, encoding, monkeypatch):
    monkeypatch.setattr("misclass.reading.text._BLOCK_BYTES", 1001)
    shown = []
    detect = chardet.detect
    monkeypatch.setattr(
        chardet, "detect", lambda content, **options: shown.append(content) or detect(content, **options)
    )

    file = io.BytesIO((f"{line}\n" * 100_000 + f"{last_line}\n").encode(encoding))
    assert encoding_of(file) == encoding
    assert len(shown[0]) <= 64 * 1001
