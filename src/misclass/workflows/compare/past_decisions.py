"""Allowing for past decisions that have hidden some outcomes.

The rows on which today's action hides the outcome keep that action. They leave the comparison, and save nothing.
"""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import positions, text_of
from misclass._utils.seeds import generator
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, Doubt
from misclass.data.checks.hidden_outcomes import actions_that_hide, find_hidden_outcomes
from misclass.data.checks.unreal_outcomes import find_unreal_outcomes
from misclass.data.dataset import Dataset
from misclass.data.roles import number_actions
from misclass.decision.arithmetic import class_means
from misclass.decision.costs.describe import best_actions, dearest
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.todays_rule import OPEN, TodaysRule, kept_shares
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier, fit_on_dataset
from misclass.estimators.registry import make_classifier

_LEAST_CHANCE = 0.02  # of an outcome; an estimate below that is no evidence
_N_FOLDS = 3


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
    """

    rule: TodaysRule | None = None
    is_weighted: bool = False
    is_lifted: bool = False
    doubts: tuple[Doubt, ...] = ()


def set_aside_hidden(data: Dataset, costs: CostMatrix, seed: int, is_accepted: bool) -> tuple[Dataset, PastDecisions]:
    """Leave out the rows that keep today's action, and let the other rows with an outcome stand for those without."""
    past = data.taken if data.taken is not None else data.baseline
    if past is None:
        return data, PastDecisions()
    labelled = data.labelled()
    actions = action_labels(costs, labelled.classes)
    past_actions = number_actions(past, actions)
    hiding = actions_that_hide(past_actions, data.has_outcome)
    mean_costs = class_means(costs.to_array(labelled.classes, labelled.X), labelled.actual)
    needs_rule = bool(hiding) or _looks_filtered(past_actions, costs, mean_costs)
    doubts = tuple(find_unreal_outcomes(labelled, past_actions[data.has_outcome], costs, mean_costs, hiding, past.name))
    if is_accepted or not needs_rule:
        data = replace(data, baseline=past if data.baseline is None else data.baseline)
        return data, PastDecisions(is_lifted=needs_rule, doubts=doubts)

    today, imitation = data.baseline, None
    if today is None and hiding:
        today, imitation = _imitate(data, past, seed)
        if not np.isin(number_actions(today, actions), hiding).any() and not find_hidden_outcomes(data, [past.name]):
            doubts += (_unexplained(past, actions[hiding]),)
    today = past if today is None else today
    todays_actions = number_actions(today, actions)
    is_kept = np.isin(todays_actions, hiding)
    if not (data.has_outcome & ~is_kept).any():
        raise MisclassError(
            f"Today's action is {listing(actions[hiding])} on all rows that have an outcome, and that action hides "
            "outcomes. So no row is left to learn from. Check the column of today's actions."
        )

    rule = TodaysRule(
        open_actions=tuple(text_of(actions[number]) for number in np.unique(todays_actions[~is_kept]) if number >= 0),
        kept_shares=kept_shares(np.where(is_kept, todays_actions, OPEN), actions, data.weight),
    )
    if imitation is None:
        data, today = _with_column(data, today)
    open_rows = replace(data, baseline=today, todays_rule=rule).without(is_kept, "they keep today's action")
    saved_rule = replace(rule, column=str(today.name)) if imitation is None else replace(rule, imitation=imitation)
    if np.isin(past_actions[~is_kept], hiding).any():
        return _weigh_by_chance(open_rows, seed), PastDecisions(saved_rule, is_weighted=True, doubts=doubts)
    return open_rows, PastDecisions(saved_rule, doubts=doubts)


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


def _imitate(data: Dataset, taken: pd.Series, seed: int) -> tuple[pd.Series, CostClassifier]:
    """Learn the old rule from the actions that it took. Gives its likeliest action on each row, and its model."""
    known = replace(data, y=taken.to_numpy(object), is_labelled=None).take(taken.notna().to_numpy())
    model = _fit_quickly(replace(known, y=known.y.astype(str)), seed)
    with warnings.catch_warnings(action="ignore"):
        return pd.Series(model.predict(data.X), data.X.index, name=taken.name), model


def _weigh_by_chance(data: Dataset, seed: int) -> Dataset:
    """Weigh each row by one over its chance of having an outcome, which is estimated out of fold."""
    seen = replace(data, y=data.has_outcome, is_labelled=None, time=None)
    chance = np.full(len(data), data.has_outcome.mean())
    for split in seen.bare_rows().validation_splits(_N_FOLDS, generator(seed, "chance of an outcome")):
        if len(np.unique(seen.y[split.train])) > 1:
            model = _fit_quickly(seen.take(split.train), seed)
            with warnings.catch_warnings(action="ignore"):
                chance[split.test] = model.predict_proba(data.X.iloc[split.test])[
                    :, positions([True], model.classes_)[0]
                ]
    return replace(data, weight=(1 if data.weight is None else data.weight) / np.maximum(chance, _LEAST_CHANCE))


def _fit_quickly(data: Dataset, seed: int) -> CostClassifier:
    model = make_classifier("min-risk-gbdt", random_state=seed, effort="low", drop=list(data.not_learned) or None)
    with warnings.catch_warnings(action="ignore"):
        return fit_on_dataset(model, replace(data, time=None, todays_rule=None))
