"""Rows that would get an action which was hardly ever taken on rows like them."""

import warnings
from typing import NamedTuple

import numpy as np

from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.data.checks.doubts import OVERLAP, Doubt
from misclass.data.labels import number_by
from misclass.decision.action_log import LEAST_CHANCE, MOST_UNTRIED
from misclass.errors import listing
from misclass.estimators.base import CostClassifier
from misclass.workflows.compare.uplift.validation import UpliftValidation
from misclass.workflows.compare.validation import CrossValidation
from misclass.workflows.logged_actions import find_explored

_FEWEST_EXPLORED = 5
_COLUMNS_NAMED = 3


def find_untried_actions(validation: UpliftValidation) -> list[Doubt]:
    """Check the answers of the winner, and of the model that it was set against."""
    ledger, case = validation.judged, validation.case
    answers = max(validation.judged_answers(), validation.of_choices("answers"), key=ledger.untried_share)
    if (share := ledger.untried_share(answers)) <= MOST_UNTRIED:
        return []
    action = text_of(case.actions[np.bincount(answers[ledger.is_untried(answers)]).argmax()])
    hint = ""
    if case.data.propensity is None:
        hint = f" An estimated chance below {LEAST_CHANCE:.0%} is no evidence, but a recorded one is."
        if columns := validation.plan.inputs.unbalanced:
            hint = f" The old decisions went with {listing(columns, _COLUMNS_NAMED)}.{hint}"
    return [_doubt(share, action, hint)]


class Unexplored(NamedTuple):
    """Rows whose outcome is usually hidden, to which the winner gives another action on next to no evidence.

    Attributes
    ----------
    worst_loss : float
        What that could lose, per row of the table. Too few explored rows are among them for the ledger to show it.
    doubts : list of Doubt
        One if they are many.
    """

    worst_loss: float
    doubts: list[Doubt]


def find_unexplored(validation: CrossValidation, model: CostClassifier) -> Unexplored:
    """Ask the refitted winner about the rows that an explored log has no outcome for."""
    case, hidden = validation.case, validation.plan.inputs.past.hidden
    is_explored = find_explored(case.data.stands_for)
    if hidden is None or is_explored is None or not is_explored.any():
        return Unexplored(0.0, [])
    with warnings.catch_warnings(action="ignore"):
        answers, of_explored = (number_by(model.predict(X), case.actions) for X in (hidden.X, case.data.X[is_explored]))
    is_bold = ~np.isin(answers, hidden.actions)
    if not is_bold.any() or (~np.isin(of_explored, hidden.actions)).sum() >= _FEWEST_EXPLORED:
        return Unexplored(0.0, [])

    table = case.costs.to_array(case.classes, hidden.X[is_bold])
    changes = np.eye(len(case.actions))[answers[is_bold]] - np.eye(len(case.actions))[hidden.actions[is_bold]]
    share = hidden.share * is_bold.mean()
    worst_loss = share * max(0.0, np.vecdot(changes[:, None], table).max(axis=1).mean())
    action = text_of(case.actions[np.bincount(answers[is_bold]).argmax()])
    hint = f" Fewer than {_FEWEST_EXPLORED} of the explored rows are like them."
    return Unexplored(float(worst_loss), [_doubt(share, action, hint)] if share > MOST_UNTRIED else [])


def _doubt(share: float, action: str, hint: str) -> Doubt:
    return Doubt(
        OVERLAP,
        None,
        f"{share:.0%} of the rows would get an action, mostly {action!r}, that was hardly ever taken on rows like "
        f"them. What it does there is a guess.{hint}",
        f"Gather evidence: decide with {option('explore', '2%')} for a while, and compare that log with "
        f"{option('propensity')}.",
        "To trust the guess",
    )
