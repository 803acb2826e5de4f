"""Mean test cost of misclass's methods and of its peers, on the same folds and costs.

    python -m benchmarks.cost [--sets a,b] [--methods a,b] [--again]

Costs are cached per set and contestant, so an interrupted run carries on; `--again` recomputes.
"""

import argparse
import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.cost_peers import PEERS, TWO_CLASS_PEERS, Contestant
from benchmarks.problems import PER_ROW_SETS, Split, halves, splits
from misclass.files import write_bytes

CACHE = Path(__file__).with_name(".cache") / "cost"


def ours(method: str, split: Split, **params: object) -> np.ndarray:
    """A misclass method with its defaults, on the raw table."""
    from misclass import make_classifier

    model = make_classifier(method, costs=split.named_costs, random_state=0, **params)
    return model.fit(split.X.iloc[split.train], split.y[split.train]).predict(split.X.iloc[split.test])


def contestants(two_classes: bool) -> dict[str, Contestant]:
    """Everything that can run on a set."""
    found = PEERS | (TWO_CLASS_PEERS if two_classes else {})
    # OURS
    return found


def run_set(name: str, methods: list[str] | None, again: bool) -> None:
    """Compute the fold costs that the cache lacks."""
    warnings.simplefilter("ignore")
    folds = list(splits(name))
    for method, contestant in contestants(folds[0].costs.shape[1] == 2).items():
        path = CACHE / name / f"{method}.json"
        if name in PER_ROW_SETS and "mlp" in method:
            continue
        if (methods and method not in methods) or (path.exists() and not again):
            continue
        start = time.perf_counter()
        costs = [split.cost(contestant(split)) for split in folds]
        write_bytes(path, json.dumps(costs).encode())
        print(f"{name}, {method}: {np.mean(costs):.4f} ({time.perf_counter() - start:.0f} s)", file=sys.stderr)


def main() -> None:
    """Run what is missing, then write the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=lambda text: text.split(","))
    parser.add_argument("--methods", type=lambda text: text.split(","))
    parser.add_argument("--again", action="store_true")
    options = parser.parse_args()
    names = options.sets or [*halves()["development"], *PER_ROW_SETS, *halves()["held-out"]]
    Parallel(n_jobs=-1)(delayed(run_set)(name, options.methods, options.again) for name in names)
    # TABLES


if __name__ == "__main__":
    main()
