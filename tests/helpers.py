import contextlib
import io
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import psutil
import pytest

ROOT = Path(__file__).parents[1]
COSTS = {"legit": {"fraud": 1}, "fraud": {"legit": 5}}
COST_FILE = "actual,legit,fraud\nlegit,0,1\nfraud,5,0\n"
MISCLASS = [sys.executable, "-m", "misclass"]
# Parameters that keep the slower methods quick on tiny tables.
LIGHT = {"auto": {"effort": "low"}, "gbse": {"n_estimators": 5}, "metacost": {"n_estimators": 3}}
LIGHT |= {"bagged-ensemble": {"n_estimators": 2}, "min-risk-forest": {"effort": "low"}}


def lacking(program):
    (pytest.fail if os.environ.get("MISCLASS_CI") else pytest.skip)(f"{program} is not installed")


def payments(rows=200, seed=0, signal=1.5):
    """Overlapping classes, with a column of each type and some missing values."""
    rng = np.random.default_rng(seed)
    fraud = rng.random(rows) < 0.35
    X = pd.DataFrame(
        {
            "risk": (rng.normal(size=rows) + signal * fraud).round(3),
            "amount": rng.integers(1, 200, rows) * 10,
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 80, rows)),
            "channel": np.where(rng.random(rows) < 0.3 + 0.3 * fraud, "web", rng.choice(["shop", "phone"], rows)),
            "abroad": rng.random(rows) < 0.2,
            "tier": pd.Categorical(rng.choice(["gold", "basic"], rows)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), unit="D"),
        }
    )
    return X, pd.Series(np.where(fraud, "fraud", "legit"), name="label")


def three_classes(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.arange(rows) % 3
    return rng.normal(size=(rows, 3)) + 1.5 * np.eye(3)[codes], np.array(["a", "b", "c"])[codes]


def rows_of(X, y, weight=None):
    from misclass.methods.training_data import TrainingData

    return TrainingData.of(X, y, weight).rows


def light(name, costs=None, **params):
    from misclass import make_classifier

    return make_classifier(name, costs=costs, random_state=0, **LIGHT.get(name, {}) | params)


def write_problem(folder=".", rows=200, **options):
    X, y = payments(rows, **options)
    X.assign(label=y).to_csv(Path(folder, "table.csv"), index=False)
    Path(folder, "costs.csv").write_text(COST_FILE)
    return X, y


def cli(*arguments):
    """The command, in this process."""
    from misclass.cli import main
    from misclass.runner.progress import log

    out, err, code = io.StringIO(), io.StringIO(), 0
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(sys, "argv", ["misclass", *map(str, arguments)]))
        stack.enter_context(mock.patch("signal.signal"))
        stack.enter_context(mock.patch.object(log, "handlers", []))
        stack.enter_context(contextlib.redirect_stdout(out))
        stack.enter_context(contextlib.redirect_stderr(err))
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    return SimpleNamespace(code=code, out=out.getvalue(), err=err.getvalue())


def succeeds(*arguments):
    done = cli(*arguments)
    assert done.code == 0, done.err
    return done


def refusal(*arguments):
    done = cli(*arguments)
    assert done.code == 2, done
    return done.err


def activated(**more):
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | more


def run(*command, code=0, **options):
    """A real process. Returns all that it printed."""
    options.setdefault("env", activated())
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == code, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


@contextlib.contextmanager
def started(*command, log="process.log", **options):
    """A process in the background, in a session of its own as a terminal would give it."""
    from misclass.tracking.servers import stop

    options.setdefault("env", activated())
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's `&` ignores it
    with open(log, "w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            stop(process.pid)


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def all_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(gone, processes)), 30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def mlflow_runs(experiment):
    from misclass.tracking.store import TrackingStore

    client = TrackingStore().client
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}
