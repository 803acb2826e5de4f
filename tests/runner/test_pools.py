"""The workers are real processes, but what they run is replaced by something that needs no imports."""

import gc
import os
import pickle
import time
import weakref
from concurrent.futures import CancelledError
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from misclass import MisclassError
from misclass.runner import cluster, pools, worker
from misclass.runner.pools import InlinePool, ProcessPool, WorkerDiedError


@pytest.fixture
def pool(monkeypatch):
    def die_then_report_threads(deaths, log_file, _code_hash):
        with log_file.open("a") as log:
            log.write("x")
        if len(log_file.read_text()) <= deaths:
            os._exit(1)
        return os.environ["OMP_NUM_THREADS"]

    monkeypatch.setattr(pools, "run_work", die_then_report_threads)
    monkeypatch.setattr(pools, "start_worker", lambda _parent_pid: None)
    with closing(ProcessPool(workers=1, threads=5)) as process_pool:
        yield process_pool


def test_a_unit_gets_three_workers_and_the_pool_outlives_them(pool):
    with pytest.raises(WorkerDiedError):
        pool.run(3, Path("hopeless").absolute())
    assert pool.run(2, Path("lucky").absolute()) == "5"


def test_a_worker_that_has_grown_is_renewed_without_a_warning(monkeypatch, recwarn):
    def slow_process_id(*_):
        time.sleep(1.1)  # loky looks at a worker's memory once a second
        return os.getpid()

    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "-1e12")
    monkeypatch.setattr(pools, "run_work", slow_process_id)
    monkeypatch.setattr(pools, "start_worker", lambda _parent_pid: None)
    with closing(ProcessPool(workers=1, threads=1)) as pool:
        workers = {pool.run(None, None) for _ in range(3)}

    assert len(workers) == 2
    assert not recwarn.list


def test_a_unit_in_this_process_leaves_no_arrays_behind(monkeypatch):
    def hold_in_a_cycle(*_):
        cycle = [np.zeros(3)]
        cycle.append(cycle)
        return weakref.ref(cycle[0])

    monkeypatch.setattr(worker, "_results", hold_in_a_cycle)
    gc.collect()

    assert InlinePool().run(None, None)() is None


def test_a_closed_pool_starts_no_worker(pool):
    pool.close()
    with pytest.raises(CancelledError):
        pool.run(0, Path("log").absolute())


def test_a_cluster_workers_own_disk_is_named_as_the_workers(monkeypatch):
    monkeypatch.setattr(cluster, "run_work", Mock(side_effect=OSError("No space left on device")))
    with pytest.raises(MisclassError, match=r"A worker on .* failed: No space left"):
        cluster._run_on_one_thread(pickle.dumps(None), None, "")
