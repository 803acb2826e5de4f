"""A database's address, in the wrong place or malformed, is refused without its password and names no file."""

from pathlib import Path

import pytest

from misclass import ConstantClassifier, MisclassError, load, save
from misclass._utils.passwords import without_passwords
from misclass._utils.paths import is_address, locate_file, require_local
from misclass.io.decision_log.table import LogAddress
from misclass.io.locations import locate_table
from misclass.serving.options import PredictOptions
from tests.helpers import refusal

SECRET = "Zq7pw"
MALFORMED = [
    f"postgresql:/ann:{SECRET}@127.0.0.1/risk",
    f"postgresql:/ann:my {SECRET}@127.0.0.1/risk",
    f"postgresql//ann:{SECRET}@127.0.0.1/risk",
    f"postgresql:ann:{SECRET}@127.0.0.1/risk",
    f" postgresql://ann:{SECRET}@127.0.0.1/risk",
    f"URL='postgresql://ann:{SECRET}@127.0.0.1/risk'",
    f"ann:{SECRET}@127.0.0.1/risk",
    f"host=127.0.0.1 user=ann password={SECRET}",
    f"dbname = risk password = {SECRET}",
    f"password={SECRET} host=127.0.0.1",
    f"Server=127.0.0.1;PWD={SECRET}",
]
WITHOUT_A_PASSWORD = ["postgresql//ann@127.0.0.1/risk", "host=127.0.0.1 dbname=risk", "sqlite:/log.db", "sqlite:log.db"]


@pytest.mark.parametrize("address", MALFORMED + WITHOUT_A_PASSWORD)
def test_a_malformed_address_is_neither_a_file_nor_a_database(address):
    for take in (locate_file, require_local, LogAddress.of, lambda text: locate_table(text, "SELECT 1")):
        with pytest.raises(MisclassError, match="address") as refused:
            take(address)
        assert SECRET not in str(refused.value)
    assert SECRET not in without_passwords(address)


@pytest.mark.parametrize("address", MALFORMED)
def test_it_is_no_scheduler(address):
    with pytest.raises(MisclassError, match="no address of a Dask scheduler") as refused:
        PredictOptions.checked(model="model", table="new.csv", cluster=address)
    assert SECRET not in str(refused.value)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:8786", "127.0.0.1:8786", "tls://[::1]:8786"])
def test_a_scheduler_is_taken(address):
    assert PredictOptions.checked(model="model", table="new.csv", cluster=address).cluster == address


def test_it_is_no_model_even_if_a_folder_has_that_name():
    address = f"postgresql://ann:{SECRET}@127.0.0.1/risk"
    Path(address).mkdir(parents=True)
    with pytest.raises(MisclassError, match="order of the arguments") as refused:
        load(address)
    assert SECRET not in str(refused.value)


@pytest.mark.parametrize("path", ["host=web1/a.csv", "postgresql/log.db", "C:/a.csv", "12:30/a@b", "10:30@east/new/a"])
def test_a_path_that_resembles_one_is_a_path(path):
    Path("10:30@east").mkdir()
    Path("12:30/a@b").mkdir(parents=True)
    assert not is_address(path)
    assert not is_address(Path(path).absolute())


@pytest.mark.parametrize("address", [MALFORMED[0], MALFORMED[6], MALFORMED[7]])
@pytest.mark.parametrize(
    "command",
    [
        "predict ? new.csv",
        "predict model ?",
        "predict model new.csv --costs ?",
        "predict model new.csv --out ?",
        "predict model new.csv --log ?",
        "predict model new.csv --keep ?",
        "evaluate model --decisions ? --outcomes new.csv --target y --id x --out checked --no-track",
        "evaluate model new.csv --target y --out ?",
        "costs new.csv --target y --out ?",
    ],
)
def test_no_command_shows_the_password_or_names_a_file_by_it(command, address):
    save(ConstantClassifier().fit([[1], [2], [3]], ["a", "b", "b"]), "model")
    Path("new.csv").write_text("x,y\n1,a\n2,b\n")

    said = refusal(*(address if word == "?" else word for word in command.split()))

    assert SECRET not in said
    assert not [path for path in Path().rglob("*") if SECRET in path.name]


def test_a_data_set_is_not_exported_to_a_database():
    assert SECRET not in refusal("data", "export", "iris", f"postgresql://ann:{SECRET}@127.0.0.1/risk")
