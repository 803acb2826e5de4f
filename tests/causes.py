"""A table whose true causes are known."""

import numpy as np
import pandas as pd
from scipy.special import expit

COSTS = {"good": {"approve": 0, "decline": 100}, "bad": {"approve": "0.4 * amount", "decline": 0}}
CAUSES = ["late_payments", "region", "new_customer", "online"]
NOISE = ["noise", "colour"]


def applications(n_rows, seed=0):
    """The risk rises with late payments, in the east, and for new customers who apply online, but for neither alone.

    The amount changes only the costs.
    """
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=n_rows).round(3),
            "late_payments": rng.poisson(0.8, n_rows),
            "colour": rng.choice(["red", "green", "blue"], n_rows),
            "region": rng.choice(["north", "south", "west", "east"], n_rows, p=[0.4, 0.25, 0.2, 0.15]),
            "new_customer": rng.random(n_rows) < 0.4,
            "online": rng.random(n_rows) < 0.4,
            "amount": rng.lognormal(6.5, 0.7, n_rows).round(),
        }
    )
    log_odds = -4 + 1.4 * X.late_payments + 3 * (X.region == "east") + 4 * (X.new_customer & X.online)
    return X, pd.Series(np.where(rng.random(n_rows) < expit(log_odds), "bad", "good"), name="outcome")
