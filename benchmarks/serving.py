"""The server under load: this process sends single rows over loopback, with their dates as text.

python -m benchmarks.serving
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown, provenance
from benchmarks.loans import COSTS, TRAINING_ROWS, loans
from misclass import AutoClassifier, save
from misclass.tracking.servers import HOST, free_port, is_healthy

WORKERS = (1, 2)
CLIENTS = (1, 8)
_REQUESTS = 1200


@contextmanager
def run_server(model: Path, workers: int) -> Iterator[int]:
    """Run `misclass serve`, and give its port."""
    port = free_port()
    command = [sys.executable, "-m", "misclass", "serve", str(model), "--port", str(port), "--workers", str(workers)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not is_healthy(f"http://{HOST}:{port}/ping"):
                if server.poll() is not None:
                    raise subprocess.CalledProcessError(server.returncode, command)
                time.sleep(0.5)
            yield port
        finally:
            server.terminate()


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


def measure_load(port: int, bodies: list[bytes], clients: int) -> dict[str, float]:
    """Share the requests out among clients that all send at once."""
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        seconds = np.concatenate(list(pool.map(lambda i: time_requests(port, bodies[i::clients]), range(clients))))
    return {
        "requests a second": round(len(bodies) / (time.perf_counter() - start)),
        "median, ms": 1000 * np.median(seconds),
        "99th percentile, ms": 1000 * np.quantile(seconds, 0.99),
    }


def main() -> None:
    """Measure each number of workers and of clients, and write the table into the docs."""
    X = loans(TRAINING_ROWS)
    y = X.pop("class")
    new_rows = loans(_REQUESTS, seed=1).drop(columns="class").to_dict("records")
    bodies = [json.dumps({"dataframe_records": [row]}).encode() for row in new_rows]

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        save(AutoClassifier(costs=COSTS, random_state=0).fit(X, y), model)
        for workers in WORKERS:
            with run_server(model, workers) as port:
                measure_load(port, bodies, max(CLIENTS))  # until every worker has loaded its kernels
                rows += [{"workers": workers, "clients": n, **measure_load(port, bodies, n)} for n in CLIENTS]
    fill(BENCHMARKS_PAGE, "serving", f"{markdown(pd.DataFrame(rows), '.1f')}\n\n{provenance()}")


if __name__ == "__main__":
    main()
