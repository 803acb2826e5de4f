import pytest

from misclass import MisclassError
from tests.reading.examples import CLEAN, assert_reads_as_the_clean_file, read


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", " , "])
def test_the_delimiter_is_detected(delimiter):
    assert_reads_as_the_clean_file(CLEAN.replace(",", delimiter))


@pytest.mark.parametrize("delimiter", [";", "~"])
def test_a_declared_delimiter_is_used(delimiter):
    assert_reads_as_the_clean_file(f"sep={delimiter}\n" + CLEAN.replace(",", delimiter))


def test_quoted_separators_and_line_breaks_stay_in_their_cell():
    table = read('note,label\r\n"a, b\r\nc",x\r\n"say ""hi""",y\r\n')
    assert list(table.frame["note"]) == ["a, b\nc", 'say "hi"']


def test_a_quote_that_is_never_closed_is_refused_with_its_line():
    with pytest.raises(MisclassError, match="quote on line 5"):
        read(CLEAN + '1,"open,3,a\n2,b,3,a\n')
