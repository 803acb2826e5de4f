import numpy as np
import pytest

from misclass.data.dataset import Dataset
from misclass.papers.data import prepare
from misclass.papers.dataset import StudyDataset
from misclass.papers.registry.plans import planner_for
from tests.helpers import payments
from tests.papers.helpers import planned, request_for


def test_a_class_costs_what_the_mistakes_on_its_rows_do():
    [unit] = planned("networks", datasets=["glass"], methods=["smote"], repeats=1, cost_types=["b"])
    [task] = unit.work.tasks

    class_costs = task.params["class_costs"]
    assert len(set(class_costs.values())) > 1
    for actual, class_cost in class_costs.items():
        assert {task.costs[actual][answer] for answer in class_costs if answer != actual} == {class_cost}


def test_the_methods_share_a_repeats_costs_and_the_next_repeat_has_new_ones():
    first, second = planned("networks", datasets=["glass"], repeats=2, cost_types=["c"])

    assert all(task.costs == first.work.tasks[0].costs for task in first.work.tasks)
    assert first.work.tasks[0].costs != second.work.tasks[0].costs


def test_the_networks_get_the_studys_settings():
    settings = {"hidden_units": 3, "epochs": 7, "weight_decay": 0.5, "scaling": "none"}
    for unit in planned("networks", datasets=["hepatitis"], repeats=1, **settings):
        assert all(settings.items() <= task.params.items() for task in unit.work.tasks)


def test_each_point_of_a_cost_curve_has_the_probability_cost_that_names_it():
    _, curves = planned("networks", datasets=["hepatitis"], methods=["bp"], repeats=1, curve_points=4)
    positive = curves.work.positive
    [negative] = set(curves.data.y) - {positive}

    assert [task.setting for task in curves.work.tasks] == ["0.125", "0.375", "0.625", "0.875"]
    for task in curves.work.tasks:
        missing_all = (curves.data.y == positive).sum() * task.costs[positive][negative]
        flagging_all = (curves.data.y == negative).sum() * task.costs[negative][positive]
        assert missing_all / (missing_all + flagging_all) == pytest.approx(float(task.setting))


def test_waveform_trials_share_no_rows():
    request = request_for("networks", datasets=["waveform"], repeats=1, folds=2)
    prepared = prepare(request)
    planner = planner_for(request)
    [unit] = planner.plan(prepared.datasets)

    assert [(len(split.train), len(split.test)) for split in unit.work.splits] == [(300, 5000), (300, 5000)]
    used_rows = np.concatenate([np.concatenate(split) for split in unit.work.splits])
    assert not unit.data.X.iloc[used_rows].duplicated().any()
    assert planner.manifest([unit], prepared).datasets["waveform"]["overlap"] == 0


def test_a_set_with_real_costs_is_tested_once_on_a_third():
    X, y = payments(90)
    dataset = StudyDataset(Dataset("mine", X, y.to_numpy()), real_costs={"legit": {"fraud": 1}, "fraud": {"legit": 5}})
    [unit] = planner_for(request_for("networks", methods=["bp"], repeats=1, curve_points=0)).plan([dataset])

    [split] = unit.work.splits
    assert len(split.train) == 60
    assert len(split.test) == 30
    [task] = unit.work.tasks
    assert task.setting == "real"
    assert task.costs["fraud"]["legit"] == 5
