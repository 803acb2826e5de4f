"""What `uplift` gains beside EconML's learners: `python -m benchmarks.uplift PYTHON TRIALS`.

PYTHON is that of an environment with `benchmarks/requirements-uplift-peers.txt`, and TRIALS the folder of the trials.
The peers' results are cached, so they run once.
"""

import argparse
import os
import subprocess
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import misclass
from benchmarks import uplift_peers
from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown, provenance
from benchmarks.timing import timed
from benchmarks.uplift_logs import ACTIONS, SHAPES, VALUE, MadeUpLog, make_log, read_trial
from misclass._utils.hashes import digest

CACHE = Path(__file__).with_name(".cache") / "uplift"
OURS = "`uplift`"
# The columns of the made-up logs, and their numbers of rows.
_TABLES = [
    ("hillstrom", 2_000), ("ist_stroke", 10_000), ("charity", 5_000), ("starbucks", 20_000),
    ("lending_policy", 4_500), ("hillstrom", 10_000), ("rhc", 3_000), ("ist_stroke", 5_000),
    ("starbucks", 3_000), ("charity", 10_000), ("hillstrom", 40_000),
]  # fmt: skip
_N_LOGS = 24
# Each trial's action that does nothing, and the outcome that is wanted.
_TRIALS = {
    "hillstrom": ("No E-Mail", 1),
    "starbucks": ("No", 1),
    "gss_welfare": (0, 0),
    "charity": (0, 1),
    "ist_stroke": ("N", 0),
    "actg175": (0, 0),
}
_MOST_TRAINING_ROWS = 20_000


class Answer(NamedTuple):
    """What a learner says of the new rows: how much each action raises the chance of the outcome."""

    effects: np.ndarray
    seconds: float


def made_up_logs(folder: Path) -> Iterator[tuple[str, MadeUpLog]]:
    """Yield four logs of each shape, with one to three offers. A third of them are confounded."""
    for number in range(_N_LOGS):
        (table, n_rows), shape = _TABLES[number % len(_TABLES)], list(SHAPES)[number // 4]
        n_offers, is_confounded = [1, 2, 1, 3, 1][number % 5], number % 3 == 1
        yield shape, make_log(read_trial(folder, table).X, n_rows, shape, n_offers, is_confounded, seed=number)


def ask_peers(python: str, X: pd.DataFrame, taken: np.ndarray, outcome: np.ndarray, new: pd.DataFrame) -> dict:
    """Give each peer's `Answer`. They get categories one-hot, and the median in each gap."""
    numbers = pd.get_dummies(pd.concat([X, new]), drop_first=True).astype(float)
    numbers = numbers.fillna(numbers.median()).to_numpy()
    folder = CACHE / digest(numbers, taken, outcome, Path(uplift_peers.__file__).read_text())
    if not (folder / "econml.npz").exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "log.npz", x=numbers[: len(X)], new=numbers[len(X) :], taken=taken, outcome=outcome)
        subprocess.run([python, "-I", uplift_peers.__file__, folder], check=True)
        (folder / "log.npz").unlink()
    stored = np.load(folder / "econml.npz")
    return {name: Answer(stored[name], float(stored[f"{name} seconds"])) for name in uplift_peers.LEARNERS}


def ask_ours(costs: dict, X: pd.DataFrame, taken: np.ndarray, outcome: np.ndarray, new: pd.DataFrame) -> Answer:
    """Fit `uplift` without the propensities, which the peers do not get either."""

    def fit_and_decide() -> pd.DataFrame:
        model = misclass.make_classifier("uplift", costs, random_state=0)
        return model.fit(X, outcome, taken=np.array(ACTIONS)[taken]).decide(new)

    seconds, decisions = timed(fit_and_decide)
    chances = decisions[[f"probability_1_if_{action}" for action in costs["1"]]].to_numpy()
    return Answer(chances - chances[:, :1], seconds)


def on_made_up_logs(python: str, folder: Path) -> pd.DataFrame:
    """Give each learner's share of perfect targeting's gain by shape, and its CPU time."""
    results = []
    for shape, log in made_up_logs(folder):
        rows = log.X, log.taken, log.outcome, log.new
        answers = {OURS: ask_ours(log.costs, *rows), **ask_peers(python, *rows)}
        for name, answer in answers.items():
            time = answer.seconds / answers["causal forest"].seconds
            results.append({"learner": name, "shape": shape, "share": log.share_of_gain(answer.effects), "time": time})
    results = pd.DataFrame(results)
    by_learner = results.groupby("learner", sort=False)
    table = results.pivot_table("share", "learner", "shape", sort=False)
    table.insert(0, "**all**", by_learner.share.mean())
    return table.assign(**{"CPU time": by_learner.time.agg(gmean), "at worst": by_learner.time.max()}).reset_index()


def split_trial(folder: Path, name: str) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray, int]:
    """Shuffle a trial. Gives its columns, actions, outcomes and prices, and the number of rows to train on."""
    trial, (nothing, wanted) = read_trial(folder, name), _TRIALS[name]
    order = np.random.default_rng(0).permutation(len(trial.X))
    actions = [nothing, *sorted(set(trial.taken) - {nothing})]
    taken = trial.taken.map(actions.index).to_numpy()[order]
    outcome = (trial.outcome == wanted).to_numpy(int)[order]
    rates = np.bincount(taken, outcome) / np.bincount(taken)
    X = trial.X.iloc[order].reset_index(drop=True)
    return X, taken, outcome, (VALUE * (rates - rates[0])).round(2), min(len(X) // 2, _MOST_TRAINING_ROWS)


def on_a_trial(python: str, folder: Path, name: str) -> dict[str, object]:
    """Give the advice of `compare`, and what each learner gains on the other rows, by inverse probability weights."""
    X, taken, outcome, prices, n_rows = split_trial(folder, name)
    named = dict(zip(ACTIONS, prices.tolist(), strict=False))
    costs = {"0": {action: price + VALUE for action, price in named.items()}, "1": named}
    rows = X[:n_rows], taken[:n_rows], outcome[:n_rows], X[n_rows:]
    answers = {OURS: ask_ours(costs, *rows), **ask_peers(python, *rows)}
    options = {"uplift": True, "taken": np.array(ACTIONS)[taken[:n_rows]], "methods": "uplift", "folds": 3, "jobs": 1}
    summary = misclass.compare(X[:n_rows], outcome[:n_rows], costs, **options).summary

    got = np.eye(len(prices))[taken[n_rows:]]
    gained = VALUE * outcome[n_rows:] - prices[taken[n_rows:]]
    by_action = got / got.mean(axis=0) * (gained - gained.mean())[:, None]
    gains = {
        learner: by_action[np.arange(len(got)), (VALUE * answer.effects - prices).argmax(axis=1)] - by_action.mean(1)
        for learner, answer in answers.items()
    }
    low, high = summary["targeting"]["interval"]
    return {
        "trial": name,
        "rows to train / test": f"{n_rows:,} / {len(got):,}",
        "`compare` says": "Use it" if summary["worth_using"] else "Check first" if summary["doubts"] else "one action",
        "its interval": f"{low:.2f} to {high:.2f}",
        **{learner: values.mean() for learner, values in gains.items()},
        "margin": 1.96 * gains[OURS].std() / np.sqrt(len(got)),
        "CPU time": answers[OURS].seconds / answers["causal forest"].seconds,
    }


def main() -> None:
    """Measure, and write the tables into the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of the peers' environment")
    parser.add_argument("trials", type=Path, help="the folder with sources.json and the trials")
    parser.add_argument("--only", choices=["logs", "trials"], help="measure one of the two tables")
    options = parser.parse_args()

    os.environ["OMP_NUM_THREADS"] = "1"
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        _, log = next(made_up_logs(options.trials))
        ask_ours(log.costs, log.X, log.taken, log.outcome, log.new)  # so that no import is timed
        if options.only != "trials":
            table = on_made_up_logs(options.python, options.trials)
            fill(BENCHMARKS_PAGE, "uplift-logs", f"{markdown(table)}\n\n{provenance()}")
        if options.only != "logs":
            table = pd.DataFrame(on_a_trial(options.python, options.trials, name) for name in _TRIALS)
            fill(BENCHMARKS_PAGE, "uplift-trials", markdown(table))


if __name__ == "__main__":
    main()
