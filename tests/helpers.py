"""Tables, models and ways to run commands, for all the tests."""

import contextlib
import io
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple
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
LIGHT = {
    "auto": {"effort": "low"},
    "bagged-ensemble": {"n_estimators": 2},
    "gbse": {"n_estimators": 5},
    "metacost": {"n_estimators": 3},
    "min-risk-forest": {"effort": "low"},
}


def lacking(program):
    """Skip a test for lack of a program; in CI, which installs them all, fail it."""
    if os.environ.get("MISCLASS_CI"):
        pytest.fail(f"{program} is not installed")
    pytest.skip(f"{program} is not installed")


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
    """Three overlapping clouds of equal size, as an array and its labels."""
    rng = np.random.default_rng(seed)
    codes = np.arange(rows) % 3
    return rng.normal(size=(rows, 3)) + 1.5 * np.eye(3)[codes], np.array(["a", "b", "c"])[codes]


def training_data(X, y, sample_weight=None, drop=None, groups=None, time=None):
    """A typed table, encoded as `fit` would."""
    from misclass.data.dataset import Dataset
    from misclass.data.roles import Roles, as_names
    from misclass.estimators.training_data import TrainingData
    from misclass.io.frames import as_frame

    roles = Roles(y, group=groups, time=time, weight=sample_weight, drop=as_names(drop))
    return TrainingData.encode(Dataset.of(as_frame(X), roles))


def rows_of(X, y, weight=None):
    return training_data(X, y, weight).rows


def light(name, costs=None, **params):
    """An unfitted, seeded method that is quick to fit."""
    from misclass import make_classifier

    return make_classifier(name, costs=costs, random_state=0, **LIGHT.get(name, {}) | params)


def write_problem(folder=".", rows=200, **options):
    """Write `payments` as `table.csv`, with the target `label`, and `COSTS` as `costs.csv`."""
    X, y = payments(rows, **options)
    X.assign(label=y).to_csv(Path(folder, "table.csv"), index=False)
    Path(folder, "costs.csv").write_text(COST_FILE)
    return X, y


class Outcome(NamedTuple):
    """A command's exit code, standard output and standard error."""

    code: int
    out: str
    err: str


def cli(*arguments):
    """Run the command in this process, and leave the process as it was."""
    from misclass.cli import main
    from misclass.runner.progress import log

    out = io.StringIO()
    err = io.StringIO()
    code = 0
    with (
        mock.patch.object(sys, "argv", ["misclass", *map(str, arguments)]),
        mock.patch("signal.signal"),
        mock.patch.object(log, "handlers", []),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as system_exit:
            code = system_exit.code
    return Outcome(code, out.getvalue(), err.getvalue())


def succeeds(*arguments):
    """The outcome of a command that must succeed."""
    outcome = cli(*arguments)
    assert outcome.code == 0, outcome.err
    return outcome


def refusal(*arguments):
    """The message of a command that must be refused."""
    outcome = cli(*arguments)
    assert outcome.code == 2, outcome
    return outcome.err


def activated(**variables):
    """The environment as it would be with this virtual environment activated."""
    programs = Path(sys.executable).parent
    return os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} | variables


def run(*command, code=0, **options):
    """Run a real process, which must exit with `code`. Returns all that it printed."""
    options.setdefault("env", activated())
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert process.returncode == code, process.stdout[-3000:] + process.stderr[-3000:]
    return process.stdout + process.stderr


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
    """Wait until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def descendants(process):
    """The processes that a process has started, directly or not."""
    return psutil.Process(process.pid).children(recursive=True)


def all_gone(processes):
    """Wait until all these processes have ended."""

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(is_gone, processes)), seconds=30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        _, port = server.getsockname()
        return port


def mlflow_runs(experiment):
    """The runs of the experiment with this name, latest first."""
    from misclass.tracking.store import TrackingStore

    client = TrackingStore().client
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])


def snapshot(folder):
    """The content of each file under a folder, hidden ones aside."""
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def nested_aliases():
    """Ten lines of YAML, whose anchor `level9` stands for ten billion values."""
    items = ["x", *(f"*level{level}" for level in range(9))]
    return "".join(f"k{level}: &level{level} [{', '.join([item] * 10)}]\n" for level, item in enumerate(items))


def complaints(rows=300, seed=0):
    """Notes that all differ, in which one word tells the class, beside a shop that hints at it and a date."""
    rng = np.random.default_rng(seed)
    refund = rng.random(rows) < 0.4
    telling = np.where(refund, rng.choice(["broken", "missing"], rows), rng.choice(["thanks", "lovely"], rows))
    filler = rng.choice(["parcel", "order", "box", "today", "again", "my", "the", "was"], (rows, 4))
    X = pd.DataFrame(
        {
            "note": [f"{' '.join(filler[row])} {telling[row]} no. {seed}{row}" for row in range(rows)],
            "shop": [f"shop {number}" for number in rng.integers(25, size=rows) + 8 * refund],
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), unit="D"),
        }
    )
    return X, pd.Series(np.where(refund, "refund", "keep"), name="label")
