import io
from pathlib import Path

import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from misclass._utils.options import RunOptions
from misclass.runner.results import Store
from misclass.runner.scheduler import run
from misclass.runner.units import cells
from misclass.tracking.cells import CellLog, cell_run
from misclass.tracking.store import TrackingError
from tests.helpers import COSTS
from tests.runner.plans import small_unit

IN_THIS_PROCESS = RunOptions.checked(jobs=1)


class RecordingTracker:
    def __init__(self, working=True):
        self.working = working
        self.attempts = 0

    def log(self, key, build, metrics):
        self.attempts += 1
        if not self.working:
            raise TrackingError("It is gone.")
        return build().name


@pytest.fixture
def results():
    return Store(Path("results"))


def test_a_cells_run_has_every_fold_and_the_first_folds_model_and_answers(results):
    units = [small_unit(["min-risk-logistic"], repeat, kept_models=1) for repeat in (0, 1)]
    run(units, results, IN_THIS_PROCESS)
    [entries] = cells(units).values()
    logged = cell_run(entries, results, seed=7, is_public=True)

    assert {"dataset": "payments", "seed": 7, "repeats": 2, "folds": 2}.items() <= logged.params.items()
    scores = pd.read_csv(io.BytesIO(logged.files["scores.csv"]))
    assert scores[["repeat", "fold", "rows"]].to_numpy().tolist() == [[0, 0, 20], [0, 1, 40], [1, 0, 20], [1, 1, 40]]
    assert logged.metrics["cost"] == pytest.approx(sum(logged.fold_costs) / 4)
    assert logged.metrics["cost_per_row"] == pytest.approx(sum(logged.fold_costs) / 120)

    shown = pd.read_csv(io.BytesIO(logged.files["predictions.csv"]), parse_dates=["day"])
    assert list(logged.model.predict(shown)) == list(shown.prediction)
    paid = [COSTS[row.actual].get(row.prediction, 0) for row in shown.itertuples()]
    assert sum(paid) == logged.fold_costs[0]


def test_a_run_lasts_as_long_as_its_work_did_and_the_stored_results_do_not_say_so(results):
    units = [small_unit(repeat=repeat) for repeat in (0, 1)]
    run(units, results, IN_THIS_PROCESS)
    [entries] = cells(units).values()
    assert cell_run(entries, results, seed=0).seconds == sum(results.seconds.values()) > 0
    assert cell_run(entries, Store(results.folder), seed=0).seconds == 0


def test_a_users_parameters_are_not_lost_to_ours_of_the_same_names(results):
    unit = small_unit(kept_models=1)
    [task] = unit.work.tasks
    task.estimator = CalibratedClassifierCV(GaussianNB(), method="isotonic", cv=2)
    run([unit], results, IN_THIS_PROCESS)
    [entries] = cells([unit]).values()
    logged = cell_run(entries, results, seed=0)

    assert {"method": task.method, "estimator.method": "isotonic", "cv": 2}.items() <= logged.params.items()


@pytest.mark.parametrize(
    ("estimator", "model_files"), [(None, {"folds/repeat-0.zip"}), (KNeighborsClassifier(), set())], ids=["ours", "own"]
)
def test_a_run_holds_no_row_of_a_users_table(results, estimator, model_files):
    unit = small_unit(kept_models=1)
    unit.work.tasks[0].estimator = estimator
    run([unit], results, IN_THIS_PROCESS)
    [entries] = cells([unit]).values()
    logged = cell_run(entries, results, seed=0)

    assert set(logged.files) == {"scores.csv", "costs.json", *model_files}
    assert (logged.model is not None) == bool(model_files)


def test_a_cell_is_logged_once_when_its_last_repeat_is_in(results):
    first, second = (small_unit(repeat=repeat) for repeat in (0, 1))
    tracker = RecordingTracker()
    cell_log = CellLog(tracker, [first, second], results, seed=0)

    run([first], results, IN_THIS_PROCESS, after_unit=cell_log.after)
    assert cell_log.run_ids == {}
    run([second], results, IN_THIS_PROCESS, after_unit=cell_log.after)
    assert list(cell_log.run_ids.values()) == ["payments constant usual"]
    cell_log.finish()
    assert tracker.attempts == 1


def test_once_mlflow_has_failed_it_is_left_alone_until_the_end(results):
    unit = small_unit(["constant", "min-risk-logistic"])
    tracker = RecordingTracker(working=False)
    cell_log = CellLog(tracker, [unit], results, seed=0)

    run([unit], results, IN_THIS_PROCESS, after_unit=cell_log.after)
    cell_log.after(unit)
    assert tracker.attempts == 1
    with pytest.raises(TrackingError):
        cell_log.finish()
