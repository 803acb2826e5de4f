"""Reaching an object store, and what its errors show."""

import pytest

from misclass._utils.object_stores import StoreError, explain_store_errors, locate_object


def write(address, content):
    with explain_store_errors(address, "write"):
        filesystem, path = locate_object(address)
        filesystem.pipe_file(path, content)


def test_a_store_that_goes_away_in_mid_write_gives_a_clear_error(s3, s3_line):
    s3_line.cut_after(sent=50_000)
    with pytest.raises(StoreError, match=f"Cannot write {s3}/file. The store failed: "):
        write(f"{s3}/file", bytes(200_000))

    s3_line.mend()
    filesystem, bucket = locate_object(s3)
    assert filesystem.find(bucket) == []


def test_an_error_of_other_code_is_not_laid_to_the_store():
    with pytest.raises(ZeroDivisionError), explain_store_errors("s3://bucket/file"):
        _ = 1 / 0
