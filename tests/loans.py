"""A lender's table whose true risks are known, with its costs written out by hand."""

import numpy as np
import pandas as pd
from scipy.special import expit

ACTIONS = ["approve", "decline", "review"]
ACTION_COSTS = {
    "good": {"approve": 0, "decline": "0.05 * amount", "review": 8},
    "bad": {"approve": "0.75 * amount", "decline": 0, "review": "8 + 0.075 * amount"},
}
ACTION_COST_FILE = "actual,approve,decline,review\ngood,0,0.05 * amount,8\nbad,0.75 * amount,0,8 + 0.075 * amount\n"


def loans(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "risk": rng.normal(size=n_rows).round(4),
            "amount": rng.integers(200, 4000, n_rows),
            "noise": rng.normal(size=n_rows).round(4),
        }
    )
    is_bad = rng.random(n_rows) < expit(1.5 * X.risk - 3.2)
    return X, pd.Series(np.where(is_bad, "bad", "good"), name="outcome")


def sampled(y):
    """Every bad row and every tenth of the others."""
    return ((y == "bad") | (y.index % 10 == 0)).to_numpy()


def expected_costs(X, probability_bad):
    bad = np.asarray(probability_bad, float)
    costs = {
        "approve": bad * 0.75 * X.amount,
        "decline": (1 - bad) * 0.05 * X.amount,
        "review": 8 + bad * 0.075 * X.amount,
    }
    return pd.DataFrame(costs)


def paid(X, y, actions):
    costs = expected_costs(X, y == "bad").to_numpy()
    return costs[np.arange(len(X)), [ACTIONS.index(action) for action in actions]]
