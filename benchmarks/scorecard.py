"""Our scorecard against optbinning's on the raw tables of `cost_raw`, with the CPU time of each.

    python -m benchmarks.scorecard PYTHON

PYTHON is that of an environment with `benchmarks/requirements-scorecard-peer.txt`. The peer's probabilities are cached
for each table and split, and ours are computed anew.
"""

import argparse
import os
import subprocess
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks.cost_raw import CACHE
from benchmarks.cost_raw_problems import HALVES, SPLITS, TABLES, RawProblem, raw_problem
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown, provenance
from misclass import ScorecardClassifier

_PEER_SCRIPT = Path(__file__).with_name("scorecard_peer.py")


def run_peer(python: str, problem: RawProblem, folder: Path) -> dict[str, float]:
    """Hand a split to optbinning in its own environment, unless the cache has its answers."""
    if not (folder / "optbinning.npz").exists():
        folder.mkdir(parents=True, exist_ok=True)
        problem.X_train.assign(target=problem.y_train).to_parquet(folder / "train.parquet", index=False)
        problem.X_test.to_parquet(folder / "test.parquet", index=False)
        subprocess.run([python, "-I", _PEER_SCRIPT, folder], check=True)
    stored = np.load(folder / "optbinning.npz")
    return {"peer_cost": problem.mean_cost(stored["probabilities"]), "peer_seconds": float(stored["seconds"])}


def run_ours(problem: RawProblem) -> dict[str, float]:
    """Price our card, and take the CPU time of fitting and predicting."""
    with warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        model = ScorecardClassifier(random_state=0).fit(problem.X_train, problem.y_train)
        probabilities = model.predict_proba(problem.X_test)
        seconds = time.process_time() - start
    return {"cost": problem.mean_cost(probabilities), "seconds": seconds, "columns": model.points_["column"].nunique()}


def publish(results: pd.DataFrame) -> None:
    """Write the summary and the table of tables into the docs."""
    means = results.groupby("table", sort=False).mean()
    ratios = means.cost / means.peer_cost
    two_classes = means.classes == 2
    summary = {half: gmean(ratios[tables]) for half, tables in HALVES.items()} | {
        "all": gmean(ratios),
        "two classes": gmean(ratios[two_classes]),
        "more classes": gmean(ratios[~two_classes]),
        "median": ratios.median(),
        "worst": ratios.max(),
        "dearer on": f"{(ratios > 1).sum()} of {len(ratios)}",
        "CPU time": gmean(means.seconds / means.peer_seconds),
    }
    each = {
        "table": means.index,
        "classes": means.classes.astype(int),
        "rows to train": means.rows.map("{:,.0f}".format),
        "columns on our card": means["columns"].round().astype(int),
        "cost": means.cost.map("{:.4g}".format),
        "over optbinning's": ratios.map("{:.3f}".format),
        "CPU s": means.seconds,
        "its CPU s": means.peer_seconds,
    }
    fill(BENCHMARKS_PAGE, "scorecard-summary", f"{markdown(pd.DataFrame([summary]), '.3f')}\n\n{provenance()}")
    fill(BENCHMARKS_PAGE, "scorecard-tables", markdown(pd.DataFrame(each), ".1f"))


def main() -> None:
    """Run every split of every table, and write the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of the peer's environment")
    python = parser.parse_args().python

    os.environ["OMP_NUM_THREADS"] = "1"
    results = []
    with threadpool_limits(1):
        for table in TABLES:
            for split in range(SPLITS):
                problem = raw_problem(table, split)
                about = {"table": table, "rows": len(problem.y_train), "classes": problem.y_train.max() + 1}
                results.append(about | run_ours(problem) | run_peer(python, problem, CACHE / f"{table}-{split}"))
    publish(pd.DataFrame(results))


if __name__ == "__main__":
    main()
