"""`auto` against AutoGluon and CatBoost on raw tables, with the CPU time of each.

    python -m benchmarks.cost_raw PYTHON [--tables a,b] [--contestants a,b] [--splits 1] [--tables-only]

PYTHON is that of an environment with `benchmarks/requirements-raw-peers.txt`. Probabilities are cached for each table,
split and contestant, so an interrupted run carries on. To measure one again, delete its files.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks import cost_raw_peers
from benchmarks.cost_raw_problems import HALVES, QUESTIONS, SPLITS, RawProblem, raw_problem
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown
from misclass import AutoClassifier

CACHE = Path(__file__).with_name(".cache") / "raw"
TABLES = [*HALVES["development"], *HALVES["held-out"]]
PEER_TITLES = {"autogluon": "AutoGluon", "autogluon-bagged": "AutoGluon, bagged", "catboost": "CatBoost"}
CONTESTANTS = ["auto", *PEER_TITLES]


def run_auto(problem: RawProblem, folder: Path) -> None:
    """Store our probabilities, with the CPU time of fitting and predicting."""
    few_rows = problem.X_train.head(200)
    AutoClassifier().fit(few_rows, problem.y_train[:200]).predict(few_rows)  # so that no import is timed

    start = time.process_time()
    probabilities = AutoClassifier(random_state=0).fit(problem.X_train, problem.y_train).predict_proba(problem.X_test)
    np.savez(folder / "auto.npz", probabilities=probabilities, seconds=time.process_time() - start)


def run_peer(peer: str, python: str, problem: RawProblem, folder: Path) -> None:
    """Hand a split to a peer in its own environment."""
    problem.X_train.assign(**{cost_raw_peers.TARGET: problem.y_train}).to_parquet(folder / "train.parquet", index=False)
    problem.X_test.to_parquet(folder / "test.parquet", index=False)
    subprocess.run([python, "-I", cost_raw_peers.__file__, peer, folder], check=True)


def run(table: str, split: int, contestants: list[str], python: str) -> None:
    """Compute what the cache lacks of one split."""
    folder = CACHE / f"{table}-{split}"
    folder.mkdir(parents=True, exist_ok=True)
    for contestant in contestants:
        if (folder / f"{contestant}.npz").exists():
            continue
        print(f"{folder.name}: {contestant}", file=sys.stderr, flush=True)
        if contestant == "auto":
            run_auto(raw_problem(table, split), folder)
        else:
            run_peer(contestant, python, raw_problem(table, split), folder)


def cached_results(n_splits: int) -> pd.DataFrame:
    """Price the cached probabilities: a row for each table, split and contestant."""
    results = []
    for table in TABLES:
        for split in range(n_splits):
            problem = raw_problem(table, split)
            for contestant in CONTESTANTS:
                if (path := CACHE / f"{table}-{split}" / f"{contestant}.npz").exists():
                    stored = np.load(path)
                    results.append(
                        {
                            "table": table,
                            "split": split,
                            "contestant": contestant,
                            "rows": f"{len(problem.y_train):,} / {len(problem.y_test):,}",
                            "cost": problem.mean_cost(stored["probabilities"]),
                            "seconds": float(stored["seconds"]),
                        }
                    )
    return pd.DataFrame(results)


def against(results: pd.DataFrame, peer: str) -> pd.DataFrame:
    """Give for each table `auto`'s cost and time over a peer's, on the splits that both have."""
    by_split = results.pivot(index=["table", "split"], columns="contestant", values=["cost", "seconds"])
    ours, theirs = (by_split.xs(contestant, axis=1, level="contestant") for contestant in ("auto", peer))
    both = ours.cost.notna() & theirs.cost.notna()
    ratios = ours[both].groupby("table").sum() / theirs[both].groupby("table").sum()
    return ratios.assign(splits=both.groupby("table").sum())


def publish(results: pd.DataFrame) -> None:
    """Write the summary and the table of tables into the docs."""
    seconds = results.pivot_table("seconds", "table", "contestant").reindex(TABLES)
    ours = results[results.contestant == "auto"].groupby("table")
    each = pd.DataFrame(index=pd.Index(TABLES, name="table"))
    each["class"] = [QUESTIONS[table].in_words if table in QUESTIONS else "as given, real costs" for table in TABLES]
    each["rows to train / test"] = ours.rows.first()
    each["`auto`: cost (CPU s)"] = _with_seconds(ours.cost.mean(), seconds["auto"], ".4g")

    summary = []
    for peer in filter(seconds.columns.__contains__, PEER_TITLES):
        ratios = against(results, peer)
        each[f"over {PEER_TITLES[peer]} (its CPU s)"] = _with_seconds(ratios.cost, seconds[peer], ".2f")
        by_half = {half: gmean(ratios.cost[ratios.index.isin(tables)]) for half, tables in HALVES.items()}
        summary.append(
            {
                "`auto` against": PEER_TITLES[peer],
                "tables": len(ratios),
                "splits in all": ratios.splits.sum(),
                **by_half,
                "all": gmean(ratios.cost),
                "median": ratios.cost.median(),
                "worst": ratios.cost.max(),
                "dearer on": (ratios.cost > 1).sum(),
                "CPU time": gmean(ratios.seconds),
            }
        )
    fill(BENCHMARKS_PAGE, "raw-summary", markdown(pd.DataFrame(summary)))
    fill(BENCHMARKS_PAGE, "raw-tables", markdown(each.reset_index()))


def _with_seconds(values: pd.Series, seconds: pd.Series, form: str) -> pd.Series:
    return pd.Series({table: f"{value:{form}} ({seconds[table]:.0f})" for table, value in values.items()})


def main() -> None:
    """Run what is missing, and write the tables from all that the cache has."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of the peers' environment")
    parser.add_argument("--tables", default=",".join(TABLES), help="run only these tables")
    parser.add_argument("--contestants", default=",".join(CONTESTANTS), help="run only these contestants")
    parser.add_argument("--splits", type=int, default=SPLITS, choices=range(1, SPLITS + 1), help="use the first few")
    parser.add_argument("--tables-only", action="store_true", help="write the tables from the cache")
    options = parser.parse_args()

    if not options.tables_only:
        os.environ["OMP_NUM_THREADS"] = "1"
        with threadpool_limits(1):
            for split in range(options.splits):
                for table in options.tables.split(","):
                    run(table, split, options.contestants.split(","), options.python)
    publish(cached_results(options.splits))


if __name__ == "__main__":
    main()
