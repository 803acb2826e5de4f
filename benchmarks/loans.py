"""A made-up table of loans with every kind of column, for the benchmarks of speed."""

import numpy as np
import pandas as pd
from scipy.special import expit

COSTS = {"good": {"bad": 1}, "bad": {"good": 5}}
COST_FILE = "actual,good,bad\ngood,0,1\nbad,5,0\n"
ACTION_FILE = "actual,approve,decline,review\ngood,0,1,0.3\nbad,5,0,0.8\n"
TRAINING_ROWS = 5_000
_PURPOSES = ["a used car", "new kitchen", "paying off cards", "medical bills", "a wedding", "starting a shop"]
_MANNERS = ["urgently", "as agreed", "second request", "please call", "see attached", "for next month"]


def loans(n_rows: int, seed: int = 0, n_numbers: int = 12, with_text: bool = False) -> pd.DataFrame:
    """Draw numbers, two categories, a date as text, perhaps free text, and the `class`: good or bad."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, n_numbers))
    region = rng.integers(8, size=n_rows)
    purpose = rng.integers(len(_PURPOSES), size=n_rows)
    days = rng.integers(1500, size=n_rows)

    table = pd.DataFrame(x.round(4)).add_prefix("x")
    table["region"] = pd.Series(region).map("region {}".format)
    table["channel"] = rng.choice(["web", "branch", "broker"], n_rows)
    table["applied"] = (np.datetime64("2020-01-01") + days).astype(str)
    log_odds = x[:, 0] - 0.7 * x[:, 1] + x[:, 2] * x[:, 3] + (x[:, 4] > 1) + 0.15 * region + days / 1500 - 3.5
    if with_text:
        parts = [np.take(_PURPOSES, purpose), rng.choice(_MANNERS, n_rows), rng.integers(10**5, size=n_rows)]
        table["note"] = [
            f"Wanted for {what}, {how}, reference {number}" for what, how, number in zip(*parts, strict=True)
        ]
        log_odds += purpose / 3 - 1
    table["class"] = np.where(rng.random(n_rows) < expit(log_odds), "bad", "good")
    return table
