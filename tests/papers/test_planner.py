from dataclasses import replace

import numpy as np
import pytest

from misclass.data.dataset import Dataset
from misclass.papers.data import Prepared, prepare
from misclass.papers.dataset import StudyDataset
from misclass.papers.registry.plans import planner_for
from tests.helpers import payments
from tests.papers.helpers import planned, request_for

STUDIES = ["networks", "boosting"]


@pytest.mark.parametrize("study", STUDIES)
def test_each_row_is_tested_once_by_a_model_that_never_saw_it(study):
    unit = planned(study, datasets=["hepatitis"], folds=4)[0]
    all_rows = list(range(len(unit.data.y)))

    assert sorted(np.concatenate([split.test for split in unit.work.splits])) == all_rows
    for split in unit.work.splits:
        assert sorted([*split.train, *split.test]) == all_rows
        # A quarter of the 32 positive rows.
        assert (unit.data.y[split.test] == unit.work.positive).sum() == 8


def test_each_repeat_and_each_seed_has_its_own_folds_and_seeds():
    request = request_for("boosting", datasets=["hepatitis"], repeats=2, folds=3)
    datasets = prepare(request).datasets
    units = planner_for(request).plan(datasets) + planner_for(replace(request, seed=1)).plan(datasets)

    assert len({tuple(unit.work.splits[0].test) for unit in units}) == 4
    assert len(np.unique([unit.work.seeds for unit in units])) == 4 * 3


def test_a_two_class_method_skips_the_sets_that_have_more():
    units = planned("networks", datasets=["glass", "hepatitis"], methods=["bp", "adac2"], repeats=1, curve_points=0)
    methods = {unit.data.name: {task.method for task in unit.work.tasks} for unit in units}
    assert methods == {"glass": {"bp"}, "hepatitis": {"bp", "adac2"}}


@pytest.mark.parametrize(
    ("study", "n_rare", "group"),
    [("networks", 20, "two-class"), ("boosting", 20, "low"), ("boosting", 10, "severe")],
)
def test_a_set_outside_the_catalogue_is_planned_and_described(study, n_rare, group):
    X, _ = payments(100)
    y = np.where(np.arange(100) < n_rare, "rare", "common")
    prepared = Prepared([StudyDataset(Dataset("mine", X, y))], absent={})
    planner = planner_for(request_for(study, folds=5))

    manifest = planner.manifest(planner.plan(prepared.datasets), prepared)

    assert manifest.datasets["mine"] == {
        "group": group,
        "rows": 100,
        "attributes": X.shape[1],
        "classes": 2,
        "imbalance": (100 - n_rare) / n_rare,
        "overlap": 20 / 80,
        "credit": "",
    }
