import pytest

from misclass import MisclassError, size_limits
from tests.reading.examples import CLEAN, assert_reads_as_the_clean_file, read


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
