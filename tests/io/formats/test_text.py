import re

import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass.io.formats.source import Layout
from misclass.io.tables import read_table
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file, notes_on, read, saved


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["BMI", "ID3", "MZ"])
def test_a_header_may_start_like_the_signature_of_a_binary_format(name, encoding):
    assert read(f"{name},label\n1,Köln\n".encode(encoding)).frame.to_dict("list") == {name: [1], "label": ["Köln"]}


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Казань", "Самара"]),
        ("gbk", ["北京市", "上海市", "广州市"]),
        ("cp932", ["東京都", "大阪府", "さいたま"]),
    ],
)
def test_other_code_pages_are_detected(encoding, towns):
    assert read("\n".join(["label", *towns * 5]).encode(encoding)).frame["label"].tolist() == towns * 5


@pytest.mark.parametrize("words", [["España", "Niño"], ["Genève", "crédit"], ["Århus", "Tromsø"], ["très", "à payer"]])
def test_a_few_western_letters_among_numbers_stay_western(words):
    lines = [f"{row},{row * 7.31:.2f},{words[row % 2]},good" for row in range(200)]
    assert list(read("\n".join(["id,amount,label,outcome", *lines]).encode("cp1252")).frame["label"][:2]) == words


def test_an_error_that_a_wrong_encoding_may_have_caused_names_the_option():
    with pytest.raises(MisclassError, match=r"no column 'πόλη'.*not UTF-8.*--encoding"):
        read_table(saved("πόλη,x\nΑθήνα,1\n".encode("cp1253")), ["πόλη"], layout=Layout())


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"x,label\n1,a\n", []),
        (CLEAN.encode("utf-8-sig"), []),
        (CLEAN.encode("utf-16"), ["UTF-16"]),
        (CLEAN.encode("cp1252"), ["Windows-1252"]),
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
