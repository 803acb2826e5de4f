from pathlib import Path

import pytest

from misclass import MisclassError
from misclass.papers.own_names import TableFile


@pytest.mark.parametrize(
    ("address", "path", "target", "name"),
    [
        ("data/mine.csv:outcome", "data/mine.csv", "outcome", "mine"),
        ("at 12:30/50% v1.2.xlsx:paid back", "at 12:30/50% v1.2.xlsx", "paid back", "50% v1.2"),
        ("mine.csv.GZ: outcome", "mine.csv.GZ", "outcome", "mine"),
        ("mine:outcome", "mine", "outcome", "mine"),
    ],
)
def test_an_address_splits_at_its_last_colon_and_is_named_by_the_stem(address, path, target, name):
    file = TableFile.parse(address)
    assert (file.path, file.target, file.name) == (Path(path), target, name)


@pytest.mark.parametrize("address", ["mine.csv:", ":outcome"])
def test_half_an_address_is_refused(address):
    with pytest.raises(MisclassError, match="is not FILE:TARGET"):
        TableFile.parse(address)
