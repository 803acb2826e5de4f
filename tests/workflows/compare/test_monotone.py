import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from misclass import AutoClassifier, MinimumRiskClassifier, MisclassError, load
from misclass.params import Params
from misclass.runner.worker import build
from misclass.workflows.compare import plan as planning
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.monotone import MonotoneColumns
from misclass.workflows.options import CompareOptions, CompareSection
from tests.helpers import payments, succeeds, write_problem

X, y = payments(120)
RISK = {"risk": "fraud"}


def plan_for(monotone=RISK, target=y, **stated):
    options = CompareOptions.from_python(table=X, target=target, monotone=monotone, **stated)
    return planning.plan_comparison(read_inputs(options), options)


def test_every_method_is_either_monotone_or_skipped_for_that_reason():
    plan = plan_for({"Risk": "FRAUD"}, methods="all")
    constrained = {name for name, task in plan.tasks.items() if build(task, 0, []).get_params().get("monotone") == RISK}

    assert constrained == {"auto", "min-risk-gbdt", "min-risk-logistic", "scorecard", "cost-blind"}
    assert set(plan.tasks) - constrained == {"constant"}
    assert set(plan.skipped) == set(planning.METHODS) - set(plan.tasks)
    assert all("monotone" in reason for reason in plan.skipped.values())


def test_a_method_that_is_also_too_slow_is_not_offered_for_the_asking(monkeypatch):
    monkeypatch.setattr(planning, "LARGE_TABLE", 100)
    assert "monotone" in plan_for().skipped["cost-loss-network"]


def test_existing_scores_and_foreign_estimators_are_skipped():
    class Overriding(AutoClassifier):
        pass

    methods = {"plain": DummyClassifier(), "wrapped": MinimumRiskClassifier(DummyClassifier()), "sub": Overriding()}
    plan = plan_for(methods=methods, scores="amount:fraud")
    assert set(plan.skipped) == {*methods, "scores"}


def test_a_copy_of_one_of_our_estimators_gets_the_columns_beside_its_own():
    mine = AutoClassifier(monotone="age:legit")
    task = plan_for(methods={"mine": mine}).tasks["mine"]

    assert build(task, 0, []).monotone == {"age": "legit", **RISK}
    assert mine.monotone == "age:legit"


def test_a_column_that_is_not_learned_from_is_said_to_move_nothing():
    assert "not learned from" in plan_for(drop="risk").monotone.in_words()[0]


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"monotone": {"risks": "fraud"}}, "did you mean 'risk'"),
        ({"monotone": {"risk": "frauds"}}, "did you mean 'fraud'"),
        ({"monotone": "channel:fraud"}, "holds categories"),
        ({"target": np.arange(120) % 3}, "need two classes"),
    ],
)
def test_a_mistake_is_refused_before_any_training(stated, message):
    with pytest.raises(MisclassError, match=message):
        plan_for(**stated)


def test_uplift_is_refused():
    options = CompareOptions.from_python(table=X, target=y, monotone=RISK, uplift=True)
    with pytest.raises(MisclassError, match="No uplift method"):
        MonotoneColumns.of(options, plan_for().case.data)


@pytest.mark.parametrize("written", ["{risk: fraud, age: 0}", "[risk:fraud, 'age:0']", "[risk: fraud, age: 0]"])
def test_the_settings_file_takes_a_mapping_or_a_list(written):
    Path("params.yaml").write_text(f"compare: {{table: t.csv, target: label, costs: c.csv, monotone: {written}}}")
    section = Params.read(Path("params.yaml")).compare

    assert section.monotone == ["risk:fraud", "age:0"]
    assert section.as_text(CompareSection)["monotone"] == "risk:fraud, age:0"


def test_the_command_saves_a_monotone_winner_and_says_so():
    write_problem()
    outcome = succeeds(
        *("compare", "table.csv", "--target", "label", "--costs", "costs.csv", "--out", "out", "--no-track"),
        *("--monotone", "risk:fraud", "--monotone", "age:legit", "--methods", "min-risk-logistic,adac2"),
        *("--folds", 2, "--repeats", 1, "--jobs", 1),
    )
    summary = json.loads(Path("out/summary.json").read_text())

    assert load("out/model").monotone == summary["monotone"] == {**RISK, "age": "legit"}
    assert "adac2 is not on the board. It cannot guarantee" in outcome.out
    assert "is monotone: more of it never makes" in Path("out/report.html").read_text()
