"""The paired test that a challenger must pass, on rows that are new to both models. It needs no registry."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.costs.arithmetic import of_rows
from misclass.costs.limits import Limit
from misclass.costs.matrix import CostMatrix, action_labels
from misclass.costs.policy import Policy, Rule
from misclass.costs.pricing_rows import PricingRows
from misclass.errors import MisclassError
from misclass.methods.asking import query_for, scores_of
from misclass.methods.base import CostClassifier
from misclass.methods.training_data import numbered
from misclass.names import positions
from misclass.runner.units import Data
from misclass.stats.intervals import Estimate, blocks_of
from misclass.stats.money import Ledger

LEAST_NEW_ROWS = 50


@dataclass
class Challenger:
    """A winner's record: its out-of-fold answers to some rows of a table.

    Attributes
    ----------
    data, costs, limits, base_rates
        Today's table and decision.
    tested : ndarray of shape (n_tested,)
        Row numbers, each once.
    answers : ndarray of shape (n_tested,)
        The winning method's actions, as numbers. They flatter it, since it was picked for them.
    chosen_answers : ndarray of shape (n_tested,)
        On each fold, the actions of the method that was picked without that fold's rows.
    ids, time : array-like of shape (n_rows,), optional
        As the user gave them.
    """

    data: Data
    costs: CostMatrix
    limits: list[Limit]
    base_rates: dict[str, float]
    tested: Array
    answers: Array
    chosen_answers: Array
    ids: pd.Series | None = None
    time: Array | None = None


class Duel(NamedTuple):
    """What the two cost per row, and what the challenger saves."""

    challenger_cost: float
    champion_cost: float
    saving: Estimate

    @property
    def challenger_wins(self) -> bool:
        """Whether it is significantly cheaper."""
        return self.saving.low > 0


def duel(champion: CostClassifier, challenger: Challenger, is_new: Array) -> Duel:
    """Set a challenger against the champion.

    Parameters
    ----------
    champion : classifier
        It decides by today's costs, base rates and limits, as far as it can without a refit.
    challenger : Challenger
        Its record.
    is_new : ndarray of bool of shape (n_rows,)
        The rows of its table that the champion was not trained on. Some of them must have been tested.

    Returns
    -------
    Duel
        The interval resamples whole groups or periods, if the table has any.
    """
    counts = is_new[challenger.tested]
    rows = challenger.tested[counts]
    actual, classes = numbered(challenger.data.y)
    table = of_rows(challenger.costs.to_array(classes, challenger.data.X), rows)
    new = challenger.data.take(rows)
    ledger = Ledger(table, actual[rows], new.test_weight, blocks_of(new.groups, new.time), cross_validated=True)

    defence = champion_answers(champion, challenger, rows)
    return paired_test(ledger, defence, challenger.answers[counts], challenger.chosen_answers[counts])


def paired_test(ledger: Ledger, defence: Array, answers: Array, chosen_answers: Array) -> Duel:
    """Set a challenger's two kinds of answers against the champion's `defence`, and let the weaker showing count.

    Its own answers were picked for being cheap, and those of each fold's choice may be another method's.
    """
    savings = [ledger.saving(chosen_answers, defence), ledger.saving(answers, defence)]
    saving = min(savings, key=lambda estimate: estimate.low)
    champion_cost = ledger.cost(defence).value
    return Duel(champion_cost - saving.value, champion_cost, saving)


def champion_answers(champion: CostClassifier, challenger: Challenger, rows: Array) -> Array:
    """Give the champion's actions for some rows, as today's numbers, under today's costs, base rates and limits."""
    data = challenger.data
    actual, classes = numbered(data.y)
    query = query_for(champion, data.X.iloc[rows])
    scores = scores_of(champion, query)
    policy = _policy_under(champion.policy_, challenger).with_limits([]).with_limits(challenger.limits)
    if policy.limits:
        weight = np.ones(len(rows)) if data.test_weight is None else data.test_weight[rows]
        pricing_rows = PricingRows.of(scores, actual[rows], weight, query.frame, policy.columns)
        policy = policy.priced(challenger.limits, pricing_rows)

    numbers = np.array(positions(policy.actions, action_labels(challenger.costs, classes)))
    actions = numbers[policy.choose(scores, query.frame)]
    if actions.min() < 0:
        raise MisclassError("It gives answers for which today's costs have no price.")
    return actions


def _policy_under(policy: Policy, challenger: Challenger) -> Policy:
    """Let the champion decide by today's costs and base rates, as far as it can without a refit."""
    if policy.rule is Rule.TRAINED:
        return policy
    takes_formulas = policy.rule in (Rule.MINIMUM_RISK, Rule.BLIND)
    if takes_formulas or not challenger.costs.columns:
        policy = policy.with_costs(challenger.costs)
    return policy.with_base_rates(challenger.base_rates or None)
