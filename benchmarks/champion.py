"""How often a challenger takes the alias when it is truly worse, and when it is clearly better.

python -m benchmarks.champion [--runs N]

The challenger is the cheapest of five logistic regressions, each on its own noisy view of the rows, on the folds of
`compare`. The champion knows each row's true risk up to an error, which is set in each run so that its true cost is a
given multiple of the refitted challenger's.
"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.docs import BENCHMARKS_PAGE, fill, markdown
from misclass._utils.arrays import Array
from misclass.data.rows import Rows, Split
from misclass.decision.ledger import Ledger
from misclass.stats.intervals import blocks_of
from misclass.workflows.champion.duel import run_paired_test

N_METHODS = 5
N_FOLDS = 5
N_POPULATION = 400_000
CHAMPION_ERRORS = np.linspace(0, 6, 61)
WORSE = 1.01  # the challenger's true cost over the champion's
BETTER = 0.7


class Scenario(NamedTuple):
    """A kind of table. A false alarm costs 1, and a miss `miss` times the row's amount."""

    title: str
    n_rows: int
    intercept: float = -2.0
    miss: float = 5.0
    spread_of_amounts: float = 0.0
    rows_per_block: int = 1  # which share half of the variance of their risk and of each model's error
    in_time_order: bool = False


CASES = [
    Scenario("100 rows", 100),
    Scenario("500 rows", 500),
    Scenario("2,000 rows", 2000),
    Scenario("2,000 rows, long-tailed amounts", 2000, spread_of_amounts=1.5),
    Scenario("2,000 rows, about 40 dear positives", 2000, intercept=-5.8, miss=50),
    Scenario("2,000 rows in 100 groups", 2000, rows_per_block=20),
    Scenario("2,000 rows in 40 spells of time", 2000, rows_per_block=50, in_time_order=True),
]


class DrawnRows(NamedTuple):
    """Rows with their true risks, and what each model sees of them."""

    risk: Array
    actual: Array
    miss: Array
    blocks: Array
    log_odds: Array
    views: Array  # by method, row and feature
    champion_error: Array

    def answers(self, log_odds: Array, rows: Array | slice = slice(None)) -> Array:
        """Give the answers of least expected cost."""
        return (np.exp(log_odds) * self.miss[rows] > 1).astype(int)

    def champion_answers(self, error: float) -> Array:
        """Give the answers of a champion with this much error."""
        return self.answers(self.log_odds + error * self.champion_error)

    def paid(self, answers: Array, rows: Array) -> Array:
        """Give what answers to some rows cost."""
        return np.where(answers, 1 - self.actual[rows], self.actual[rows] * self.miss[rows])

    def true_cost(self, answers: Array) -> float:
        """Give the expected cost per row of answers to all rows."""
        return float(np.where(answers, 1 - self.risk, self.risk * self.miss).mean())


def draw(case: Scenario, n_rows: int, rng: np.random.Generator, rows_per_block: int = 1) -> DrawnRows:
    """Draw rows. However they are tied together in blocks, a single row has the same distribution."""
    blocks = np.arange(n_rows) // rows_per_block

    def normal(*shape: int) -> Array:
        return (rng.normal(size=(*shape, n_rows)) + rng.normal(size=(*shape, n_rows))[..., blocks]) / np.sqrt(2)

    log_odds = case.intercept + 2.2 * normal()
    scores = log_odds + normal(N_METHODS)
    views = np.stack([np.ones_like(scores), scores, normal(N_METHODS), normal(N_METHODS)], axis=-1)
    miss = case.miss * rng.lognormal(0, case.spread_of_amounts, n_rows)
    risk = expit(log_odds)
    return DrawnRows(risk, (rng.random(n_rows) < risk).astype(int), miss, blocks, log_odds, views, normal())


def fit_methods(sample: DrawnRows, rows: Array) -> Array:
    """Give each method's coefficients, by Newton's method with a slight penalty."""
    x = sample.views[:, rows]
    coefficients = np.zeros((N_METHODS, x.shape[-1], 1))
    for _ in range(7):
        risk = expit(x @ coefficients)
        gradient = x.mT @ (risk - sample.actual[rows, None]) + 0.1 * coefficients
        coefficients -= np.linalg.solve(x.mT @ (x * risk * (1 - risk)) + 0.1 * np.eye(x.shape[-1]), gradient)
    return coefficients


def answer_split(sample: DrawnRows, split: Split) -> Array:
    """Give each method's answers to a split's test rows."""
    log_odds = sample.views[:, split.test] @ fit_methods(sample, split.train)
    return sample.answers(log_odds[..., 0], split.test)


def choose_method(fold: Split, sample: DrawnRows, splits: list[Split], answers: list[Array]) -> int | None:
    """Pick the method that is cheapest on a fold's training rows alone, as `CrossValidation.choices` does."""
    is_known = np.isin(np.arange(len(sample.actual)), fold.train)
    totals = [
        sample.paid(of_split, split.test) @ is_known[split.test]
        for split, of_split in zip(splits, answers, strict=True)
        if is_known[split.train].all() and is_known[split.test].any()
    ]
    return int(np.sum(totals, axis=0).argmin()) if totals else None


def run_once(case: Scenario, population: DrawnRows, champion_costs: Array, rng: np.random.Generator) -> list[bool]:
    """Say who takes the alias: a worse challenger by a bare "less than" and by the test, and a better one by that."""
    sample = draw(case, case.n_rows, rng, case.rows_per_block)
    time = sample.blocks if case.in_time_order else None
    groups = sample.blocks if case.rows_per_block > 1 and time is None else None
    rows = Rows.of_labels(sample.actual, groups, time)
    folds = rows.splits(N_FOLDS, rng)
    splits = folds + rows.nested_splits(folds, N_FOLDS, rng)
    answers = [answer_split(sample, split) for split in splits]

    totals = [sample.paid(answers[number], fold.test).sum(axis=1) for number, fold in enumerate(folds)]
    winner = np.sum(totals, axis=0).argmin()
    coefficients = fit_methods(sample, np.arange(case.n_rows))[winner, :, 0]
    true_cost = population.true_cost(population.answers(population.views[winner] @ coefficients))

    choices = {number: choose_method(fold, sample, splits, answers) for number, fold in enumerate(folds)}
    choices = {number: method for number, method in choices.items() if method is not None}
    tested = np.concatenate([folds[number].test for number in choices])
    own = np.concatenate([answers[number][winner] for number in choices])
    chosen = np.concatenate([answers[number][method] for number, method in choices.items()])

    table = np.zeros((len(tested), 2, 2))
    table[:, 0, 1], table[:, 1, 0] = 1, sample.miss[tested]
    taken = rows.take(tested)
    ledger = Ledger.of_outcomes(table, taken.y, blocks=blocks_of(taken.groups, taken.time)).cross_validated()
    errors = np.interp([true_cost / WORSE, true_cost / BETTER], champion_costs, CHAMPION_ERRORS)
    defences = [sample.champion_answers(error)[tested] for error in errors]
    is_less = sample.paid(own, tested).sum() < sample.paid(defences[0], tested).sum()
    return [is_less, *(run_paired_test(ledger, defence, own, chosen).challenger_wins for defence in defences)]


def measure_rates(case: Scenario, n_runs: int) -> Array:
    """Give the share of runs with each outcome of `run_once`."""
    rng = np.random.default_rng(0)
    population = draw(case, N_POPULATION, rng)
    costs = [population.true_cost(population.champion_answers(error)) for error in CHAMPION_ERRORS]
    return np.mean([run_once(case, population, np.maximum.accumulate(costs), rng) for _ in range(n_runs)], axis=0)


def main() -> None:
    """Put the measurements into the docs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    n_runs = parser.parse_args().runs
    titles = ['1% dearer, by a bare "less than"', "1% dearer, by the test", "30% cheaper, by the test"]
    table = pd.DataFrame([measure_rates(case, n_runs) for case in CASES], columns=titles)
    table.insert(0, "new rows", [case.title for case in CASES])
    fill(BENCHMARKS_PAGE, "champion", markdown(table, ".1%"))


if __name__ == "__main__":
    main()
