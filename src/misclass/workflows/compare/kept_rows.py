"""Counting the rows without outcomes whose kept action a hard rule forbids.

They stay out of the ledger like the kept rows, since nothing shows what they cost. But they get other actions.
"""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, is_among, positions
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, Doubt
from misclass.data.dataset import Dataset
from misclass.data.labels import number_by
from misclass.data.roles import number_actions
from misclass.decision.arithmetic import class_means
from misclass.decision.costs.describe import amount
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.limits import Limit
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import OPEN, kept_shares
from misclass.errors import MisclassError, row_count
from misclass.estimators.base import CostClassifier
from misclass.workflows.case import Case
from misclass.workflows.compare.past_decisions import PastDecisions
from misclass.workflows.reopened_rows import reopening_rules


class KeptRows(NamedTuple):
    """The rows that have left a comparison for today's action, where hard rules forbid that action in some.

    Attributes
    ----------
    answers : ndarray
        The number of the action that each gets.
    with_answers, with_todays : Case
        The comparison's, in whose figures for the whole table these rows have those actions, or today's.
    still_kept : dict of str to float
        By action, the share of the table that does keep it.
    reopened_share : float
        The share of the table that does not.
    is_asked : bool
        False if the model cannot read those rows, so that `answers` has the cheapest allowed action on average.
    doubts : list of Doubt
        One for each of those rules.
    """

    answers: Array
    with_answers: Case
    with_todays: Case
    still_kept: dict[str, float]
    reopened_share: float
    is_asked: bool
    doubts: list[Doubt]


def price_without_forbidden(
    table: Dataset, past: PastDecisions, costs: CostMatrix, never: Sequence[HardRule], limits: Sequence[Limit]
) -> tuple[Dataset, PastDecisions]:
    """Let the prices of limits and requirements count on no kept action that a rule forbids.

    No model exists yet. So such a row counts for the allowed action that is cheapest on average, without a limit if
    there is one. That is exact where one action is left.
    """
    if not (never and past.kept and past.rule and table.todays_rule):
        return table, past
    labelled = table.labelled()
    actions = action_labels(costs, labelled.classes)
    mean_costs = class_means(costs.to_array(labelled.classes, labelled.X), labelled.actual)
    is_limited = np.array(positions(actions, [limit.action for limit in limits])) != NOT_FOUND
    ranking = np.lexsort((np.bincount(labelled.actual, labelled.sampling_weight) @ mean_costs, is_limited))

    today = _todays_actions(past.kept, actions)
    forbidden = forbidden_actions(never, past.kept.X, actions)
    if not (is_reopened := forbidden[np.arange(len(today)), today]).any():
        return table, past
    assumed = np.where(is_reopened, ranking[forbidden[:, ranking].argmin(axis=1)], today)
    shares = _shares_of_table(assumed, actions, past.kept, 1 - past.rule.open_share)
    table = replace(table, todays_rule=replace(table.todays_rule, kept_shares=shares))
    return table, past._replace(rule=replace(past.rule, kept_shares=shares), assumed=assumed)


def decide_kept_rows(case: Case, past: PastDecisions, model: CostClassifier) -> KeptRows | None:
    """Ask the refitted winner about the rows whose kept action is forbidden, if there are any."""
    kept, rule, share = past.kept, case.data.todays_rule, 1 - case.open_share
    if kept is None or rule is None or past.assumed is None:
        return None
    today, answers = _todays_actions(kept, case.actions), past.assumed.copy()
    by_rule = reopening_rules(case.never, kept.X, today, case.actions)
    is_reopened, worst_losses = by_rule.any(axis=1), None
    try:
        with warnings.catch_warnings(action="ignore"):
            answers[is_reopened] = number_by(model.predict(kept.X[is_reopened]), case.actions)
        changes = np.eye(len(case.actions))[answers] - np.eye(len(case.actions))[today]
        table = case.costs.to_array(case.classes, kept.X[is_reopened])
        worst_losses = np.vecdot(changes[is_reopened, None], table).max(axis=1)
    except MisclassError:  # a declined row may lack a value that the costs need
        pass

    weight = np.ones(len(kept)) if kept.weight is None else kept.weight
    parts = (share * weight / weight.sum())[is_reopened]
    doubts = [
        _doubt_on_rows(hard_rule, int(rows.sum()), None if worst_losses is None else (parts * worst_losses) @ rows)
        for hard_rule, rows in zip(case.never, by_rule[is_reopened].T, strict=True)
        if rows.any()
    ]

    def counting(actions: Array) -> Case:
        counted = replace(rule, kept_shares=_shares_of_table(actions, case.actions, kept, share))
        return replace(case, data=replace(case.data, todays_rule=counted))

    still_kept = _shares_of_table(np.where(is_reopened, OPEN, today), case.actions, kept, share)
    is_asked = worst_losses is not None
    return KeptRows(answers, counting(answers), counting(today), still_kept, float(parts.sum()), is_asked, doubts)


def doubt_rules_on_absent_rows(past: PastDecisions, never: Sequence[HardRule]) -> list[Doubt]:
    """Look for rules that may forbid the kept action, where the table is an export without the kept rows."""
    if past.rule is None or not past.is_filtered:
        return []
    return [
        _doubt(
            rule,
            f"The table has no rows in which today's action is {rule.action!r}, and the rule {rule.text!r} forbids "
            "it. The model would decide such rows without knowing their outcomes, and no figure counts them.",
        )
        for rule in never
        if not is_among(rule.action, past.rule.open_actions)
    ]


def _todays_actions(kept: Dataset, actions: Array) -> Array:
    assert kept.baseline is not None
    return number_actions(kept.baseline, actions)


def _shares_of_table(numbers: Array, actions: Array, kept: Dataset, share: float) -> dict[str, float]:
    return {action: share * part for action, part in kept_shares(numbers, actions, kept.weight).items()}


def _doubt_on_rows(rule: HardRule, n_rows: int, worst_loss: float | None) -> Doubt:
    cause = (
        f"The rule {rule.text!r} forbids today's action in {row_count(n_rows)} whose outcomes that action hides. The "
        "model decides them without knowing their risk, and the saving leaves out what that gains or loses."
    )
    if worst_loss is not None and worst_loss > 0:
        cause += f" With the worst outcomes it loses {amount(worst_loss)} per row of the table."
    return _doubt(rule, cause)


def _doubt(rule: HardRule, cause: str) -> Doubt:
    """Name a column, since accepting all hidden outcomes would hand the model the other kept rows too."""
    remedy = (
        f"Narrow the rule to the rows that today's rule gives another action. Or decide with {option('explore', '2%')} "
        f"for a while, and compare that log with {option('taken')} and {option('propensity')}."
    )
    column = next(iter(rule.columns), None)
    return Doubt(HIDDEN_OUTCOMES, column, cause, remedy, "If the rule must hold there whatever it costs")
