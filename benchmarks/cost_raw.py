"""`auto` against AutoGluon and CatBoost on raw tables, with the CPU time of each.

    python -m benchmarks.cost_raw [--tables a,b] [--splits 1] [--peers PYTHON] [--tables-only]

It measures `auto` again. The peers' results are kept in `results/cost_raw.csv`, so they need not be installed.
Each result has a digest of its split, and is compared only with those that have the same.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import cost_raw_peers
from benchmarks.cost_raw_problems import SPLITS, TABLES, RawProblem, raw_problem
from benchmarks.cost_raw_tables import PEER_TITLES, publish
from benchmarks.docs import RESULTS
from misclass import AutoClassifier

CACHE = Path(__file__).with_name(".cache") / "raw"
KEPT = RESULTS / "cost_raw.csv"
_KEY = ["table", "split", "contestant"]


def read_results() -> pd.DataFrame:
    """Give what is kept: a row for each table, split and contestant."""
    return pd.read_csv(KEPT, dtype={"digest": str})


def keep(problem: RawProblem, contestant: str, probabilities: np.ndarray, seconds: float) -> None:
    """Price a contestant's probabilities, and keep the result in place of its earlier one."""
    result = {
        "table": problem.table,
        "split": problem.split,
        "contestant": contestant,
        "cost": float(f"{problem.mean_cost(probabilities):.6g}"),
        "seconds": round(float(seconds), 1),
        "train_rows": len(problem.y_train),
        "test_rows": len(problem.y_test),
        "digest": problem.digest,
    }
    results = pd.DataFrame([*read_results().to_dict("records"), result])
    results.drop_duplicates(_KEY, keep="last").sort_values(_KEY).to_csv(KEPT, index=False)
    print(f"{problem.name}, {contestant}: {result['cost']}", file=sys.stderr, flush=True)


def missing_peers(problem: RawProblem) -> list[str]:
    """Name the peers that have not been measured on this split as it is today."""
    results = read_results()
    measured = set(results.contestant[results.digest == problem.digest])
    return [peer for peer in PEER_TITLES if peer not in measured]


def run_auto(problem: RawProblem) -> None:
    """Measure `auto`, with the CPU time of fitting and predicting."""
    few_rows = problem.X_train.head(200)
    AutoClassifier().fit(few_rows, problem.y_train[:200]).predict(few_rows)  # so that no import is timed

    start = time.process_time()
    probabilities = AutoClassifier(random_state=0).fit(problem.X_train, problem.y_train).predict_proba(problem.X_test)
    keep(problem, "auto", probabilities, time.process_time() - start)


def run_peers(problem: RawProblem, python: str) -> None:
    """Hand a split to each missing peer, in the peers' own environment."""
    folder = CACHE / problem.name
    folder.mkdir(parents=True, exist_ok=True)
    problem.X_train.assign(**{cost_raw_peers.TARGET: problem.y_train}).to_parquet(folder / "train.parquet", index=False)
    problem.X_test.to_parquet(folder / "test.parquet", index=False)
    for peer in missing_peers(problem):
        subprocess.run([python, "-I", cost_raw_peers.__file__, peer, folder], check=True)
        keep(problem, peer, **np.load(folder / f"{peer}.npz"))


def main() -> None:
    """Measure, and write the tables from all that is kept."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", default=",".join(TABLES), help="run only these tables")
    parser.add_argument("--splits", type=int, default=1, choices=range(1, SPLITS + 1), help="use the first few")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--peers", metavar="PYTHON", help="run the missing peers, in place of auto, in this Python")
    instead.add_argument("--tables-only", action="store_true", help="only write the tables")
    options = parser.parse_args()

    os.environ["OMP_NUM_THREADS"] = "1"
    tables = [] if options.tables_only else options.tables.split(",")
    for problem in (raw_problem(table, split) for split in range(options.splits) for table in tables):
        if options.peers:
            run_peers(problem, options.peers)
        else:
            with threadpool_limits(1):
                run_auto(problem)
    publish(read_results())


if __name__ == "__main__":
    main()
