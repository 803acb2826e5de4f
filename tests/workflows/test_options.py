"""Every interface is made from the same options."""

import inspect
from pathlib import Path

import numpy as np
import pytest
import typer

from misclass import Limit, MisclassError, compare, evaluate, save, study
from misclass._utils.signatures import takes_options
from misclass._utils.spelling import Interface, flag, keyword, spelling_for
from misclass.cli import app
from misclass.cli.commands import command
from misclass.papers.registry.options import StudyOptions
from misclass.params import Params
from misclass.workflows.options import CompareOptions, CompareSection, EvaluateOptions
from tests.helpers import COSTS, light, mlflow_runs, payments, refusal, succeeds, write_problem

X, y = payments(60)
QUICK = {"methods": "constant", "folds": 2, "repeats": 1, "jobs": 1}


class WithColour(CompareOptions):
    eye_colour: str = "brown"


def test_a_new_field_is_a_new_flag():
    seen = []
    program = typer.Typer()
    program.command("paint")(command(WithColour, ["table"])(seen.append))
    program(["t.csv", "--target", "y", "--eye-colour", "green"], standalone_mode=False)
    assert seen[0].eye_colour == "green"


def test_a_new_field_is_a_new_documented_keyword():
    @takes_options(WithColour)
    def paint(X, y, **options):
        """Paint.

        **options
        """
        return WithColour.from_python(table=X, target=y, **options)

    assert paint(X, y, eye_colour="green").eye_colour == "green"
    assert "eye_colour : str, default='brown'" in paint.__doc__


@pytest.mark.parametrize(
    ("function", "model"), [(compare, CompareOptions), (evaluate, EvaluateOptions), (study, StudyOptions)]
)
def test_python_and_the_command_have_every_option(function, model):
    parameters = typer.main.get_command(app).commands[function.__name__].params
    flags = {name for parameter in parameters for name in parameter.opts}
    assert all(flag(name) in flags or name in flags for name in model.model_fields)
    assert set(inspect.signature(function).parameters) == set(map(keyword, model.model_fields))


def test_a_mistake_names_the_option_as_its_reader_writes_it():
    assert "--time-limit is -1" in refusal("compare", "t.csv", "--target=y", "--costs=c", "--out=o", "--time-limit=-1")
    with pytest.raises(MisclassError, match="time_limit is -1"):
        compare(X, y, time_limit=-1)


@pytest.mark.parametrize(
    ("interface", "advice"),
    [
        (Interface.PYTHON, "with time=."),
        (Interface.COMMAND, "with --time."),
        (Interface.SETTINGS, "with the setting time."),
    ],
)
def test_so_does_the_advice(interface, advice):
    with spelling_for(interface):
        assert advice in " ".join(compare(X, y, COSTS, **QUICK).findings)


def test_python_takes_a_columns_name_and_a_file_as_the_command_does():
    write_problem(rows=60)
    by_name = compare(X.assign(outcome=y), "outcome", COSTS, **QUICK).leaderboard
    assert by_name.equals(compare(X, y, COSTS, **QUICK).leaderboard)
    assert by_name.equals(compare(Path("table.csv"), "label", "costs.csv", **QUICK).leaderboard)


def test_a_limit_may_be_on_a_label_with_an_equals_sign():
    labels = np.where(y == "fraud", "<=50K", ">50K")
    result = compare(
        X, labels, {"<=50K": {">50K": 5}, ">50K": {"<=50K": 1}}, limits=[Limit("<=50K", share=0.3)], **QUICK
    )
    assert result.model.limits_ == (Limit("<=50K", share=0.3),)


def test_evaluate_takes_every_order_of_dates():
    save(light("constant", COSTS).fit(X, y), "model")
    X.assign(day=X.day.dt.strftime("%y/%m/%d")).to_csv("new.csv", index=False)
    succeeds("evaluate", "model", "new.csv", "--dates", "year-first", "--out", "out")
    assert Path("out/summary.json").exists()


def test_mlflow_gets_pythons_options_but_no_row():
    options = {"drop": "tier", "limits": "fraud=50%", "base_rates": {"fraud": 0.1}, "groups": np.arange(60) + 7000}
    compare(X, y, COSTS, track=True, **options, **QUICK)
    [execution] = mlflow_runs("executions")
    logged = {name: execution.data.params[name] for name in ("drop", "limits", "base_rates", "group")}
    assert logged == {"drop": "tier", "limits": "fraud=50%", "base_rates": "fraud=0.1", "group": "(given in Python)"}


def test_params_yaml_takes_a_date_as_yaml_writes_it():
    Path("params.yaml").write_text("compare: {table: t.csv, target: y, costs: c.csv, matures: 1y, as_of: 2026-01-31}")
    section = Params.read(Path("params.yaml")).compare
    assert isinstance(section, CompareSection)
    assert section.as_of == "2026-01-31"


def test_a_notebook_shows_the_report_in_a_frame_that_runs_nothing():
    comparison = compare(X.rename(columns={"risk": '"><script>'}), y, COSTS, **QUICK)
    for result in (comparison, evaluate(comparison.model, payments(60, 1)[0].rename(columns={"risk": '"><script>'}))):
        assert result._repr_html_().startswith("<iframe sandbox srcdoc=")
        assert result._repr_html_().count("<") == 2


def test_without_costs_the_findings_say_that_errors_are_counted():
    with pytest.warns(UserWarning, match="counts errors"):
        assert "counts errors" in repr(compare(X, y, **QUICK))
