"""`predict` from a folder of Parquet parts to a Parquet file, beside pyarrow and LightGBM alone.

Run it as ``python -m benchmarks.large_tables [--rows N]``.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
import pandas as pd
import psutil
import pyarrow.parquet as pq

from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown, provenance
from benchmarks.loans import COSTS, TRAINING_ROWS, loans
from misclass import make_classifier, save
from misclass.estimators.base import CostClassifier

TREES = "min-risk-gbdt"
ROWS_FOR_TREES = 50_000
N_PARTS = 20
_SECONDS_BETWEEN_LOOKS = 0.2

# The least that gives the same columns: it checks nothing, and takes the stored types and category codes on trust.
_PEER_PROGRAM = """
import pathlib, lightgbm, numpy as np, pyarrow as pa, pyarrow.parquet as pq

booster, writer = lightgbm.Booster(model_file="peer.txt"), None
for part in sorted(pathlib.Path("parts").iterdir()):
    for batch in pq.ParquetFile(part).iter_batches():
        columns = [batch[name] for name in booster.feature_name()]
        columns = [column.indices if pa.types.is_dictionary(column.type) else column for column in columns]
        bad = booster.predict(np.column_stack([column.to_numpy().astype(float) for column in columns]))
        costs = np.column_stack([1 - bad, 5 * bad])
        table = pa.table({
            "id": batch["id"], "prediction": pa.array(["bad", "good"]).take(costs.argmin(axis=1)),
            "expected_cost": costs.min(axis=1), "probability_bad": bad, "probability_good": 1 - bad,
            "cost_bad": costs[:, 0], "cost_good": costs[:, 1], "gain": np.ptp(costs, axis=1),
        })
        writer = writer or pq.ParquetWriter("peer.parquet", table.schema)
        writer.write_table(table)
writer.close()
"""


class Usage(NamedTuple):
    """What a command took, with all its processes."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def main() -> None:
    """Measure, and fill the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    n_rows = parser.parse_args().rows

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trees = _fit_trees(folder)
        _fit("auto", TRAINING_ROWS, folder)
        _write_parts(folder / "parts", n_rows, N_PARTS)
        _write_parts(folder / "tenth", n_rows // 10, N_PARTS // 10)

        rows = _with_one_and_two_workers(folder, TREES, "parts", n_rows)
        rows.append(_describe("pyarrow and LightGBM", n_rows, _run(folder, "-c", _PEER_PROGRAM)))
        ours, peers = (pd.read_parquet(folder / file, columns=["prediction"]) for file in ("1.parquet", "peer.parquet"))
        agreement = (ours.prediction == peers.prediction).mean()
        rows += _with_one_and_two_workers(folder, "auto", "tenth", n_rows // 10)

    summary = (
        f"`{TREES}` and the peer each have {trees}, and gave {agreement:.1%} of the rows the same action. One and two "
        "workers wrote equal tables."
    )
    fill(BENCHMARKS_PAGE, "large-tables", f"{markdown(pd.DataFrame(rows), '.1f')}\n\n{summary}\n\n{provenance()}")


def _with_one_and_two_workers(folder: Path, method: str, table: str, n_rows: int) -> list[dict[str, object]]:
    """Measure both, and require that they write the same."""
    predict = ["-m", "misclass", "predict", method, table, "--keep", "id"]
    usages = {jobs: _run(folder, *predict, "--jobs", jobs, "--out", f"{jobs}.parquet") for jobs in "12"}
    for name in pq.read_schema(folder / "1.parquet").names:
        one, two = (pq.read_table(folder / f"{jobs}.parquet", columns=[name]) for jobs in usages)
        if len(one) != n_rows or not one.equals(two):
            raise RuntimeError(f"One and two workers disagree on {name}.")
    return [_describe(f"`{method}`, `--jobs {jobs}`", n_rows, usage) for jobs, usage in usages.items()]


def _describe(program: str, n_rows: int, usage: Usage) -> dict[str, object]:
    return {
        "program": program,
        "rows": f"{n_rows:,}",
        "time, s": usage.seconds,
        "CPU time, s": usage.cpu_seconds,
        "rows per second": f"{n_rows / usage.seconds:,.0f}",
        "peak memory, MB": f"{usage.megabytes:,.0f}",
    }


def _draw(n_rows: int, seed: int) -> pd.DataFrame:
    """Draw loans with the types that a warehouse would store."""
    return loans(n_rows, seed).astype({"region": "category", "channel": "category", "applied": "datetime64[us]"})


def _fit(method: str, n_rows: int, folder: Path, **parameters: str) -> CostClassifier:
    """Save a model in a folder that is named for its method."""
    X = _draw(n_rows, seed=0)
    y = X.pop("class")
    model = make_classifier(method, costs=COSTS, random_state=0, **parameters).fit(X, y)
    model.decide(X.head())  # compiles the kernels, which are kept on disk
    save(model, folder / method)
    return model


def _fit_trees(folder: Path) -> str:
    """Save our boosted trees, and for the peer as many with as many leaves. Describe them."""
    model = _fit(TREES, ROWS_FOR_TREES, folder, effort="low")
    X = _draw(ROWS_FOR_TREES, seed=0)
    y = X.pop("class")
    first_splits = model.model_.trees.first_splits
    n_trees, n_leaves = len(first_splits) - 1, int(np.diff(first_splits).max()) + 1
    numbers = X.assign(applied=X["applied"].astype("int64"))
    settings = {"objective": "binary", "num_leaves": n_leaves, "learning_rate": 0.1, "verbosity": -1}
    lightgbm.train(settings, lightgbm.Dataset(numbers, y == "bad"), n_trees).save_model(folder / "peer.txt")
    return f"{n_trees} trees of up to {n_leaves} leaves"


def _write_parts(folder: Path, n_rows: int, n_parts: int) -> None:
    folder.mkdir()
    for number, ids in enumerate(np.array_split(np.arange(n_rows), n_parts)):
        part = _draw(len(ids), seed=1 + number).drop(columns="class").assign(id=ids)
        part.to_parquet(folder / f"part-{number:02}.parquet", index=False)


def _run(folder: Path, *arguments: str) -> Usage:
    """Run Python with one thread for the model in each process. Memory is the largest sum over its processes."""
    start = time.perf_counter()
    process = psutil.Popen([sys.executable, *arguments], cwd=folder, env=os.environ | {"OMP_NUM_THREADS": "1"})

    most_bytes, cpu_seconds = 0, {}
    while process.poll() is None:
        with suppress(psutil.Error):  # a process may end while it is looked at
            members = [process, *process.children(recursive=True)]
            most_bytes = max(most_bytes, sum(member.memory_info().rss for member in members))
            cpu_seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in members}
        time.sleep(_SECONDS_BETWEEN_LOOKS)

    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return Usage(time.perf_counter() - start, sum(cpu_seconds.values()), most_bytes / 1e6)


if __name__ == "__main__":
    main()
