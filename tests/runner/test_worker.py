from dataclasses import replace

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from misclass import CostMatrix, make_classifier
from misclass._utils.options import RunOptions
from misclass.runner.cluster import _pickle_with_user_code
from misclass.runner.results import Store
from misclass.runner.scheduler import run
from misclass.runner.units import Task
from misclass.runner.user_estimators import import_estimator
from misclass.runner.worker import build
from tests.helpers import COSTS, payments
from tests.runner.plans import small_unit
from tests.user_modules import forget_user_modules

OTHER_COSTS = {"legit": {"fraud": 9}, "fraud": {"legit": 1}}


def unit_with(estimator):
    unit = small_unit()
    unit.work = replace(unit.work, tasks=[Task("mine", "usual", CostMatrix(COSTS), estimator=estimator)])
    return unit


@pytest.mark.usefixtures("mylab")
@pytest.mark.parametrize(
    ("own_costs", "keeps_own_costs", "expected"),
    [(None, True, CostMatrix(COSTS)), (OTHER_COSTS, True, OTHER_COSTS), (OTHER_COSTS, False, CostMatrix(COSTS))],
)
def test_an_estimator_that_takes_costs_gets_the_tasks(own_costs, keeps_own_costs, expected):
    _, mine = import_estimator("mylab:MyModel")
    pipeline = make_pipeline(mine.set_params(costs=own_costs))
    task = Task("mine", "usual", CostMatrix(COSTS), estimator=pipeline, keeps_own_costs=keeps_own_costs)
    assert build(task, 0, []).estimator[-1].costs == expected
    assert mine.costs == own_costs


def test_a_frozen_model_is_left_as_it_is():
    fitted = make_classifier("constant").fit(*payments())
    params = {"base_rates": {"fraud": 0.01}}
    build(Task("mine", "usual", CostMatrix(COSTS), params, estimator=FrozenEstimator(fitted)), 0, [])
    assert (fitted.costs, fitted.base_rates) == (None, None)


def test_a_rerun_finds_the_results_of_an_equal_estimator_only():
    assert unit_with(GaussianNB()).keys == unit_with(GaussianNB()).keys != unit_with(GaussianNB(priors=[0.5, 0.5])).keys


@pytest.mark.usefixtures("mylab")
def test_a_class_of_the_working_folder_runs_in_a_worker_process(tmp_path):
    _, mine = import_estimator("mylab:MyModel")
    unit = unit_with(mine)
    store = Store(tmp_path / "results")
    run([unit], store, RunOptions(jobs=2))

    tested = np.concatenate([split.test for split in unit.work.splits])
    [key] = unit.keys
    assert list(store[key].arrays["answers"]) == list(mine.predict(unit.data.X.iloc[tested]) == "legit")


def test_work_for_a_cluster_carries_the_users_code(mylab):
    import pickle

    _, mine = import_estimator("mylab:MyModel")
    sent = _pickle_with_user_code(unit_with(mine).work)
    forget_user_modules()
    mylab.unlink()

    [task] = pickle.loads(sent).tasks
    X, _ = payments()
    assert list(task.estimator.predict(X)) == list(mine.predict(X))
