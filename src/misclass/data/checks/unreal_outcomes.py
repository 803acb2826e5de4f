"""Noticing that the outcomes of rows that were turned away are made up, or come from a chosen few."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, Doubt
from misclass.data.dataset import Dataset
from misclass.decision.costs.describe import best_actions, dearest
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.costs.signs import find_rejecting
from misclass.errors import row_count

_LEVEL = 1e-3
_FAR_SAFER = 0.1  # the share of the dear class among the rows turned away, over that among the others
_FEW = 0.05  # of the rows
_FEWEST_ROWS = 5


def find_unreal_outcomes(
    data: Dataset, past_actions: Array, costs: CostMatrix, mean_costs: Array, hiding: list[int], column: object
) -> Iterator[Doubt]:
    """Look at the rows that got the action which averts the dearest mistake.

    Parameters
    ----------
    data : Dataset
        The rows that have an outcome.
    past_actions : ndarray of shape (n_rows,)
        The number of each one's action.
    costs : CostMatrix
        Name the actions.
    mean_costs : ndarray of shape (n_classes, n_actions)
        The costs' class means, which tell the dearest mistake.
    hiding : list of int
        The actions whose outcomes are not used anyway.
    column : str
        Holds the actions.
    """
    dear_class = dearest(costs, mean_costs).actual
    action = best_actions(costs, mean_costs)[dear_class]
    got_it, is_dear = past_actions == action, data.actual == dear_class
    if action in hiding or got_it.all() or got_it.sum() < _FEWEST_ROWS:
        return

    name = text_of(action_labels(costs, data.classes)[action])
    weight = data.table_weight
    among_them, among_others = (np.average(is_dear[rows], weights=weight[rows]) for rows in (got_it, ~got_it))
    cheapest_for_them = (weight[got_it] @ mean_costs[data.actual[got_it]]).argmin()
    sign = (
        f"{column!r} is {name!r} in {row_count(data.count_in_table(got_it))}. Of those {among_them:.1%} are "
        f"{text_of(data.classes[dear_class])!r}, against {among_others:.1%} of the others."
    )
    counts = [np.bincount(is_dear[rows], minlength=2) for rows in (got_it, ~got_it)]
    is_far_safer = among_them < _FAR_SAFER * among_others and stats.fisher_exact(counts).pvalue < _LEVEL
    if is_far_safer and among_others < 1 / 2:  # else the rule is simply the wrong way round
        cause = "Their outcomes may be made up, as when a declined applicant counts as not having defaulted."
    elif np.average(got_it, weights=weight) < _FEW and find_rejecting([name]) and cheapest_for_them != action:
        cause = "They may be the few cases in which someone overruled the decision, and no guide to the rest."
    else:
        return
    remedy = f"Empty their outcomes and give {option('baseline')}, so that such rows keep {name!r}."
    yield Doubt(HIDDEN_OUTCOMES, None, f"{sign} {cause}", remedy, "If all such rows are there, with real outcomes")
