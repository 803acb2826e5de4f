"""Evaluating a model on a log of the actions that were really taken."""

from dataclasses import replace

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass._utils.spelling import option
from misclass.data.checks.hidden_outcomes import actions_that_hide
from misclass.data.propensities import require_matching_propensities
from misclass.decision.action_log import MOST_UNTRIED, ActionLog, find_tried
from misclass.decision.ledger import Ledger
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.errors import MisclassError, row_count
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query, choose, outputs_of
from misclass.learners.uplift.chances import estimate_chances
from misclass.workflows.case import Case
from misclass.workflows.evaluate.sample import Sample
from misclass.workflows.evaluate.stages import LOGGED, TAKEN
from misclass.workflows.evaluate.totals import Totals
from misclass.workflows.logged_actions import (
    allow_for_missing_outcomes,
    find_explored,
    read_exploration,
    rows_as_decided,
)

_SEED = 0


def allow_for_taken_actions(case: Case, model: CostClassifier, query: Query, sample: Sample) -> Case:
    """Let the ledger allow for actions that changed the outcomes, or hid them. The case has the `sample`'s rows."""
    if not case.is_labelled.any():
        return case
    if case.data.propensity is not None:
        drawn = sample.lines[find_drawn_stage(sample.lines)]
        if not model.policy_.is_uplift:
            return _with_explored_rows(case, model, query, drawn, sample)
        case = _allow_for_overrides(case, drawn)
    return _with_action_log(case, model, query, sample.lines.rows) if model.policy_.is_uplift else case


def find_drawn_stage(totals: Totals) -> str:
    """Name the stage that the propensities are of: in a log, the answers before any override."""
    return LOGGED if LOGGED in totals else TAKEN


def _allow_for_overrides(case: Case, drawn: Array) -> Case:
    """A few overrides pass for a fixed rule's decisions. With many, the recorded chances no longer hold."""
    if np.average(drawn != case.taken, weights=case.weight) <= MOST_UNTRIED:
        return case
    note = "So many answers were overridden that the log's propensities do not hold for the actions taken."
    return replace(case, data=replace(case.data, propensity=None).with_remarks([note]))


def _with_action_log(case: Case, model: CostClassifier, query: Query, counts: Array) -> Case:
    """The model has not seen these rows, so its own probabilities serve the doubly robust estimate."""
    if case.taken is None:
        raise MisclassError(
            "The action changes the outcome, so an outcome means nothing without the action that led to it. Name that "
            f"with {option('taken')}, or leave out the outcomes."
        )
    policy, seen, n_actions = model.policy_, case.is_labelled, len(case.actions)
    data, taken = allow_for_missing_outcomes(case.data, case.taken, counts).take(seen), case.taken[seen]
    rows = rows_as_decided(data, model.encoder_, [rule[seen] for rule in _known_rules(case, model, query)], n_actions)
    estimated = estimate_chances(rows, taken, n_actions, _SEED, data.propensity)
    if data.propensity is not None:
        is_tried = find_tried(taken, estimated, data.propensity)
        require_matching_propensities(taken, data.propensity, rows.weight, case.actions, is_tried)

    probabilities = policy.corrected(outputs_of(model, query, policy).probabilities)
    modelled = np.zeros((len(taken), len(case.classes), n_actions))
    modelled[:, : len(model.classes_)] = probabilities[seen][:, :, positions(case.actions, policy.actions)]
    log = ActionLog.of(taken, estimated, data.propensity, modelled)
    return replace(case, log=log.take(np.maximum(np.cumsum(seen) - 1, 0)))  # a row without an outcome is never priced


def _with_explored_rows(case: Case, model: CostClassifier, query: Query, drawn: Array, sample: Sample) -> Case:
    """Let the explored rows stand for those whose outcome is hidden, if all of those had a chance to be explored.

    Rows to which the hard rules allow no action with an outcome never will have that chance. The cost leaves them out.
    """
    assert case.taken is not None
    assert case.data.propensity is not None
    hiding = actions_that_hide(case.taken[sample.is_blind], case.is_labelled[sample.is_blind])
    if not hiding:
        return case
    rows = rows_as_decided(case.data, model.encoder_, _known_rules(case, model, query), len(case.actions))
    usual, stands_for, is_closed = read_exploration(rows, drawn, case.data.propensity, hiding, case.actions, _SEED)
    is_seen = case.is_labelled & (stands_for > 0)
    was_explored = (case.data.propensity[is_seen] < 1).any() and stands_for[is_seen].max() > 1 + MOST_UNTRIED
    showing = np.setdiff1d(case.taken, hiding)
    is_barred = is_closed & forbidden_actions(model.never_, query.frame, case.actions)[:, showing].all(axis=1)
    is_hidden = np.isin(drawn, hiding) & ~is_barred
    counts = sample.lines.rows
    is_usually_hidden = np.isin(usual, hiding) & ~is_barred
    if not is_seen[is_usually_hidden].any() and counts[is_usually_hidden].sum() > MOST_UNTRIED * counts.sum():
        return case  # no explored row has an outcome that could stand for them
    if not was_explored or counts[is_closed & ~is_barred].sum() > MOST_UNTRIED * counts[is_hidden].sum():
        return case
    notes = ["Some actions hide the outcome. Each row that has one counts 1 / its recorded chance of that."]
    is_lost = (stands_for > 0) & np.isin(case.taken, hiding) & ~case.is_labelled
    if is_lost.any():
        notes.append(
            f"Overrides hid the outcomes of {row_count(round(counts[is_lost].sum()))}. Rows with the same answer stand "
            "in for them, and the intervals allow for any outcome that they could have had."
        )
    if is_barred.any():
        notes.append(
            f"The costs leave out {row_count(round(counts[is_barred].sum()))} in which the rules forbid every action "
            "that shows the outcome."
        )
    return replace(
        case,
        data=replace(case.data, stands_for=stands_for).with_remarks(notes),
        actual=np.where(is_seen, case.actual, -1),
        seen_weight=_stand_in_for_lost_rows(case.weight * stands_for, is_lost, drawn, stands_for),
        barred_share=float(np.average(is_barred, weights=case.weight)),
    )


def _stand_in_for_lost_rows(weight: Array, is_lost: Array, drawn: Array, stands_for: Array) -> Array:
    """Raise the weights, so that the rest make up for the lost rows that got the same answer in the same way."""
    kinds = 2 * drawn + find_explored(stands_for)
    of_all, of_rest = np.bincount(kinds, weight), np.bincount(kinds, weight * ~is_lost)
    return weight * np.divide(of_all, of_rest, out=np.ones_like(of_all), where=of_rest > 0)[kinds]


def _known_rules(case: Case, model: CostClassifier, query: Query) -> list[Array]:
    """List the answers that the actions may have followed: the model's own, and today's rule's."""
    policy = model.policy_
    rules = [np.array(positions(policy.actions, case.actions))[choose(model, query, policy).actions].clip(0)]
    if case.current is not None and not np.array_equal(case.current, case.taken):
        rules.append(case.current.clip(0))
    return rules


def ledger_as_taken(case: Case, drawn: Array) -> Ledger:
    """Give the ledger whose one answer, 0, is whatever was done. Only rows with an outcome may be priced on it.

    No explored row stands for one that somebody picked to override. So a hidden row counts as it was `drawn`.
    """
    actions = case.taken if case.seen_weight is None else np.where(case.is_labelled, case.taken, drawn)
    table = costs_as_done(case, actions)[:, :, None]
    ledger = Ledger.of_outcomes(table, case.actual, case.evidence_weight, case.blocks)
    return replace(ledger, is_explored=find_explored(case.data.stands_for))


def costs_as_done(case: Case, actions: Array) -> Array:
    """Give, as `[row, class]`, the costs of actions that were settled after exploring.

    An explored row also pays for the rows that it stands for, at the cost of the action that hid their outcomes.
    """
    shares = np.eye(len(case.actions))[actions]
    if (stands_for := case.data.stands_for) is not None:
        is_hidden = stands_for == 0
        hidden = np.bincount(actions[is_hidden], case.weight[is_hidden], len(case.actions))
        own_part = 1 / np.where(is_hidden, 1, stands_for)[:, None]
        shares = own_part * shares + (1 - own_part) * hidden / hidden.sum()
    return np.vecdot(case.table, shares[:, None])
