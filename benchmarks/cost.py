"""Mean test cost of misclass's methods and of its peers, on the same folds and costs.

    python -m benchmarks.cost [--sets a,b] [--methods a,b] [--tables-only]

It measures `auto` again, or the contestants that `--methods` names. The costs of the others are kept in
`results/cost.csv`, and only those that the file lacks are measured. So an interrupted run carries on.
"""

import argparse
import re
import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.cost_peers import peers
from benchmarks.cost_problems import PER_ROW_SETS, Contestant, CostProblem, halves, problems
from benchmarks.cost_tables import FoldCosts, publish
from benchmarks.docs import RESULTS
from misclass import make_classifier
from misclass.decision.choosing import Rule
from misclass.estimators.registry import METHODS

KEPT = RESULTS / "cost.csv"
_BASELINES = ("constant", "cost-blind")
_SLOWEST_PEERS = re.compile("mlp|random-forest|extra-trees")


def read_results() -> FoldCosts:
    """Give what is kept."""
    if not KEPT.exists():
        return {}
    table = pd.read_csv(KEPT, index_col=["set", "fold"])
    return {dataset: table.loc[dataset].dropna(axis="columns") for dataset in table.index.unique("set")}


def write_results(results: FoldCosts) -> None:
    """Keep a line for each fold of each set, with a column for each contestant."""
    table = pd.concat(results, names=["set", "fold"])
    table.sort_index().sort_index(axis="columns").to_csv(KEPT, float_format="%.6g")


def contestants(dataset: str, n_classes: int) -> dict[str, Contestant]:
    """Give, by label, our methods and the peers that run on a set."""
    if dataset in PER_ROW_SETS:  # these are large, and are there for `auto` against empulse
        names = [name for name, method in METHODS.items() if name in _BASELINES or method.rule is Rule.MINIMUM_RISK]
        theirs = {label: peer for label, peer in peers(n_classes).items() if not _SLOWEST_PEERS.search(label)}
    else:
        names = [name for name, method in METHODS.items() if n_classes == 2 or not method.two_classes_only]
        theirs = peers(n_classes)

    ours: dict[str, Contestant] = {name: partial(_our_answers, name) for name in names}
    if "adac2" in ours:
        ours["adac2 (C_N by cv)"] = partial(_our_answers, "adac2", negative_cost="cv")
    return ours | theirs


def _our_answers(method: str, problem: CostProblem, **params: object) -> np.ndarray:
    """Fit one of our methods on the raw table, and answer the test rows."""
    model = make_classifier(method, problem.cost_mapping, random_state=0, **params)
    model.fit(problem.X.iloc[problem.train], problem.y[problem.train])
    return model.predict(problem.X.iloc[problem.test])


def run_set(dataset: str, kept: pd.DataFrame) -> FoldCosts:
    """Add to a set's fold costs those of each contestant that they lack."""
    warnings.simplefilter("ignore")
    folds = list(problems(dataset))
    costs = kept.copy()
    for label, contestant in contestants(dataset, folds[0].n_classes).items():
        if label not in kept:
            costs[label] = [problem.mean_cost(contestant(problem)) for problem in folds]
            print(f"{dataset}, {label}: {costs[label].mean():.4f}", file=sys.stderr)
    return {dataset: costs}


def _comma_separated(text: str) -> list[str]:
    return text.split(",")


def main() -> None:
    """Measure, and write the tables from all that is kept."""
    every_set = [*halves()["development"], *PER_ROW_SETS, *halves()["held-out"]]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=_comma_separated, default=every_set, help="run only these data sets")
    parser.add_argument("--methods", type=_comma_separated, default=["auto"], help="the contestants to measure again")
    parser.add_argument("--tables-only", action="store_true", help="only write the tables")
    options = parser.parse_args()

    results = read_results()
    runs = [
        delayed(run_set)(dataset, results.get(dataset, pd.DataFrame()).drop(columns=options.methods, errors="ignore"))
        for dataset in ([] if options.tables_only else options.sets)
    ]
    for finished in Parallel(n_jobs=-1, return_as="generator_unordered")(runs):
        results |= finished
        write_results(results)
    publish(results)


if __name__ == "__main__":
    main()
