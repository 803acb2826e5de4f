"""Allowing for past decisions that have hidden some outcomes.

The rows on which today's action hides the outcome keep that action. They leave the comparison, and save nothing.
Where some of them were explored, those stand for the others instead, and the model decides them all.
"""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import positions, text_of
from misclass._utils.seeds import generator
from misclass._utils.spelling import option, option_name
from misclass.data.checks.calendar_columns import calendar_columns
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, Doubt
from misclass.data.checks.hidden_outcomes import actions_that_hide, find_hidden_outcomes
from misclass.data.checks.unreal_outcomes import find_unreal_outcomes
from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.data.roles import number_actions
from misclass.decision.action_log import LEAST_CHANCE
from misclass.decision.arithmetic import class_means
from misclass.decision.costs.describe import best_actions, dearest
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.todays_rule import OPEN, TodaysRule, kept_shares
from misclass.errors import MisclassError, listing
from misclass.estimators.base import CostClassifier, fit_on_dataset
from misclass.estimators.registry import make_classifier
from misclass.workflows.logged_actions import Exploration, read_exploration, rows_as_decided

_N_FOLDS = 3
_MOST_HIDDEN_ROWS = 20_000


class HiddenRows(NamedTuple):
    """A sample of the rows that the model decides, although their outcomes were hidden."""

    X: pd.DataFrame
    actions: Array  # that hid them
    share: float  # of the table, that all such rows make up
    n_explored: int  # rows like them that have an outcome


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
    """

    rule: TodaysRule | None = None
    is_weighted: bool = False
    is_lifted: bool = False
    doubts: tuple[Doubt, ...] = ()
    hidden: HiddenRows | None = None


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
    exploration = None
    if data.propensity is not None and hiding:
        data = data.without(np.isnan(data.propensity) | (past_actions < 0), "they lack an action or its propensity")
        past, past_actions = data.taken, number_actions(data.taken, actions)
        exploration = _read_exploration(data, past_actions, hiding, actions, seed)
        if lifted := _lift_by_exploring(data, exploration, hiding, actions, seed):
            return lifted
    if data.propensity is not None and needs_rule:
        data = data.with_remarks(warnings=[_nothing_explored(bool(hiding))])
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
    saved_rule = replace(rule, column=str(today.name)) if imitation is None else replace(rule, imitation=imitation)
    data = replace(data, baseline=today, todays_rule=rule)
    if exploration and _find_stand_ins(data, exploration, np.isin(exploration.usual, hiding) & ~is_kept).any():
        open_rows, hidden = _weigh_explored(data, exploration, hiding, is_kept)
        return open_rows, PastDecisions(saved_rule, doubts=doubts, hidden=hidden)
    open_rows = data.without(is_kept, "they keep today's action")
    if np.isin(past_actions[~is_kept], hiding).any():
        return _weigh_by_chance(open_rows, seed), PastDecisions(saved_rule, is_weighted=True, doubts=doubts)
    return open_rows, PastDecisions(saved_rule, doubts=doubts)


def _read_exploration(data: Dataset, taken: Array, hiding: list[int], actions: Array, seed: int) -> Exploration:
    assert data.propensity is not None
    encoder = Encoder.learn(data.X, data.not_learned, data.schema.types)
    rules = [] if data.baseline is None else [number_actions(data.baseline, actions).clip(0)]
    rows = rows_as_decided(replace(data, time=None), encoder, rules, len(actions))  # a declined row may have no time
    return read_exploration(rows, taken, data.propensity, hiding, actions, seed)


def _find_stand_ins(data: Dataset, exploration: Exploration, is_hidden: Array) -> Array:
    """Mark the explored rows among some whose outcome is usually hidden."""
    return is_hidden & data.has_outcome & (exploration.stands_for > 1)


def _lift_by_exploring(
    data: Dataset, exploration: Exploration, hiding: list[int], actions: Array, seed: int
) -> tuple[Dataset, PastDecisions] | None:
    """Let the model decide the rows that today's rule hides, if some were explored.

    Rows that never had that chance may be like those that did, as when exploring began later. If they are of another
    kind, such rows still keep their action.
    """
    assert data.taken is not None
    usual = pd.Series(actions[exploration.usual], data.X.index, name=data.taken.name)
    data = replace(data, baseline=usual if data.baseline is None else data.baseline.fillna(usual))
    if not _find_stand_ins(data, exploration, np.isin(number_actions(data.baseline, actions), hiding)).any():
        return None

    is_kept, saved_rule = np.zeros(len(data), bool), None
    usually_hidden = replace(data, is_labelled=~exploration.is_closed).take(np.isin(exploration.usual, hiding))
    if find_hidden_outcomes(usually_hidden, [*data.not_learned, *calendar_columns(data.learned_from)]):
        opening = text_of(np.delete(actions, hiding)[0])
        kept, imitation = _imitate(data, usual.map(text_of).where(exploration.is_closed, opening), seed)
        is_kept = (kept != opening).to_numpy()
        shares = kept_shares(np.where(is_kept, number_actions(kept, actions), OPEN), actions, data.weight)
        data = replace(data, todays_rule=TodaysRule((opening,), shares))
        saved_rule = TodaysRule((opening,), shares, imitation=imitation)
    open_rows, hidden = _weigh_explored(data, exploration, hiding, is_kept)
    return open_rows, PastDecisions(saved_rule, hidden=hidden)


def _weigh_explored(
    data: Dataset, exploration: Exploration, hiding: list[int], is_kept: Array
) -> tuple[Dataset, HiddenRows | None]:
    """Leave out the kept rows, and weigh each other row by one over its recorded chance of having an outcome."""
    weight = np.ones(len(data)) if data.weight is None else data.weight
    is_hidden = np.isin(exploration.usual, hiding) & ~is_kept
    stands_for = exploration.stands_for.copy()
    if (could_be_explored := is_hidden & ~exploration.is_closed).any():
        stands_for[is_hidden] *= weight[is_hidden].sum() / weight[could_be_explored].sum()

    is_seen = data.has_outcome & (stands_for > 0)
    unseen = np.flatnonzero(is_hidden & (stands_for == 0))
    sample = unseen[:: 1 + len(unseen) // _MOST_HIDDEN_ROWS]
    share, n_explored = weight[unseen].sum() / weight.sum(), int((is_hidden & is_seen).sum())
    hidden = HiddenRows(data.X.iloc[sample], exploration.usual[sample], share, n_explored) if len(unseen) else None
    weighted = replace(data, is_labelled=is_seen, weight=weight * stands_for, stands_for=stands_for)
    return weighted.without(is_kept, "they keep today's action"), hidden


def _nothing_explored(has_hidden_rows: bool) -> str:
    if has_hidden_rows:
        return "No row that today's rule hides was explored and has an outcome yet, so such rows keep their action."
    return (
        f"{option_name('propensity')} is not used, since the table has no rows whose outcome was hidden. Keep them in "
        "it, so that the explored rows can stand for them."
    )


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
    return replace(data, weight=(1 if data.weight is None else data.weight) / np.maximum(chance, LEAST_CHANCE))


def _fit_quickly(data: Dataset, seed: int) -> CostClassifier:
    model = make_classifier("min-risk-gbdt", random_state=seed, effort="low", drop=list(data.not_learned) or None)
    with warnings.catch_warnings(action="ignore"):
        return fit_on_dataset(model, replace(data, time=None, todays_rule=None))
