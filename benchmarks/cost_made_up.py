"""Made-up tables whose classes follow sharp interactions, among columns that mean nothing."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit


def claims(rng: np.random.Generator, n_rows: int = 3_750) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw insurance claims. Fraud is likely where one of four rules holds, each of two or three conditions."""
    table = pd.DataFrame(rng.normal(size=(n_rows, 8)).round(3)).add_prefix("score_")
    table["amount"] = rng.lognormal(7, 1, n_rows).round(2)
    table["months_insured"] = rng.integers(1, 120, n_rows)
    table["age"] = rng.integers(18, 80, n_rows)
    table["hour"] = rng.integers(24, size=n_rows)
    table["earlier_claims"] = rng.poisson(1, n_rows)
    table["channel"] = rng.choice(["web", "phone", "broker", "branch"], n_rows)
    table["region"] = rng.choice(list("ABCDEFGH"), n_rows)

    rules = [
        (table.amount > 1500) & (table.months_insured < 24),
        (table.hour < 6) & (table.channel == "web"),
        (table.age < 35) & (table.earlier_claims > 1) & (table.score_0 > 0),
        (table.score_1 * table.score_2 > 0) & table.region.isin(["A", "B"]),
    ]
    log_odds = 4.5 * np.any(rules, axis=0) + 0.4 * table.score_3 - 3.3
    return table, rng.random(n_rows) < expit(log_odds)


def machines(rng: np.random.Generator, n_rows: int = 1_500) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw machines' readings. A fault comes of pairs of them, and hardly any reading says something alone."""
    x = rng.normal(size=(n_rows, 10))
    table = pd.DataFrame(x.round(3)).add_prefix("sensor_")
    table["make"] = rng.choice(["north", "south", "west"], n_rows)

    is_mismatched = (x[:, 0] > 0) != (x[:, 1] > 0.2)
    strain = np.where(table.make == "north", x[:, 2], -0.5 * x[:, 2])
    log_odds = 3 * is_mismatched + 1.5 * strain + 2.5 * ((x[:, 3] > 0.5) & (x[:, 4] < 0)) - 3.5
    return table, rng.random(n_rows) < expit(log_odds)


MADE_UP: dict[str, Callable[[np.random.Generator], tuple[pd.DataFrame, np.ndarray]]] = {
    "claims": claims,
    "machines": machines,
}
