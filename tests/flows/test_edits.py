import importlib
import os
from unittest import mock

import pytest

from tests.helpers import ROOT


@pytest.fixture
def edits():
    with mock.patch.dict(os.environ):
        yield importlib.import_module("flows.edits")


def test_of_each_parameter_the_later_change_wins(edits):
    earlier = edits.read_defaults(ROOT / "tests/samples/v1/prefect-defaults.json")["boosting"]
    in_the_form = earlier | {"seed": 1, "settings": {"folds": 5, "rounds": 30, "max_depth": 3, "repeats": 4}}
    in_params = earlier | {"profile": "paper", "settings": {"folds": 10, "rounds": 50}}

    merged = edits.merge_edits(in_params, earlier, in_the_form)
    assert merged == {"seed": 1, "profile": "paper", "settings": {"folds": 5, "rounds": 50, "repeats": 4}}
    assert edits.merge_edits(in_params, in_params, merged) == merged
    assert set(edits.differences(merged, in_params)) == {"seed", "settings.folds", "settings.repeats"}


def test_a_parameter_that_was_emptied_in_the_form_stays_empty(edits):
    defaults = {"settings": {"id": "loan_id", "folds": 3}}
    assert edits.merge_edits(defaults, defaults, {"settings": {"folds": 3}}) == {"settings": {"folds": 3}}
