"""A model's answers to each batch of rows, with their prices."""

from dataclasses import replace

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions
from misclass.decision import arithmetic
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.policy import Policy
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query, choose
from misclass.workflows.case import Case
from misclass.workflows.evaluate import totals
from misclass.workflows.evaluate.stages import REPLAY, read_stages
from misclass.workflows.evaluate.totals import AS_PROMISED, CURRENT, Totals

_MOST_CONSTANTS = 20  # with more actions, the sums for all of them would be large; the sample then prices them


class Answerer:
    """Answers as `predict` does, by the costs and the base rates of the evaluation as far as the model can.

    Attributes
    ----------
    policy : Policy
        What chooses the answers.
    keeps_own : list of str
        What the model was given but cannot decide by without a refit: costs, base rates or both.
    """

    def __init__(self, model: CostClassifier, costs: CostMatrix, base_rates: dict[str, float], is_joined: bool) -> None:
        self.policy, self.keeps_own = _adapt(model.policy_, costs, base_rates)
        self._model = model
        self._is_joined = is_joined
        self._promised_policy = None if costs == model.costs_ else _adapt(model.policy_, model.costs_, base_rates)[0]

    def price(self, case: Case, query: Query, periods: Array) -> Totals:
        """Give a line for each row of a batch."""
        chosen, expected = self._answer(case, query, self.policy)
        actions = {REPLAY: chosen} | read_stages(case, self._is_joined)
        if case.current is not None:
            actions[CURRENT] = case.current
        ledger = case.ledger
        costs = {name: ledger.paid(answers) for name, answers in actions.items()}
        if len(case.actions) <= _MOST_CONSTANTS:
            costs |= {totals.always(action): of_action for action, of_action in enumerate(ledger.costs.T)}
        if as_promised := self._answer_as_promised(case, query):
            actions[AS_PROMISED], costs[AS_PROMISED] = as_promised

        figures = {name: np.where(case.is_labelled, values, 0) for name, values in costs.items()} | {
            totals.WEIGHT: 1.0,
            totals.EXPECTED: expected,
            totals.STAKE: np.where(case.is_labelled, np.abs(ledger.costs).max(axis=1), np.abs(expected)),
            totals.EVIDENCE: 1.0 if case.data.propensity is None else 1 / case.data.propensity,
        }
        sums = pd.DataFrame({name: values * case.weight for name, values in figures.items()} | {totals.ROWS: 1.0})
        return Totals(
            pd.DataFrame({totals.PERIOD: periods, totals.ACTUAL: case.actual} | actions, dtype=np.int16), sums
        )

    def _answer(self, case: Case, query: Query, policy: Policy) -> tuple[Array, Array]:
        """Give each row's answer as an index into the case's actions, and what the model expects it to cost."""
        table = case.table
        choices = choose(self._model, query, policy)
        chosen = np.array(positions(policy.actions, case.actions))[choices.actions]
        if NOT_FOUND in chosen:
            unpriced = policy.actions[np.unique(choices.actions[chosen == NOT_FOUND])]
            raise MisclassError(f"The model answers {listing(unpriced)}, which the costs lack. Add that to the costs.")
        probabilities = choices.probabilities
        if policy.is_uplift:
            probabilities = probabilities[:, :, positions(case.actions, policy.actions)]
        expected_costs = arithmetic.expected(probabilities, table[:, : len(self._model.classes_)])
        return chosen, expected_costs[np.arange(len(chosen)), chosen]

    def _answer_as_promised(self, case: Case, query: Query) -> tuple[Array, Array] | None:
        """Give the answers and their prices under the model's own costs, if those are others and fit the rows."""
        if self._promised_policy is None:
            return None
        own = replace(case, costs=self._model.costs_)
        try:
            chosen, _ = self._answer(own, query, self._promised_policy)
        except MisclassError:
            self._promised_policy = None
            return None
        return chosen, own.ledger.paid(chosen)


def _adapt(policy: Policy, costs: CostMatrix, base_rates: dict[str, float] | None) -> tuple[Policy, list[str]]:
    keeps_own = []
    try:
        policy = policy.adapted(costs=costs)
    except MisclassError:
        keeps_own.append("costs")
    try:
        policy = policy.adapted(base_rates=base_rates or None)
    except MisclassError:
        keeps_own.append("base rates")
    return policy, keeps_own
