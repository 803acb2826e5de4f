"""Estimating each row's chance of getting each action, which the literature calls its propensity."""

from dataclasses import replace

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.rows import Rows
from misclass.learners.blend import blend
from misclass.learners.calibration import Isotonic
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.validation import EFFORTS, log_loss

_LEAST_EVIDENCE = 3.0  # a log likelihood ratio, for the columns against actions that were drawn at random
_FEWEST_ROWS = 30
_SUM_TOLERANCE = 0.011  # three times 0.33 is meant as all


def estimate_chances(rows: Rows, taken: Array, n_actions: int, seed: int, propensity: Array | None = None) -> Array:
    """Estimate out of fold how likely each row was to get each action.

    Parameters
    ----------
    rows : Rows
        All that the old decisions may have looked at. Their classes play no part. Their time counts as a feature.
    taken : ndarray of shape (n_rows,)
        The number of each row's action.
    n_actions : int
        An action that was never taken gets the chance 0.
    seed : int
        Of the folds and the learners.
    propensity : ndarray of shape (n_rows,), optional
        The recorded chance of each row's action. If it shows a plain trial, nothing is left to estimate.

    Returns
    -------
    ndarray of shape (n_rows, n_actions)
        All rows get the actions' shares, unless the features predict the actions clearly better.
    """
    present, numbers = np.unique(taken, return_inverse=True)
    by_action = replace(with_time_as_feature(rows), y=numbers, n_classes=len(present))
    chances = np.zeros((len(rows), n_actions))
    chances[:, present] = by_action.priors()
    if len(present) == 1 or len(rows) < _FEWEST_ROWS or is_plain_trial(taken, propensity):
        return chances

    folds = CrossFitting(by_action, EFFORTS["low"], seed)
    predicted = folds.in_row_order([blend(folds.quick_learners(), folds).candidate.validated])
    evidence = len(rows) * (log_loss(chances[:, present], by_action) - log_loss(predicted, by_action))
    if evidence > _LEAST_EVIDENCE:
        # After isotonic calibration a small chance is backed by counts, so its inverse is a sound weight.
        chances[:, present] = Isotonic.learn(predicted, by_action)(predicted)
    return chances


def is_plain_trial(taken: Array, propensity: Array | None) -> bool:
    """Say whether each action has one recorded chance for all rows, and these add up to 1."""
    if propensity is None:
        return False
    _, first_rows, numbers = np.unique(taken, return_index=True, return_inverse=True)
    by_action = propensity[first_rows]
    return bool(np.allclose(propensity, by_action[numbers]) and abs(by_action.sum() - 1) < _SUM_TOLERANCE)


def with_time_as_feature(rows: Rows) -> Rows:
    """Let the rows' time be learned from, and no longer order the folds."""
    if rows.time is None:
        return rows
    return replace(rows, x=np.column_stack([rows.x, rows.time]), levels=np.append(rows.levels, 0), time=None)
