"""How often the intervals of `compare` hold on made-up logs: `python -m benchmarks.uplift_coverage`.

Each run draws a log whose truth is known, and compares on it with three folds and without the propensities. The
saved model's true cost is then worked out on new rows.
"""

import argparse
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import misclass
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown
from benchmarks.uplift_logs import ACTIONS, SHAPES, MadeUpLog, made_up_columns, make_log

RUNS = 24
_ROWS = 2_500


class Kind(NamedTuple):
    """A kind of log. Without a `shape`, the runs take turns among all those whose effects differ."""

    title: str
    shape: str | None
    is_confounded: bool
    size: float


KINDS = [
    Kind("Effects that differ, randomised", None, False, 1.5),
    Kind("Effects that differ, confounded", None, True, 1.5),
    Kind("No effect, randomised", "constant", False, 0),
    Kind("No effect, confounded", "constant", True, 0),
    Kind("A constant effect, randomised", "constant", False, 1),
    Kind("A constant effect, confounded", "constant", True, 1),
]


def judge(log: MadeUpLog, seed: int) -> dict[str, float]:
    """Compare on a log, and set what is stated against the truth."""
    options = {"uplift": True, "taken": np.array(ACTIONS)[log.taken], "methods": "uplift", "folds": 3}
    result = misclass.compare(log.X, log.outcome, log.costs, **options, seed=seed, jobs=1)
    summary, by_action = result.summary, log.true_costs.mean(axis=0)
    cost = log.cost_of(pd.Index(ACTIONS).get_indexer(result.model.predict(log.new)))
    as_taken = np.vecdot(log.new_chances, log.true_costs).mean()

    def holds(interval: list[float], truth: float) -> bool:
        return interval[0] <= truth <= interval[1]

    effects = [by_action[0] - by_action[ACTIONS.index(effect["action"])] for effect in summary["effects"]]
    return {
        "cost": holds(summary["winner_interval"], cost),
        "saving": holds(summary["saving"]["interval"], as_taken - cost),
        "mean effects": np.mean(
            [holds(e["interval"], truth) for e, truth in zip(summary["effects"], effects, strict=True)]
        ),
        "Use it": summary["worth_using"],
        "of a model that loses": summary["worth_using"] and cost > min(by_action.min(), as_taken),
        "Check first": bool(summary["doubts"]),
    }


def measure(kind: Kind, n_runs: int) -> dict[str, object]:
    """Give the share of the runs in which each interval held, and in which each advice came."""
    runs = []
    for run in range(n_runs):
        seed = 1000 * KINDS.index(kind) + run
        shape, n_offers = kind.shape or list(SHAPES)[run % len(SHAPES)], 2 if run % 5 == 4 else 1
        log = make_log(made_up_columns(_ROWS, seed), _ROWS, shape, n_offers, kind.is_confounded, seed, kind.size)
        runs.append(judge(log, seed))
    line = {"log": kind.title, "runs": n_runs, **pd.DataFrame(runs).mean()}
    print(line, flush=True)
    return line


def main() -> None:
    """Measure, and write the table into the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=RUNS, help="for each kind of log")
    options = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        table = pd.DataFrame(measure(kind, options.runs) for kind in KINDS)
    total = {"log": "**all**", "runs": table.runs.sum(), **table.iloc[:, 2:].mean()}
    fill(BENCHMARKS_PAGE, "uplift-coverage", markdown(pd.DataFrame([*table.to_dict("records"), total])))


if __name__ == "__main__":
    main()
