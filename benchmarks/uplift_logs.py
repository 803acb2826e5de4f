"""Logs of decisions for the uplift benchmarks: real trials, and made-up logs whose truth is known."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

VALUE = 100.0  # of the outcome that the offers try to bring about
ACTIONS = ["nothing", "a", "b", "c"]
_TESTED_ROWS = 5_000
_TELLING_COLUMNS = 8


class Trial(NamedTuple):
    """A published trial or log, without the columns that were recorded after its action."""

    X: pd.DataFrame
    taken: pd.Series
    outcome: pd.Series


@cache
def read_trial(folder: Path, name: str) -> Trial:
    """Read one of the files that `sources.json` describes."""
    source = json.loads((folder / "sources.json").read_text())[name]
    table = pd.read_csv(folder / f"{name}.csv.gz").drop(columns=source["drop_after_action"] + source["drop_other"])
    taken, outcome = table.pop(source["action"]), table.pop(source["outcome"])
    return Trial(table, taken, outcome)


class MadeUpLog(NamedTuple):
    """A log, and new rows with their true chance of the outcome under each action."""

    X: pd.DataFrame
    taken: np.ndarray  # numbers of `ACTIONS`
    outcome: np.ndarray  # 0 or 1
    propensity: np.ndarray
    prices: np.ndarray  # of each action
    new: pd.DataFrame
    truth: np.ndarray  # [new row, action]
    new_chances: np.ndarray  # under the old rule, likewise

    @property
    def costs(self) -> dict[str, dict[str, float]]:
        """The cost matrix."""
        prices = dict(zip(ACTIONS, self.prices.tolist(), strict=False))
        return {"0": {action: price + VALUE for action, price in prices.items()}, "1": prices}

    @property
    def true_costs(self) -> np.ndarray:
        """Each new row's expected cost under each action."""
        return self.prices + VALUE * (1 - self.truth)

    def cost_of(self, actions: np.ndarray) -> float:
        """Give the true cost per row of the new rows' actions."""
        return float(self.true_costs[np.arange(len(actions)), actions].mean())

    def share_of_gain(self, probabilities: np.ndarray) -> float:
        """Give what deciding by these probabilities gains over the best single action, against perfect targeting."""
        single, perfect = self.true_costs.mean(axis=0).min(), self.true_costs.min(axis=1).mean()
        return (single - self.cost_of((self.prices - VALUE * probabilities).argmin(axis=1))) / (single - perfect)


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


# Each shape takes some standardised columns and random signs, and says how an effect differs between the rows.
SHAPES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "constant log odds": lambda z, signs: np.zeros(len(z)),
    "two slopes": lambda z, signs: z[:, :2] @ (signs[:2] * [1, 0.6]),
    "many slopes": lambda z, signs: z @ signs,
    "a segment": lambda z, signs: 1.0 * ((signs[0] * z[:, 0] > 0) & (signs[1] * z[:, 1] > 0)),
    "two steps": lambda z, signs: 1.0 * (signs[0] * z[:, 0] > 0.3) - (signs[1] * z[:, 1] > 0.5),
    "curved": lambda z, signs: np.cos(1.5 * z[:, 0]) + 0.6 * signs[0] * z[:, 1] * z[:, 2],
}


def make_log(
    X: pd.DataFrame, n_rows: int, shape: str, n_offers: int, is_confounded: bool, seed: int, size: float = 1.0
) -> MadeUpLog:
    """Make up actions and outcomes for a table's columns.

    Parameters
    ----------
    X : DataFrame
        The columns. The log and the new rows are drawn from it apart.
    n_rows : int
        Of the log.
    shape : str
        One of `SHAPES`, or "constant": every row's chance rises by the same amount, and nothing is left to target.
    n_offers : int
        The actions beside doing nothing. Each is priced at about its mean effect, where targeting matters most.
    is_confounded : bool
        Whether the old rule looked at the risk and at another column.
    seed : int
        Of all that is drawn.
    size : float, default=1
        A factor on all effects.
    """
    rng = np.random.default_rng(seed)
    X = X.iloc[rng.permutation(len(X))[: n_rows + _TESTED_ROWS]].reset_index(drop=True)
    z = _as_scores(X)

    def some_columns() -> tuple[np.ndarray, np.ndarray]:
        chosen = np.resize(rng.permutation(z.shape[1]), _TELLING_COLUMNS)
        return z[:, chosen], rng.choice([-1.0, 1.0], _TELLING_COLUMNS)

    columns, signs = some_columns()
    risk = _standardised(columns[:, :5] @ (signs[:5] * [1, 0.8, 0.6, 0.4, 0.3]) + 0.5 * columns[:, 0] * columns[:, 5])
    log_odds = logit(rng.uniform(0.08, 0.35)) + rng.uniform(0.6, 1.1) * risk
    truth = [expit(log_odds)]
    for _ in range(n_offers):
        if shape == "constant":
            truth.append(np.minimum(truth[0] + size * rng.uniform(0.03, 0.08), 1))
        else:
            differences = rng.uniform(0.35, 0.7) * _standardised(SHAPES[shape](*some_columns()))
            truth.append(expit(log_odds + size * (rng.uniform(0.3, 0.7) + differences)))
    chance = np.column_stack(truth)
    prices = (VALUE * (chance - chance[:, :1]).mean(axis=0) * rng.uniform(0.85, 1.15, n_offers + 1)).round(2)

    leanings = [is_confounded * 0.7 * (rng.choice([-1, 1]) * risk + some_columns()[0][:, 0]) for _ in range(n_offers)]
    chances = 0.9 * softmax(np.column_stack([np.zeros(len(X)), *leanings]), axis=1) + 0.1 / (n_offers + 1)
    taken = (rng.random(len(X))[:, None] > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    at_taken = np.arange(len(X)), taken
    outcome = (rng.random(len(X)) < chance[at_taken]).astype(int)
    old, new = slice(n_rows), slice(n_rows, None)
    return MadeUpLog(
        X[old], taken[old], outcome[old], chances[at_taken][old], prices, X[new], chance[new], chances[new]
    )


def _as_scores(X: pd.DataFrame) -> np.ndarray:
    """Standardise the ranks of each column that varies enough. A category's rank is that of its name."""
    ranks = X.rank().fillna(len(X) / 2)
    varies = [values.value_counts(normalize=True).iloc[0] < 0.8 for _, values in ranks.items()]
    return np.column_stack([_standardised(values.to_numpy()) for _, values in ranks.loc[:, varies].items()])


def made_up_columns(n_rows: int, seed: int) -> pd.DataFrame:
    """Draw customers, with numbers that go together, counts, categories and gaps."""
    rng = np.random.default_rng([seed, 1])
    n_rows += _TESTED_ROWS
    wealth = rng.normal(size=n_rows)
    return pd.DataFrame(
        {
            "income": np.exp(10 + 0.4 * wealth + 0.3 * rng.normal(size=n_rows)).round(),
            "spend": np.exp(4 + 0.5 * wealth + 0.8 * rng.normal(size=n_rows)).round(2),
            "age": np.where(rng.random(n_rows) < 0.05, np.nan, rng.integers(18, 80, n_rows)),
            "months": rng.integers(1, 72, n_rows),
            "orders": rng.poisson(np.exp(1 + 0.3 * wealth)),
            "score": rng.normal(size=n_rows).round(3),
            "region": rng.choice(["north", "south", "east", "west"], n_rows),
            "channel": rng.choice(["web", "shop", "phone"], n_rows, p=[0.5, 0.3, 0.2]),
        }
    )
