"""All that the docs of release b23bfb3 show still works. More may be added, as long as no old use has to change."""

import json
import os
import shutil
import sys
from inspect import Parameter, signature
from operator import attrgetter
from pathlib import Path

import pytest
import yaml

import misclass
from tests.helpers import ROOT, run
from tests.samples.released import interface

RELEASED = json.loads((ROOT / "tests/samples/released/b23bfb3.json").read_text())
WITHDRAWN_KEYS = {"compare/summary.json": ["winner_range"]}  # it was untrue; CHANGELOG.md has the upgrade step
POSITIONAL_KINDS = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC_KINDS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def lost(released_names, todays_names):
    return [name for name in released_names if name not in todays_names]


def function_of(signature_text):
    return eval(f"lambda {signature_text}: None")


def positional_names(parameters):
    return [name for name, parameter in parameters.items() if parameter.kind in POSITIONAL_KINDS]


def assert_starts_with(todays_items, released_items):
    assert todays_items[: len(released_items)] == released_items


def assert_accepts_the_released_calls(function, released_text):
    today = signature(function).parameters
    released = signature(function_of(released_text)).parameters
    named = [name for name, parameter in released.items() if parameter.kind not in VARIADIC_KINDS]
    assert lost(named, today) == []
    assert_starts_with(positional_names(today), positional_names(released))

    for name, parameter in today.items():
        if name not in released:
            is_optional = parameter.default is not Parameter.empty or parameter.kind in VARIADIC_KINDS
            assert is_optional, f"the new parameter {name} needs a default"
            continue

        assert parameter.kind in (released[name].kind, Parameter.POSITIONAL_OR_KEYWORD), name
        if released[name].default is not Parameter.empty:
            assert parameter.default == released[name].default, name


def run_stage(params, *command):
    """Run a stage's command of `dvc.yaml` on the example data."""
    shutil.copytree(ROOT / "data", "data")
    Path("params.yaml").write_text(yaml.safe_dump(params))
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    run(sys.executable, "-m", *command, env=os.environ | {"PYTHONPATH": paths})


def test_the_public_names_remain():
    assert lost(RELEASED["names"], misclass.__all__) == []


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_functions_classes_and_methods_take_the_released_arguments(name):
    assert_accepts_the_released_calls(attrgetter(name)(misclass), RELEASED["signatures"][name])


@pytest.mark.parametrize("study", ["networks", "boosting"])
def test_a_studys_settings_are_keywords_in_python(study):
    keywords = signature(misclass.study).bind(study, **RELEASED["params"][study]).arguments
    assert keywords["folds"] == 10


def test_the_documented_attributes_remain():
    instances = interface.instances(RELEASED["attributes"])
    released = [(owner, name) for owner, names in RELEASED["attributes"].items() for name in names]
    assert [(owner, name) for owner, name in released if not hasattr(instances[owner], name)] == []


def test_the_names_of_the_methods_remain():
    assert lost(RELEASED["methods"], interface.methods()) == []


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_commands_take_the_released_arguments_and_flags(command):
    today = interface.commands()[command]
    released = RELEASED["commands"][command]
    assert lost(released, today) == []

    for name, default in today.items():
        if name not in released:
            assert default != interface.REQUIRED, f"{name} is new, so it needs a default"
        elif released[name] not in (interface.REQUIRED, None):  # None: `--help` showed no default
            assert default == released[name], name


def test_outputs_start_with_the_released_columns_and_keep_their_keys():
    today = interface.outputs()
    for file, columns in RELEASED["outputs"]["columns"].items():
        assert_starts_with(today["columns"][file], columns)
    for file, keys in RELEASED["outputs"]["keys"].items():
        assert lost(keys, today["keys"][file]) == WITHDRAWN_KEYS.get(file, []), file


def test_the_pipeline_takes_the_released_params_yaml():
    run_stage(RELEASED["params"], "flows.fetch", "own")  # an unknown setting would be an error
    assert Path("outputs/raw/own/tables.json").exists()


@pytest.mark.system
def test_the_compare_stage_keeps_its_metrics():
    quick = RELEASED["params"]["compare"] | {"methods": ["min-risk-logistic"], "folds": 2, "repeats": 1}
    run_stage({"run": {"jobs": 1, "track": False}, "compare": quick}, "flows.compare")
    metrics = json.loads(Path("outputs/compare.json").read_text())
    assert lost(["winner", "winner_cost", "worth_using", "savings", "saving"], metrics) == []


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
    assert_accepts_the_released_calls(function_of("X, y, costs=None, groups=None, *, seed=0, time=None"), released_text)
    with pytest.raises(AssertionError):
        assert_accepts_the_released_calls(function_of(changed_text), released_text)
