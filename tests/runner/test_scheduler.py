import threading
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from misclass._utils.options import RunOptions
from misclass.runner import scheduler
from misclass.runner.pools import WorkerDiedError
from misclass.runner.results import Result, Store
from misclass.runner.scheduler import run, run_in_threads, start_workers_early
from tests.runner.plans import small_unit

IN_THIS_PROCESS = RunOptions.checked(jobs=1)


class RecordingPool:
    """Gives each task a result that names its method, and records what it was asked for."""

    width = 1

    def __init__(self):
        self.requests = []
        self.workers_die = False
        self.closed = False

    def run(self, work, data):
        if self.workers_die:
            raise WorkerDiedError
        self.requests.append([task.method for task in work.tasks])
        return [Result([{"method": task.method}]) for task in work.tasks]

    def close(self):
        self.closed = True


@pytest.fixture
def pool(monkeypatch):
    recording_pool = RecordingPool()
    monkeypatch.setattr(scheduler, "InlinePool", lambda: recording_pool)
    return recording_pool


@pytest.fixture
def store():
    return Store(Path("results"))


def test_only_missing_tasks_are_run_and_each_result_gets_its_own_key(pool, store):
    run([small_unit(["smote"])], store, IN_THIS_PROCESS)
    unit = small_unit(["bp", "smote", "constant"])
    run([unit], store, IN_THIS_PROCESS)
    run([unit], store, IN_THIS_PROCESS)

    assert pool.requests == [["smote"], ["bp", "constant"]]
    assert [store[key].scores[0]["method"] for key in unit.keys] == ["bp", "smote", "constant"]


def test_unfinished_units_are_run_largest_first_and_reported_once_stored(pool, store):
    small, finished, large = (small_unit(rows=rows) for rows in (30, 60, 90))
    run([finished], store, IN_THIS_PROCESS)
    reported = []

    def after_unit(unit):
        assert unit.keys[0] in store
        reported.append(unit)

    run([small, finished, large], store, IN_THIS_PROCESS, after_unit=after_unit)
    assert reported == [large, small]


def test_a_later_stage_waits_and_runs_only_what_is_still_planned(pool, store):
    first = small_unit(["bp"], rows=30)
    second, needless = (replace(small_unit(["smote", "constant"], rows=rows), stage=1) for rows in (60, 90))

    def replan():
        assert first.keys[0] in store
        return [first, replace(second, work=replace(second.work, tasks=second.work.tasks[:1]))]

    run([needless, second, first], store, IN_THIS_PROCESS, replan=replan)
    assert pool.requests == [["bp"], ["smote"]]


def test_a_unit_that_kills_its_workers_stops_the_run_and_closes_the_pool(pool, store):
    pool.workers_die = True
    with pytest.raises(WorkerDiedError):
        run([small_unit()], store, IN_THIS_PROCESS)
    assert pool.closed


def test_where_failures_are_tolerated_a_dead_worker_fails_only_its_tasks(pool, store):
    pool.workers_die = True
    unit = small_unit(["bp", "smote"], tolerate_failures=True)
    run([unit], store, IN_THIS_PROCESS)
    assert all("worker died" in store[key].failure for key in unit.keys)


@pytest.mark.parametrize(
    ("jobs", "unit_count", "expected"),
    [
        (None, 20, {"workers": 8, "threads": 1}),
        (None, 2, {"workers": 2, "threads": 4}),
        (4, 1, {"workers": 1, "threads": 4}),
        (32, 2, {"workers": 2, "threads": 4}),
    ],
)
def test_eight_cores_are_shared_between_workers_and_threads(jobs, unit_count, expected, monkeypatch):
    monkeypatch.setattr(scheduler, "cores", lambda: 8)
    monkeypatch.setattr(scheduler, "ProcessPool", dict)
    assert scheduler._open_pool(RunOptions.checked(jobs=jobs), unit_count, may_run_inline=True) == expected


def test_threads_run_names_at_the_same_time_and_pass_errors_on():
    both_running = threading.Barrier(2, timeout=60)
    assert sorted(run_in_threads(lambda _: both_running.wait(), ["a", "b"], width=2)) == ["a", "b"]
    with pytest.raises(ValueError, match="not a number"):
        list(run_in_threads(int, ["1", "not a number"], width=2))


def test_workers_with_a_head_start_are_the_ones_that_do_the_work(store, monkeypatch):
    units = [small_unit(rows=rows) for rows in (30, 60)]
    two_jobs = RunOptions.checked(jobs=2)
    earlier_children = set(psutil.Process().children())

    with start_workers_early(units, store, two_jobs) as started_pool:
        children = set(psutil.Process().children()) - earlier_children
        workers = [child for child in children if "resource_tracker" not in " ".join(child.cmdline())]
        assert len(workers) == 2
        monkeypatch.setattr(scheduler, "_open_pool", None)
        run(units, store, two_jobs, started_pool=started_pool)

    assert all(store[key].scores for unit in units for key in unit.keys)
    assert not any(worker.is_running() for worker in workers)


def test_no_worker_gets_a_head_start_on_finished_work_on_one_job_or_beside_a_cluster(store):
    finished, unfinished = small_unit(rows=30), small_unit(rows=60)
    run([finished], store, IN_THIS_PROCESS)
    for unit, settings in [
        (finished, {"jobs": 2}),
        (unfinished, {"jobs": 1}),
        (unfinished, {"cluster": "tcp://127.0.0.1:1"}),
    ]:
        with start_workers_early([unit], store, RunOptions.checked(**settings)) as started_pool:
            assert started_pool is None
