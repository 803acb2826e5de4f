"""Whatever stops a study, the same command carries on to the same end."""

import os
import resource
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest
import requests
from sklearn.dummy import DummyClassifier

from misclass import compare
from misclass.tracking.servers import is_healthy, stop
from tests.helpers import (
    COSTS,
    MISCLASS,
    all_gone,
    descendants,
    eventually,
    free_port,
    mlflow_runs,
    payments,
    refusal,
    run,
    started,
    succeeds,
    write_problem,
)

pytestmark = pytest.mark.system
OPTIONS = [
    "--methods",
    "bp,smote,under-sampling",
    "--repeats",
    "8",
    "--folds",
    "4",
    "--curve-points",
    "0",
    "--out",
    "out",
]
STUDY = ["study", "networks", "--datasets", "german,hypothyroid", *OPTIONS]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The scores of the study when nothing goes wrong."""
    out = tmp_path_factory.mktemp("undisturbed")
    succeeds(*STUDY, "--out", out, "--jobs", 1, "--no-track")
    return (out / "scores.csv").read_text()


def results():
    """When each result was written."""
    return {path: path.stat().st_mtime_ns for path in Path("out/results").glob("*.npz")}


def printed(log="process.log"):
    return Path(log).read_text()


def after_more_results(process):
    """Wait until the process has finished another unit, and return it with its descendants."""
    before = len(results())
    eventually(lambda: len(results()) > before or process.poll() is not None)
    assert process.poll() is None, printed()
    return [psutil.Process(process.pid), *descendants(process)]


def assert_complete(undisturbed, kept):
    """No `kept` result was written again, the scores are the usual ones, and each cell has one run."""
    assert kept.items() <= results().items()
    assert Path("out/scores.csv").read_text() == undisturbed
    assert [run.info.status for run in mlflow_runs("networks")] == ["FINISHED"] * 6


@pytest.mark.slow
def test_ctrl_c_then_kill_9_then_a_dead_worker(undisturbed):
    command = [*MISCLASS, *STUDY, "--jobs", 2]
    with started(*command) as process:
        family = after_more_results(process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
        assert all_gone(family)
        assert "Traceback" not in printed()
        assert "Stopped. The same command keeps what is finished." in printed()
    kept = results()

    with started(*command) as process:
        family = after_more_results(process)
        assert "Another misclass command is writing" in refusal(*STUDY)
        process.kill()
        assert all_gone(family)
    kept = results() | kept

    with started(*command) as process:
        family = after_more_results(process)
        worker = next(member for member in family if "popen_loky" in " ".join(member.cmdline()))
        worker.kill()
        assert process.wait(300) == 0, printed()
    assert_complete(undisturbed, kept)


def test_ctrl_c_while_the_workers_start_prints_no_traceback():
    with started(*MISCLASS, *STUDY, "--jobs", 2, "--no-track") as process:
        eventually(lambda: sum("popen_loky" in " ".join(child.cmdline()) for child in descendants(process)) == 2)
        time.sleep(0.1)  # until Python handles signals in them
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
    assert "Traceback" not in printed()


@pytest.mark.slow
def test_a_disk_that_takes_no_more(undisturbed):
    """The system refuses files over 5 kB, as a full disk refuses all."""
    succeeds(*STUDY, "--jobs", 1, "--no-track", "--repeats", 2)
    kept = results()
    old_scores = Path("out/scores.csv").read_text()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000))

    output = run(*MISCLASS, *STUDY, "--jobs", 1, "--no-track", code=2, preexec_fn=limit_file_size)
    assert "free space" in output
    assert "Traceback" not in output
    assert Path("out/scores.csv").read_text() == old_scores

    succeeds(*STUDY, "--jobs", 1)
    assert_complete(undisturbed, kept)


@pytest.mark.slow
def test_two_commands_on_one_new_store():
    small = [*MISCLASS, "study", "networks", "--datasets", "hepatitis", *OPTIONS, "--repeats", 1, "--jobs", 1]
    with started(*small, "--out", "a", log="a.log") as first, started(*small, "--out", "b", log="b.log") as second:
        assert first.wait(300) == 0, printed("a.log")
        assert second.wait(300) == 0, printed("b.log")
    assert [run.info.status for run in mlflow_runs("networks")] == ["FINISHED"] * 3


def test_a_method_that_kills_its_worker_does_not_sink_the_others():
    class Deadly(DummyClassifier):
        def fit(self, X, y):
            if len(y) == 101:  # one of the folds
                os._exit(1)
            return super().fit(X, y)

    result = compare(*payments(201), COSTS, methods={"deadly": Deadly(), "bp": None}, folds=2, repeats=1, jobs=2)
    assert "worker died" in result.summary["skipped"]["deadly"]
    assert "bp" in set(result.leaderboard.method)


def test_a_dask_cluster_gives_the_local_results_although_a_worker_is_killed(undisturbed):
    from distributed import Client

    address = f"tcp://127.0.0.1:{free_port()}"
    dask = [sys.executable, "-m", "dask"]
    no_dashboard = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", *no_dashboard]
    Path("elsewhere").mkdir()
    with (
        started(*dask, "scheduler", "--host", address, *no_dashboard, log="scheduler.log"),
        started(*worker, log="first.log", cwd="elsewhere") as doomed,
        started(*worker, log="second.log", cwd="elsewhere"),
        Client(address, timeout=120) as client,
    ):
        client.wait_for_workers(2, timeout=120)
        assert "On the worker tcp://127.0.0.1" in refusal(*STUDY, "--cluster", address, "--device", "abacus")
        with started(*MISCLASS, *STUDY, "--cluster", address) as process:
            after_more_results(process)
            doomed.kill()
            assert process.wait(300) == 0, printed()
        keys = client.run_on_scheduler(lambda dask_scheduler: {str(key) for key, *_ in dask_scheduler.transition_log})

    assert sum(key.startswith("table-") for key in keys) == 2
    assert sum(key.startswith("unit-") for key in keys) == 16
    assert os.listdir("elsewhere") == []
    assert_complete(undisturbed, {})


@pytest.mark.slow
def test_a_tracking_server_on_postgresql_that_goes_away(undisturbed, postgresql, monkeypatch):
    port = free_port()
    database = postgresql.replace("://", "+psycopg2://")  # the driver that MLflow documents
    server = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", database, "--host", "127.0.0.1"]
    server += ["--port", port, "--workers", 1, "--artifacts-destination", Path("served").absolute()]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    with started(*server, log="server.log") as mlflow:
        eventually(lambda: is_healthy(f"http://127.0.0.1:{port}/health"))
        with started(*MISCLASS, *STUDY, "--jobs", 1) as process:
            eventually(results)
            eventually(lambda: any(Path("served").rglob("scores.csv")))
            stop(mlflow.pid)
            assert process.wait(300) == 2
    assert "Finished work is kept" in printed()
    kept = results()

    with started(*server, log="server.log"):
        eventually(lambda: is_healthy(f"http://127.0.0.1:{port}/health"))
        assert "16 of 16 units are done" in succeeds(*STUDY).err
        assert_complete(undisturbed, kept)
        [wheel] = Path("served").rglob("*.whl")
        *_, wheel_url = next(Path("served").rglob("requirements.txt")).read_text().splitlines()
        assert requests.get(wheel_url, timeout=30).content == wheel.read_bytes()

        write_problem()
        options = ["--target", "label", "--costs", "costs.csv", "--methods", "bp", "--jobs", 1, "--register", "best"]
        succeeds("compare", "table.csv", *options, "--out", "compared")
        from_registry = succeeds("predict", "models:/best@champion", "table.csv").out
        assert from_registry == succeeds("predict", "compared", "table.csv").out
    assert not Path("mlruns").exists()
