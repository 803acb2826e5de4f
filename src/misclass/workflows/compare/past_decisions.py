"""Allowing for past decisions that have hidden some outcomes.

The rows on which today's action hides the outcome keep that action. They leave the comparison, and save nothing.
Where some of them were explored, those stand for the others instead, and the model decides them all.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, Doubt
from misclass.data.checks.hidden_outcomes import actions_that_hide, find_hidden_outcomes
from misclass.data.checks.unreal_outcomes import find_unreal_outcomes
from misclass.data.dataset import Dataset
from misclass.data.roles import number_actions
from misclass.decision.arithmetic import class_means
from misclass.decision.costs.describe import best_actions, dearest
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import OPEN, TodaysRule, kept_shares
from misclass.errors import MisclassError, listing
from misclass.workflows.compare.explored_rows import (
    HiddenRows,
    explain_unused_propensity,
    find_exploration,
    find_stand_ins,
    lift_by_exploring,
    weigh_explored,
)
from misclass.workflows.compare.old_rule import imitate_further_hiding, imitate_old_rule, weigh_by_estimated_chance
from misclass.workflows.logged_actions import Exploration
from misclass.workflows.reopened_rows import lack_outcomes, reopening_rules


class PastDecisions(NamedTuple):
    """What was done about them.

    Attributes
    ----------
    rule : TodaysRule, optional
        By which the saved model tells the rows that keep today's action.
    is_weighted : bool
        Whether the other rows are weighted by their estimated chance of an outcome.
    is_lifted : bool
        Whether there would have been a rule, had the user not said that none is needed.
    doubts : tuple of Doubt
        Signs that the table does not show what the past decisions did.
    hidden : HiddenRows, optional
        Given where explored rows stand for those whose outcome was hidden.
    kept : Dataset, optional
        The rows that keep today's action, which is their `baseline`.
    is_filtered : bool
        Whether the table seems to be an export without such rows.
    assumed : ndarray, optional
        Given where a hard rule forbids some of them that action: the number of the action for which each counts in
        the rule's `kept_shares`, and so in the prices.
    """

    rule: TodaysRule | None = None
    is_weighted: bool = False
    is_lifted: bool = False
    doubts: tuple[Doubt, ...] = ()
    hidden: HiddenRows | None = None
    kept: Dataset | None = None
    is_filtered: bool = False
    assumed: Array | None = None


def set_aside_hidden(
    data: Dataset, costs: CostMatrix, never: Sequence[HardRule], seed: int, is_accepted: bool
) -> tuple[Dataset, PastDecisions]:
    """Leave out the rows that keep today's action, and let the other rows with an outcome stand for those without."""
    past = data.taken if data.taken is not None else data.baseline
    if past is None:
        return data, PastDecisions()
    labelled = data.labelled()
    actions = action_labels(costs, labelled.classes)
    past_actions = number_actions(past, actions)
    hiding = actions_that_hide(past_actions, data.has_outcome, data.sampling_weight)
    mean_costs = class_means(costs.to_array(labelled.classes, labelled.X), labelled.actual)
    needs_rule = bool(hiding) or (not data.is_whole_log and _looks_filtered(past_actions, costs, mean_costs))
    doubts = tuple(find_unreal_outcomes(labelled, past_actions[data.has_outcome], costs, mean_costs, hiding, past.name))
    exploration = None
    if data.propensity is not None and hiding:
        is_lacking = np.isnan(data.propensity) | (past_actions < 0)
        data = data.without(is_lacking, "they lack an action or its propensity")
        past, past_actions = past[~is_lacking], past_actions[~is_lacking]
        exploration = find_exploration(data, past_actions, hiding, actions, seed)
        if lifted := lift_by_exploring(data, exploration, hiding, actions, seed):
            open_rows, rule_for_the_rest, hidden, kept_rows = lifted
            return open_rows, PastDecisions(rule_for_the_rest, hidden=hidden, kept=kept_rows)
    if data.propensity is not None and needs_rule:
        data = data.with_remarks(warnings=[explain_unused_propensity(bool(hiding))])
    if is_accepted or not needs_rule:
        data = replace(data, baseline=past if data.baseline is None else data.baseline)
        return data, PastDecisions(is_lifted=needs_rule, doubts=doubts)

    today, column, imitation = data.baseline, None, None
    if today is None and hiding:
        today, imitation = imitate_old_rule(data, past, seed)
        if not np.isin(number_actions(today, actions), hiding).any() and not find_hidden_outcomes(data, [past.name]):
            doubts += (_unexplained(past, actions[hiding]),)
    else:
        data, today = _with_column(data, past if today is None else today)
        column, todays_actions = str(today.name), number_actions(today, actions)
        is_open = ~np.isin(todays_actions, hiding) & (todays_actions >= 0)
        if not _has_stand_ins(data, exploration, hiding, is_open) and data.taken is not None:
            today, imitation = imitate_further_hiding(data, today, is_open, np.isin(past_actions, hiding), seed)
    todays_actions = number_actions(today, actions)
    is_kept = np.isin(todays_actions, hiding)
    if not (data.has_outcome & ~is_kept).any():
        raise MisclassError(
            f"Today's action is {listing(actions[hiding])} on all rows that have an outcome, and that action hides "
            "outcomes. So no row is left to learn from. Check the column of today's actions."
        )

    open_actions = tuple(text_of(actions[number]) for number in np.unique(todays_actions[~is_kept]) if number >= 0)
    kept = np.where(is_kept, todays_actions, OPEN)
    is_reopened = np.asarray(reopening_rules(never, data.X, kept, actions).any(axis=1))
    if not lack_outcomes(is_reopened, kept, data.has_outcome):
        is_kept &= ~is_reopened
    rule = TodaysRule(open_actions, kept_shares(np.where(is_kept, kept, OPEN), actions, data.weight))
    saved_rule = replace(rule, column=column, imitation=imitation)
    data = replace(data, baseline=today, todays_rule=rule)
    decisions = PastDecisions(saved_rule, doubts=doubts, kept=data.take(is_kept), is_filtered=not hiding)
    if exploration and _has_stand_ins(data, exploration, hiding, ~is_kept):
        open_rows, hidden = weigh_explored(data, exploration, hiding, is_kept)
        return open_rows, decisions._replace(hidden=hidden)
    open_rows = data.without(is_kept, "they keep today's action")
    if np.isin(past_actions[~is_kept], hiding).any() and not open_rows.has_outcome.all():
        return weigh_by_estimated_chance(open_rows, seed), decisions._replace(is_weighted=True)
    return open_rows, decisions


def _has_stand_ins(data: Dataset, exploration: Exploration | None, hiding: list[int], is_open: Array) -> bool:
    """Say whether any open row whose outcome is usually hidden was explored."""
    if exploration is None:
        return False
    return bool(find_stand_ins(data, exploration, np.isin(exploration.usual, hiding) & is_open).any())


def _unexplained(taken: pd.Series, hiding: Array) -> Doubt:
    return Doubt(
        HIDDEN_OUTCOMES,
        None,
        f"No column tells which rows got {listing(hiding)} in {taken.name!r}, and those have no outcome. If the reason "
        "is not in the table, the model would give such rows another action without knowing their risk.",
        f"Add the columns that the old decisions rested on, or name today's actions with {option('baseline')}.",
        "If those rows were chosen at random",
    )


def _with_column(data: Dataset, today: pd.Series) -> tuple[Dataset, pd.Series]:
    """Make today's actions a column of the table, if Python gave them beside it. New rows must have that column."""
    name = str(today.name)
    if name in data.not_learned:
        return data, today
    while name in data.X and not data.X[name].astype(str).equals(today.astype(str)):
        name += "_"
    return replace(data, X=data.X.assign(**{name: today}), not_learned=(*data.not_learned, name)), today.rename(name)


def _looks_filtered(past_actions: Array, costs: CostMatrix, mean_costs: Array) -> bool:
    """Say whether an action's rows seem to have been removed, as from an export of the approved loans.

    That is so if one action is left, or if no row has the action that averts the dearest mistake.
    """
    present = np.unique(past_actions[past_actions >= 0])
    if len(present) == 1 or not costs.other_actions:
        return len(present) == 1
    return best_actions(costs, mean_costs)[dearest(costs, mean_costs).actual] not in present
