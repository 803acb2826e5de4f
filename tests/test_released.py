"""All that release a840569 offered is still offered. More may be added, as long as no old use has to change."""

import inspect
import json
import os
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, run
from tests.samples.released import interface

RELEASED = json.loads((ROOT / "tests/samples/released/a840569.json").read_text())

Parameter = inspect.Parameter
POSITIONAL_KINDS = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC_KINDS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def lost(released_names, todays_names):
    return [name for name in released_names if name not in todays_names]


def parameters_in(signature_text):
    return inspect.signature(eval(f"lambda {signature_text}: None")).parameters


def positional_names(parameters):
    return [name for name, parameter in parameters.items() if parameter.kind in POSITIONAL_KINDS]


def assert_starts_with(todays_items, released_items):
    assert todays_items[: len(released_items)] == released_items


def assert_accepts_the_released_calls(todays_text, released_text):
    today = parameters_in(todays_text)
    released = parameters_in(released_text)
    assert lost(released, today) == []
    assert_starts_with(positional_names(today), positional_names(released))

    for name, parameter in today.items():
        if name not in released:
            is_optional = parameter.default is not Parameter.empty or parameter.kind in VARIADIC_KINDS
            assert is_optional, f"the new parameter {name} needs a default"
            continue

        assert parameter.kind in (released[name].kind, Parameter.POSITIONAL_OR_KEYWORD), name
        if released[name].default is not Parameter.empty:
            assert parameter.default == released[name].default, name


def assert_keeps_the_released_defaults(today, released):
    """Both map the names of flags or settings to their defaults."""
    assert lost(released, today) == []

    for name, default in today.items():
        if name not in released:
            assert default != interface.REQUIRED, f"{name} is new, so it needs a default"
        elif released[name] != interface.REQUIRED:
            assert default == released[name], name


@pytest.fixture
def flows_on_the_path(monkeypatch):
    """Let other processes import `flows` and `tests`."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


@pytest.fixture(scope="module")
def todays_signatures():
    return interface.signatures()


@pytest.fixture(scope="module")
def todays_commands():
    return interface.commands()


def test_the_public_names_remain():
    assert lost(RELEASED["public_names"], interface.public_names()) == []


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_functions_classes_and_methods_take_the_released_arguments(name, todays_signatures):
    assert_accepts_the_released_calls(todays_signatures[name], RELEASED["signatures"][name])


def test_the_public_attributes_remain():
    today = interface.attributes()
    for class_name, released_attributes in RELEASED["attributes"].items():
        assert lost(released_attributes, today[class_name]) == [], class_name


def test_the_names_of_the_methods_remain():
    assert lost(RELEASED["methods"], interface.methods()) == []


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_commands_take_the_released_arguments_and_flags(name, todays_commands):
    today = todays_commands[name]
    released = RELEASED["commands"][name]

    assert_keeps_the_released_defaults(dict(enumerate(today["arguments"])), dict(enumerate(released["arguments"])))
    assert_keeps_the_released_defaults(today["flags"], released["flags"])


def test_outputs_start_with_the_released_columns_and_keep_their_keys():
    today = interface.outputs()
    released = RELEASED["outputs"]

    for output, released_columns in released["columns"].items():
        assert_starts_with(today["columns"][output], released_columns)
    assert lost(released["summary.json"], today["summary.json"]) == []


@pytest.mark.usefixtures("flows_on_the_path")
def test_the_flows_and_params_yaml_take_the_released_settings():
    # Importing the flows sets up Prefect's logging and environment, which must not reach the other tests.
    run(sys.executable, interface.__file__, "today.json", "flows", "params")
    today = json.loads(Path("today.json").read_text())

    # A new section may be left out as a whole, as the released sample of params.yaml shows in test_storage.py.
    sections = {name.rpartition(".")[0] for name in RELEASED["params"]}
    params = {name: default for name, default in today["params"].items() if name.rpartition(".")[0] in sections}
    assert_keeps_the_released_defaults(params, RELEASED["params"])
    assert lost(RELEASED["flows"], today["flows"]) == []
    for name, released_text in RELEASED["flows"].items():
        assert_accepts_the_released_calls(today["flows"][name], released_text)


@pytest.mark.system
@pytest.mark.usefixtures("flows_on_the_path")
def test_the_compare_stage_keeps_its_metrics():
    assert lost(RELEASED["compare_metrics"], interface.compare_metrics()) == []


@pytest.mark.parametrize(
    "changed_text",
    [
        pytest.param("X, y, *, seed=0", id="removed"),
        pytest.param("y, X, costs=None, *, seed=0", id="reordered"),
        pytest.param("X, y, groups=None, costs=None, *, seed=0", id="inserted"),
        pytest.param("X, y, *, costs=None, seed=0", id="now only by keyword"),
        pytest.param("X, /, y, costs=None, *, seed=0", id="now only by position"),
        pytest.param("X, y, costs=None, *, seed=1", id="another default"),
        pytest.param("X, y, costs=None, *, seed=0, groups", id="new and required"),
    ],
)
def test_a_change_that_breaks_callers_is_noticed(changed_text):
    released_text = "X, y, costs=None, *, seed=0"
    assert_accepts_the_released_calls("X, y, costs=None, groups=None, *, seed=0, time=None", released_text)
    with pytest.raises(AssertionError):
        assert_accepts_the_released_calls(changed_text, released_text)
