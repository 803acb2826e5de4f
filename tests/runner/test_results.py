from pathlib import Path

import numpy as np
import pytest

from misclass import MisclassError
from misclass.runner import results
from misclass.runner.results import Result, Store

FOLDER = Path("results")
RESULT = Result([{"rows": 2, "cost": 1.5}, {"rows": 3, "cost": 0}], {"answers": np.array([0, 1, 1, 0, 2], np.uint8)})


def test_a_result_comes_back_in_the_next_command_and_is_cut_into_its_splits():
    Store(FOLDER)["key"] = RESULT

    result = Store(FOLDER)["key"]
    assert result.scores == RESULT.scores
    assert [list(answers) for answers in result.by_split("answers")] == [[0, 1], [1, 0, 2]]


def test_a_failure_is_forgotten_by_the_next_command():
    store = Store(FOLDER)
    store["key"] = Result(failure="No luck.")

    assert "key" in store
    assert store["key"].failure == "No luck."
    assert "key" not in Store(FOLDER)


def test_a_file_that_was_cut_short_counts_as_missing():
    store = Store(FOLDER)
    store["key"] = RESULT
    path = FOLDER / "key.npz"
    path.write_bytes(path.read_bytes()[:-30])

    assert "key" not in store
    with pytest.raises(MisclassError, match=r"key\.npz is missing or damaged"):
        store["key"]


def test_a_result_of_a_newer_release_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(results, "VERSION", results.VERSION + 1)
        Store(FOLDER)["key"] = RESULT

    with pytest.raises(MisclassError, match="Upgrade misclass"):
        Store(FOLDER)["key"]
