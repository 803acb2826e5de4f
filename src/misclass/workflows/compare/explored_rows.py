"""Letting the rows that were explored stand for those whose outcome today's rule hides."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.data.checks.calendar_columns import calendar_columns
from misclass.data.checks.hidden_outcomes import find_hidden_outcomes
from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.data.roles import number_actions
from misclass.decision.todays_rule import OPEN, TodaysRule, kept_shares
from misclass.errors import row_count
from misclass.workflows.compare.old_rule import imitate_old_rule
from misclass.workflows.logged_actions import Exploration, read_exploration, rows_as_decided

_MOST_HIDDEN_ROWS = 20_000


class HiddenRows(NamedTuple):
    """A sample of the rows that the model decides, although their outcomes were hidden."""

    X: pd.DataFrame
    actions: Array  # that hid them
    share: float  # of the table, that all such rows make up
    n_explored: int  # rows like them that have an outcome


def find_exploration(data: Dataset, taken: Array, hiding: list[int], actions: Array, seed: int) -> Exploration:
    """Work out each row's chance of an outcome, from the table's propensities."""
    assert data.propensity is not None
    encoder = Encoder.learn(data.X, data.not_learned, data.schema.types)
    rules = [] if data.baseline is None else [number_actions(data.baseline, actions).clip(0)]
    rows = rows_as_decided(replace(data, time=None), encoder, rules, len(actions))  # a declined row may have no time
    return read_exploration(rows, taken, data.propensity, hiding, actions, seed)


def find_stand_ins(data: Dataset, exploration: Exploration, is_hidden: Array) -> Array:
    """Mark the explored rows among some whose outcome is usually hidden."""
    return is_hidden & data.has_outcome & (exploration.stands_for > 1)


def lift_by_exploring(
    data: Dataset, exploration: Exploration, hiding: list[int], actions: Array, seed: int
) -> tuple[Dataset, TodaysRule | None, HiddenRows | None, Dataset | None] | None:
    """Let the model decide the rows that today's rule hides, if some were explored.

    Rows that never had that chance may be like those that did, as when exploring began later. If they are of another
    kind, such rows still keep their action, by the rule that is returned. They come last.
    """
    assert data.taken is not None
    usual = pd.Series(actions[exploration.usual], data.X.index, name=data.taken.name)
    today = usual if data.baseline is None else data.baseline.fillna(usual)
    data, todays_actions = replace(data, baseline=today), number_actions(today, actions)
    if not find_stand_ins(data, exploration, np.isin(todays_actions, hiding)).any():
        return None

    is_kept, saved_rule, kept_rows = np.zeros(len(data), bool), None, None
    usually_hidden = replace(data, is_labelled=~exploration.is_closed).take(np.isin(exploration.usual, hiding))
    if find_hidden_outcomes(usually_hidden, [*data.not_learned, *calendar_columns(data.learned_from)]):
        opening = text_of(np.delete(actions, hiding)[0])
        kept, imitation = imitate_old_rule(data, usual.map(text_of).where(exploration.is_closed, opening), seed)
        is_kept = (kept != opening).to_numpy()
        shares = kept_shares(np.where(is_kept, number_actions(kept, actions), OPEN), actions, data.weight)
        data = replace(data, todays_rule=TodaysRule((opening,), shares))
        saved_rule = TodaysRule((opening,), shares, imitation=imitation)
        kept_rows = replace(data, baseline=kept).take(is_kept)
        if n_rows := int((is_kept & exploration.is_closed & (todays_actions != exploration.usual)).sum()):
            data = data.with_remarks(warnings=[_explain_other_baseline(n_rows)])
    open_rows, hidden = weigh_explored(data, exploration, hiding, is_kept)
    return open_rows, saved_rule, hidden, kept_rows


def weigh_explored(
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


def _explain_other_baseline(n_rows: int) -> str:
    return (
        f"In {row_count(n_rows)} that could not be explored, as under a hard rule, the baseline's action is not the "
        "one that was taken. They have no outcome, so the figures take that action for today's too, and the saving "
        "leaves out what the change gains or loses."
    )


def explain_unused_propensity(has_hidden_rows: bool) -> str:
    """Say why the propensities lift no restriction."""
    if has_hidden_rows:
        return "No row that today's rule hides was explored and has an outcome yet, so such rows keep their action."
    return (
        "The propensities are not used, since the table has no rows whose outcome was hidden. Keep them in "
        "it, so that the explored rows can stand for them."
    )
