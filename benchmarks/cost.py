"""Mean test cost of misclass's methods and of its peers, on the same folds and costs.

    python -m benchmarks.cost [--sets a,b] [--methods a,b] [--again] [--tables-only]

Costs are cached per set and contestant, so an interrupted run carries on; `--again` recomputes.
"""

import argparse
import json
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.cost_peers import PEERS, TWO_CLASS_PEERS
from benchmarks.problems import PER_ROW_SETS, Split, halves, splits
from misclass import make_classifier
from misclass.comparison.plan import BASELINES
from misclass.files import write_bytes
from misclass.methods.base import Rule, fit_many
from misclass.methods.registry import METHODS
from misclass.methods.training_data import TrainingData

CACHE = Path(__file__).with_name(".cache") / "cost"
OURS = {name: (name, {}) for name in METHODS} | {"adac2 (C_N by cv)": ("adac2", {"negative_cost": "cv"})}


def contestants(name: str, two_classes: bool) -> list[str]:
    """Everything that runs on a set. The per-row sets are there for `auto` against empulse, and skip the slowest."""
    ours = [label for label, (method, _) in OURS.items() if two_classes or not METHODS[method].two_classes_only]
    peers = [*PEERS, *(TWO_CLASS_PEERS if two_classes else [])]
    if name not in PER_ROW_SETS:
        return ours + peers
    ours = [label for label in ours if label in BASELINES or METHODS[OURS[label][0]].rule is Rule.MINIMUM_RISK]
    return ours + [peer for peer in peers if "mlp" not in peer]


def our_costs(labels: list[str], split: Split) -> dict[str, float]:
    """Our methods with their defaults on the raw table. One batch gives what single fits give, and shares work."""
    training = TrainingData.of(split.X.iloc[split.train], split.y[split.train])
    models = {label: make_classifier(OURS[label][0], split.named_costs, 0, **OURS[label][1]) for label in labels}
    fit_many([(model, training) for model in models.values()])
    return {label: split.cost(model.predict(split.X.iloc[split.test])) for label, model in models.items()}


def run_set(name: str, methods: list[str] | None, again: bool) -> None:
    """Compute the fold costs that the cache lacks."""
    warnings.simplefilter("ignore")
    folds = list(splits(name))
    wanted = [label for label in contestants(name, folds[0].costs.shape[1] == 2) if not methods or label in methods]
    todo = [label for label in wanted if again or not (CACHE / name / f"{label}.json").exists()]

    def keep(label: str, costs: list[float]) -> None:
        write_bytes(CACHE / name / f"{label}.json", json.dumps(costs).encode())
        print(f"{name}, {label}: {np.mean(costs):.4f}", file=sys.stderr)

    found = defaultdict(list)
    for split in folds if set(todo) & set(OURS) else []:
        for label, cost in our_costs([label for label in todo if label in OURS], split).items():
            found[label].append(cost)
    for label in todo:
        keep(label, found[label] or [split.cost((PEERS | TWO_CLASS_PEERS)[label](split)) for split in folds])


def main() -> None:
    """Run what is missing, then write the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=lambda text: text.split(","))
    parser.add_argument("--methods", type=lambda text: text.split(","))
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--tables-only", action="store_true")
    options = parser.parse_args()
    names = options.sets or [*halves()["development"], *PER_ROW_SETS, *halves()["held-out"]]
    if not options.tables_only:
        Parallel(n_jobs=-1)(delayed(run_set)(name, options.methods, options.again) for name in names)
    if not (options.sets or options.methods):
        from benchmarks.cost_tables import publish

        publish(CACHE)


if __name__ == "__main__":
    main()
