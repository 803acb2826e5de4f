import gzip

import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass.io.formats import source
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file, notes_on, read
from tests.io.writers import PACKERS, zipped


def test_the_one_table_in_an_archive_is_found_among_documents():
    content = zipped({"Index": "", "loans.names": "about", "loans.data": CLEAN, "__MACOSX/._loans.data": "\0"})
    assert_reads_as_the_clean_file(content)
    assert "only 'loans.data' is read" in notes_on(content)


def test_an_archive_of_several_tables_names_them():
    with pytest.raises(MisclassError, match=r"holds 'train\.csv', 'test\.csv', not one table"):
        read(zipped({"train.csv": CLEAN, "test.csv": CLEAN}))


@pytest.fixture
def _nothing_is_decoded(monkeypatch):
    monkeypatch.delattr(source, "detect_encoding")


@pytest.mark.usefixtures("_nothing_is_decoded")
@pytest.mark.parametrize("packer", ["gzip", "zip"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("limit", "message"), [("BYTES", "bytes"), ("ROWS", "rows")])
def test_text_that_unpacks_past_a_limit_is_refused_undecoded(packer, encoding, limit, message, monkeypatch):
    monkeypatch.setattr(size_limits, limit, 10_000)
    with pytest.raises(MisclassError, match=f"Too many {message}"):
        read(PACKERS[packer](("é,label\n" + '1,"a"\n' * 40_000).encode(encoding)))


def test_line_breaks_in_quotes_do_not_count_as_rows(monkeypatch):
    monkeypatch.setattr(size_limits, "ROWS", 10)
    assert len(read('note,label\n"' + "x\n" * 40_000 + '",a\n').frame) == 1


@pytest.mark.usefixtures("_nothing_is_decoded")
def test_an_endless_line_is_refused_undecoded(monkeypatch):
    monkeypatch.setattr(size_limits, "LINE", 10_000)
    with pytest.raises(MisclassError, match="Too many characters in a line"):
        read(gzip.compress(b"x" * 100_000))


def test_a_binary_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(size_limits, "BYTES", 10_000)
    with pytest.raises(MisclassError, match="Too many bytes"):
        read(gzip.compress(b"PAR1" + bytes(100_000)))
