"""Made-up decisions whose true costs are known, because any number of new rows can be drawn with their true risks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

Draw = Callable[[int, np.random.Generator], pd.DataFrame]

FEATURES = list("abcde")
ROWS_PER_GROUP = 25
ROWS_PER_DAY = 20


@dataclass(frozen=True)
class Case:
    """A kind of table.

    Attributes
    ----------
    n_rows : int
        What a comparison gets.
    draw : callable
        Gives rows with the `FEATURES`, their true `risk` of being bad, and whatever else the case needs.
    costs : dict
        Of the classes `good` and `bad`.
    roles : dict
        The columns that are groups, time or weights, by the names of their options.
    limits : list of str
        On the actions.
    kept_share_of_good : float
        Below 1, the table is sampled, and the true base rate is given with it.
    more_methods : list of str
        Those that compete beside the benchmark's own.
    """

    n_rows: int
    draw: Draw
    costs: dict[str, dict[str, Any]]
    roles: dict[str, str] = field(default_factory=dict)
    limits: list[str] = field(default_factory=list)
    kept_share_of_good: float = 1.0
    more_methods: list[str] = field(default_factory=list)


def _costs(miss: float | str, false_alarm: float | str = 1) -> dict[str, dict[str, Any]]:
    return {"good": {"good": 0, "bad": false_alarm}, "bad": {"good": miss, "bad": 0}}


def _logistic(strength: float, intercept: float, amount_sigma: float = 1.0) -> Draw:
    def draw(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
        rows = pd.DataFrame(rng.normal(size=(n_rows, len(FEATURES))), columns=FEATURES)
        risk = expit(strength * (rows.a + 0.7 * rows.b) + intercept)
        return rows.assign(risk=risk, amount=rng.lognormal(0, amount_sigma, n_rows))

    return draw


def _customers(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each customer has one value of `a`, and a risk of their own that no column shows."""
    customer = np.arange(n_rows) // ROWS_PER_GROUP
    shown, hidden = rng.normal(size=(2, customer.max() + 1))[:, customer]
    rows = _logistic(0, 0)(n_rows, rng).assign(a=shown, customer=customer)
    return rows.assign(risk=expit(rows.a + 0.7 * rows.b + 2 * hidden - 1.5))


def _days(persistence: float) -> Draw:
    """The risk has good and bad spells that no column shows: a day keeps so much of the last one's shift."""

    def draw(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
        day = np.arange(n_rows) // ROWS_PER_DAY
        warm_up = 50
        shocks = rng.normal(size=warm_up + day.max() + 1)
        shift = lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks)[warm_up:]
        rows = _logistic(0, 0)(n_rows, rng).assign(day=day)
        return rows.assign(risk=expit(rows.a + 0.7 * rows.b + shift[day] - 1.5))

    return draw


def _weighted(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return _logistic(1, -1.5)(n_rows, rng).assign(weight=rng.lognormal(0, 1, n_rows))


_REVIEW_COSTS = {
    "good": {"approve": 0, "decline": 1, "review": 0.2},
    "bad": {"approve": "5 * amount", "decline": 0, "review": "0.2 + 0.5 * amount"},
}

CASES = {
    "Costs of 1 and 5": Case(1000, _logistic(1, -1.5), _costs(5)),
    "No signal, at break-even": Case(1000, _logistic(0, np.log(1 / 5)), _costs(5)),
    "Lognormal amounts, σ = 2": Case(1000, _logistic(1, -1.5, 2), _costs("amount", "0.2 * amount")),
    "2% fraud, lognormal amounts": Case(3000, _logistic(1.5, -5.3, 1.5), _costs("20 * amount")),
    "About ten positives that cost 200": Case(3000, _logistic(1.5, -7.3), _costs(200)),
    "40 groups": Case(1000, _customers, _costs(5), {"group": "customer"}),
    "Time order, with spells": Case(2000, _days(0.8), _costs(5), {"time": "day"}),
    "Time order, with long spells": Case(2000, _days(0.92), _costs(5), {"time": "day"}),
    "Lognormal weights": Case(1000, _weighted, _costs(5), {"weight": "weight"}),
    "A sampled table with its base rate": Case(1000, _logistic(1.5, -5), _costs(20), kept_share_of_good=0.1),
    "Reviews for 5% of the rows": Case(1000, _logistic(1, -1.5), _REVIEW_COSTS, limits=["review=5%"]),
    "Three close methods": Case(3000, _logistic(0.5, -1.4), _costs(5), more_methods=["min-risk-gbdt", "scorecard"]),
}
