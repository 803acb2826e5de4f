"""A retention trial whose true effects are known, with its costs written out by hand."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

OFFER_COSTS = {"stays": {"none": 0, "offer": 10}, "leaves": {"none": "value", "offer": "10 + value"}}
QUICK = {"uplift": True, "taken": "sent", "folds": 3, "repeats": 1, "effort": "low", "jobs": 1}


class Trial(NamedTuple):
    table: pd.DataFrame  # with `sent` and `outcome`
    propensity: np.ndarray
    leaving: pd.DataFrame  # the true chance under each action

    @property
    def X(self):
        return self.table.drop(columns=["sent", "outcome"])

    def cost(self, actions):
        """The true mean cost of one action for all rows, or of one for each."""
        is_offer = np.asarray(actions) == "offer"
        return np.mean(10 * is_offer + self.table.value * np.where(is_offer, self.leaving.offer, self.leaving.none))

    def perfect_cost(self):
        return self.cost(np.where(self.table.value * (self.leaving.none - self.leaving.offer) > 10, "offer", "none"))

    def acted_on(self, actions, seed=0):
        """The table as it would be if the rows had got these actions."""
        chance = np.where(np.asarray(actions) == "offer", self.leaving.offer, self.leaving.none)
        leaves = np.random.default_rng([seed, 1]).random(len(chance)) < chance
        return self.table.assign(sent=np.asarray(actions), outcome=np.where(leaves, "leaves", "stays"))


def keeps_the_keen(X):
    return np.where(X.keen > 0, -2.0, 0.5)


def no_effect(X):
    return np.zeros(len(X))


def trial(n_rows, seed=0, effect=keeps_the_keen, chance=lambda X: np.full(len(X), 0.5)):
    """`effect` gives the offer's change of the log odds of leaving, and `chance` how likely it is to be sent."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "risk": rng.normal(size=n_rows).round(4),
            "keen": rng.normal(size=n_rows).round(4),
            "value": rng.integers(80, 200, n_rows),
            "region": rng.choice(["north", "south", "east"], n_rows),
        }
    )
    leaving = pd.DataFrame({"none": expit(X.risk - 0.3), "offer": expit(X.risk - 0.3 + effect(X))})
    is_sent = rng.random(n_rows) < chance(X)
    drawn = Trial(X, np.where(is_sent, chance(X), 1 - chance(X)), leaving)
    return drawn._replace(table=drawn.acted_on(np.where(is_sent, "offer", "none"), seed))
