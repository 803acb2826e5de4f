"""A lender's table with a column of each type, whose true risks are known, and a reader of printed scorecards."""

import json
import re

import numpy as np
import pandas as pd
from scipy.special import expit


def applications(n_rows, seed=0):
    """The rows, their outcomes and their true risks."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "late": rng.poisson(0.8, n_rows),
            "income": rng.lognormal(10, 0.5, n_rows).round(2),
            "amount": rng.integers(200, 4000, n_rows),
            "home": rng.choice(["own", "rent", "family", "other, unclear"], n_rows, p=[0.4, 0.4, 0.1, 0.1]),
            "insured": rng.random(n_rows) < 0.3,
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500 * 24, n_rows), unit="h"),
            "noise": rng.normal(size=n_rows),
        }
    )
    hides_income = rng.random(n_rows) < 0.1
    of_income = np.where(hides_income, 1.2, -1.2 * (np.log(X.income) - 10))
    of_the_rest = 0.9 * (X.home == "rent") - 0.9 * X.insured + 1.0 * (X.opened >= "2023-01-01")
    risk = expit(-3.2 + 0.7 * X.late + of_income + of_the_rest).to_numpy()
    y = pd.Series(np.where(rng.random(n_rows) < risk, "bad", "good"), name="outcome")
    return X.assign(income=X.income.mask(hides_income)), y, risk


def _is_in_band(cell, band):
    if pd.isna(cell) or band == "missing":
        return pd.isna(cell) and band == "missing"
    if band.startswith('"'):
        return str(cell) in json.loads(f"[{band}]")
    read = pd.Timestamp if isinstance(cell, pd.Timestamp) else float
    low, high = re.search(r"from (\S+)|(\S+) or (?:more|later)", band), re.search(r"(?:below|before) (\S+)", band)
    return (not low or cell >= read(low[1] or low[2])) and (not high or cell < read(high[1]))


def points_by_hand(card, X):
    """Look up each cell on a printed card, as a clerk would. Gives a table of points like `X`."""

    def look_up(cell, lines):
        return next(points for band, points in lines if _is_in_band(cell, band))

    by_column = {name: list(zip(lines.band, lines.points, strict=True)) for name, lines in card.groupby("column")}
    return pd.DataFrame({name: [look_up(cell, lines) for cell in X[name]] for name, lines in by_column.items()})
