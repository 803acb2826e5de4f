import pytest

from tests.helpers import ROOT


@pytest.fixture
def edits(import_flows):
    return import_flows("edits")


def test_an_edit_stays_until_a_start_finds_that_parameter_changed_in_the_file(edits):
    earlier = edits.read_defaults(ROOT / "tests/samples/v1/prefect-defaults.json")["boosting"]
    in_the_form = earlier | {"seed": 1, "settings": {"folds": 5, "rounds": 30, "max_depth": 3, "repeats": 4}}
    in_params = earlier | {"profile": "paper", "settings": {"folds": 10, "rounds": 50}}

    merged = edits.merge_edits(in_params, earlier, in_the_form)
    assert merged == {"seed": 1, "profile": "paper", "settings": {"folds": 5, "rounds": 50, "repeats": 4}}
    assert edits.merge_edits(in_params, in_params, merged) == merged
    assert set(edits.differences(merged, in_params)) == {"seed", "settings.folds", "settings.repeats"}
    assert edits.replaced_edits(merged, earlier, in_the_form) == ["settings.rounds"]


def test_a_parameter_that_was_emptied_in_the_form_stays_empty(edits):
    defaults = {"settings": {"id": "loan_id", "folds": 3}}
    assert edits.merge_edits(defaults, defaults, {"settings": {"folds": 3}}) == {"settings": {"folds": 3}}
