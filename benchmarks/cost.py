"""Mean test cost of misclass's methods and of its peers, on the same folds and costs.

    python -m benchmarks.cost [--sets a,b] [--methods a,b] [--again] [--tables-only]

Costs are cached for each set and contestant, so an interrupted run carries on.
`--methods auto --again` takes minutes, and compares `auto` with the best peer that `results/` keeps for each set.
"""

import argparse
import json
import re
import sys
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from benchmarks.cost_peers import Peer, peers
from benchmarks.cost_problems import PER_ROW_SETS, CostProblem, halves, problems
from benchmarks.cost_tables import publish, publish_auto
from misclass import make_classifier
from misclass._utils.files import write_bytes
from misclass.decision.choosing import Rule
from misclass.estimators.registry import METHODS

CACHE = Path(__file__).with_name(".cache") / "cost"
_BASELINES = ("constant", "cost-blind")
_SLOWEST_PEERS = re.compile("mlp|random-forest|extra-trees")


class Contestant(NamedTuple):
    """One of our methods, with any parameters that are not its defaults."""

    label: str
    method: str
    params: dict[str, Any]


def our_contestants(dataset: str, n_classes: int) -> list[Contestant]:
    """List those of our methods that run on a set."""
    contestants = [Contestant(method, method, {}) for method in METHODS]
    contestants.append(Contestant("adac2 (C_N by cv)", "adac2", {"negative_cost": "cv"}))
    return [contestant for contestant in contestants if _runs_on(contestant.method, dataset, n_classes)]


def _runs_on(method: str, dataset: str, n_classes: int) -> bool:
    if dataset in PER_ROW_SETS:
        # These sets are there for `auto` against empulse.
        return method in _BASELINES or METHODS[method].rule is Rule.MINIMUM_RISK
    return n_classes == 2 or not METHODS[method].two_classes_only


def peer_contestants(dataset: str, n_classes: int) -> dict[str, Peer]:
    """Give, by label, the peers that run on a set. The per-row sets skip the slowest."""
    if dataset in PER_ROW_SETS:
        return {label: peer for label, peer in peers(n_classes).items() if not _SLOWEST_PEERS.search(label)}
    return peers(n_classes)


def our_cost(contestant: Contestant, problem: CostProblem) -> float:
    """Fit one of our methods on the raw table, and price its answers."""
    model = make_classifier(contestant.method, problem.cost_mapping, random_state=0, **contestant.params)
    model.fit(problem.X.iloc[problem.train], problem.y[problem.train])
    return problem.mean_cost(model.predict(problem.X.iloc[problem.test]))


def run_set(dataset: str, only_labels: list[str] | None, again: bool) -> None:
    """Compute a set's fold costs that the cache lacks, or with `again` also those that it has."""
    warnings.simplefilter("ignore")
    folds = list(problems(dataset))
    n_classes = folds[0].n_classes

    def is_due(label: str) -> bool:
        is_asked_for = not only_labels or label in only_labels
        return is_asked_for and (again or not _cache_file(dataset, label).exists())

    for contestant in our_contestants(dataset, n_classes):
        if is_due(contestant.label):
            _keep(dataset, contestant.label, [our_cost(contestant, problem) for problem in folds])

    for label, peer in peer_contestants(dataset, n_classes).items():
        if is_due(label):
            _keep(dataset, label, [problem.mean_cost(peer(problem)) for problem in folds])


def _cache_file(dataset: str, label: str) -> Path:
    return CACHE / dataset / f"{label}.json"


def _keep(dataset: str, label: str, fold_costs: list[float]) -> None:
    write_bytes(_cache_file(dataset, label), json.dumps(fold_costs).encode())
    print(f"{dataset}, {label}: {np.mean(fold_costs):.4f}", file=sys.stderr)


def _comma_separated(text: str) -> list[str]:
    return text.split(",")


def main() -> None:
    """Run what is missing. If that was the whole benchmark, or `auto` on every set, write its tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=_comma_separated, help="run only these data sets")
    parser.add_argument("--methods", type=_comma_separated, help="run only these contestants")
    parser.add_argument("--again", action="store_true", help="also compute what the cache has")
    parser.add_argument("--tables-only", action="store_true", help="write the tables from the cache")
    options = parser.parse_args()

    if not options.tables_only:
        datasets = options.sets or [*halves()["development"], *PER_ROW_SETS, *halves()["held-out"]]
        Parallel(n_jobs=-1)(delayed(run_set)(dataset, options.methods, options.again) for dataset in datasets)
    if not (options.sets or options.methods):
        publish(CACHE)
    elif options.methods == ["auto"] and not options.sets:
        publish_auto(CACHE)


if __name__ == "__main__":
    main()
