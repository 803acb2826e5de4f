"""The server under load, with and without a decision log: this process sends single rows over loopback.

python -m benchmarks.serving [--postgresql ADDRESS]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown, provenance
from benchmarks.loans import COSTS, TRAINING_ROWS, loans
from misclass import AutoClassifier, save
from misclass._utils.arrays import Array
from misclass.tracking.servers import HOST, free_port, is_healthy

WORKERS = (1, 2)
CLIENTS = (1, 8)
_REQUESTS = 320
_REQUESTS_A_TURN = 80
_NO_LOG = "none"


@contextmanager
def run_server(model: Path, workers: int, log: str | None) -> Iterator[tuple[int, subprocess.Popen]]:
    """Start `misclass serve`, and give its port and its process."""
    port = free_port()
    command = [sys.executable, "-m", "misclass", "serve", str(model), "--port", str(port), "--workers", str(workers)]
    command += ["--id", "id", *(["--log", log] if log else [])]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            yield port, server
        finally:
            server.terminate()


def wait_for_workers(port: int, server: subprocess.Popen, workers: int) -> int:
    """Give a server's port once all its workers are ready."""
    while not is_healthy(f"http://{HOST}:{port}/ping") or count_workers(port) < workers:
        if server.poll() is not None:
            sys.exit("The server did not start.")
        time.sleep(0.2)
    return port


def count_workers(port: int) -> float:
    """Ask a server how many of its workers have their model."""
    with closing(HTTPConnection(HOST, port)) as connection:
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("misclass_workers"))


def time_requests(port: int, bodies: list[bytes]) -> list[float]:
    """Send requests one after another on one connection, and give the seconds of each."""
    seconds = []
    with closing(HTTPConnection(HOST, port)) as connection:
        for body in bodies:
            start = time.perf_counter()
            connection.request("POST", "/invocations", body, {"Content-Type": "application/json"})
            [answer] = json.load(connection.getresponse())["predictions"]
            seconds.append(time.perf_counter() - start)
            assert answer["prediction"] in COSTS
    return seconds


def time_load(port: int, bodies: list[bytes], clients: int) -> tuple[float, Array]:
    """Share the requests out among clients that all send at once. Give the seconds of the whole, and of each."""
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        seconds = np.concatenate(list(pool.map(lambda i: time_requests(port, bodies[i::clients]), range(clients))))
    return time.perf_counter() - start, seconds


def measure_in_turns(ports: dict[str, int], bodies: list[bytes], clients: int) -> list[dict[str, object]]:
    """Load one server after another in short turns, so that a slow spell of the machine falls on all alike."""
    turns: dict[str, list[tuple[float, Array]]] = {log: [] for log in ports}
    for start in range(0, len(bodies), _REQUESTS_A_TURN):
        for log, port in ports.items():
            turns[log].append(time_load(port, bodies[start : start + _REQUESTS_A_TURN], clients))

    milliseconds = {log: 1000 * np.concatenate([each for _, each in turns[log]]) for log in ports}
    return [
        {
            "clients": clients,
            "log": log,
            "requests a second": round(len(bodies) / sum(whole for whole, _ in turns[log])),
            "median, ms": np.median(of_log),
            "added by the log, ms": np.nan if log == _NO_LOG else np.median(of_log) - np.median(milliseconds[_NO_LOG]),
            "99th percentile, ms": np.quantile(of_log, 0.99),
        }
        for log, of_log in milliseconds.items()
    ]


def main() -> None:
    """Measure each number of workers and of clients with each log, and write the table into the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", metavar="ADDRESS", help="A scratch database, which gains a table decisions.")
    postgresql = parser.parse_args().postgresql

    X = loans(TRAINING_ROWS)
    y = X.pop("class")
    new_rows = loans(_REQUESTS, seed=1).drop(columns="class").to_dict("records")
    bodies = [json.dumps({"dataframe_records": [row | {"id": f"L{i}"}]}).encode() for i, row in enumerate(new_rows)]

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        save(AutoClassifier(costs=COSTS, random_state=0).fit(X, y), model)
        logs = {_NO_LOG: None, "SQLite": f"{folder}/log.db"} | ({"PostgreSQL": postgresql} if postgresql else {})
        for workers in WORKERS:
            with ExitStack() as servers:
                started = {name: servers.enter_context(run_server(model, workers, log)) for name, log in logs.items()}
                ports = {name: wait_for_workers(*server, workers) for name, server in started.items()}
                measure_in_turns(ports, bodies[: 4 * max(CLIENTS)], max(CLIENTS))  # starts threads and connections
                rows += [{"workers": workers, **row} for n in CLIENTS for row in measure_in_turns(ports, bodies, n)]
    fill(BENCHMARKS_PAGE, "serving", f"{markdown(pd.DataFrame(rows), '.1f')}\n\n{provenance()}")


if __name__ == "__main__":
    main()
