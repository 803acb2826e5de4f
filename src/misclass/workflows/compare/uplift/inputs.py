"""Checking a trial or a log, and filling its ledger."""

from dataclasses import replace

import numpy as np

from misclass._utils.names import is_among
from misclass._utils.seeds import derive
from misclass._utils.spelling import option, option_name
from misclass.data.checks.after_action import Imbalance, check_balance
from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.data.propensities import require_matching_propensities, require_taken
from misclass.data.roles import number_actions
from misclass.decision.action_log import ActionLog, find_tried
from misclass.decision.costs.describe import find_cheapest_actions
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.errors import MisclassError, listing
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.uplift.blend import MEMBERS, UpliftLearner
from misclass.learners.uplift.chances import estimate_chances, with_time_as_feature
from misclass.learners.validation import EFFORTS
from misclass.workflows.case import Case
from misclass.workflows.logged_actions import allow_for_missing_outcomes, rows_as_decided
from misclass.workflows.options import CompareOptions


def require_uplift_options(options: CompareOptions) -> None:
    """Refuse what a comparison with uplift lacks, or cannot use."""
    uplift = option("uplift", True)
    if options.taken is None:
        raise MisclassError(f"{uplift} learns from the action that each row got. Name it with {option('taken')}.")
    if options.costs is None:
        raise MisclassError(f"{uplift} needs the costs of each class under each action. Give {option('costs')}.")
    if options.scores is not None:
        raise MisclassError(
            f"Scores say nothing of what an action changes, so {uplift} takes no {option_name('scores')}. Leave that "
            f"out, and the column is learned from. Or give the actions that follow from it as {option('baseline')}."
        )


def check_log(table: Dataset, costs: CostMatrix) -> Dataset:
    """Refuse actions whose outcomes the table does not show. Without a baseline, today's rule is what was done."""
    assert table.taken is not None
    actions = action_labels(costs, table.labelled().classes)
    taken = number_actions(table.taken, actions)
    require_taken(taken[taken >= 0], actions, table.taken.name)
    if len(hiding := np.delete(actions, np.unique(taken[table.has_outcome]))):
        raise MisclassError(
            f"No row that got {listing(hiding)} has an outcome, so nothing shows what that action does. If it only "
            f"hides the outcome, as declining a loan does, leave out {option('uplift', True)}. If not, fill them in."
        )
    table = allow_for_missing_outcomes(table, taken)
    return table if table.baseline is not None else replace(table, baseline=table.taken)


def with_action_log(
    case: Case, encoder: Encoder, options: CompareOptions, trusts_the_model: bool
) -> tuple[Case, Imbalance]:
    """Estimate the chances and the outcomes behind the doubly robust ledger, once for all methods and out of fold."""
    data, n_actions, seed = case.data, len(case.actions), derive(options.seed, "ledger")
    assert case.current is not None
    taken = case.taken
    rules = [] if np.array_equal(case.current, taken) else [case.current]
    rows = replace(rows_as_decided(data, encoder, rules, n_actions), y=case.actual, n_classes=len(case.classes))

    chances = estimate_chances(rows, taken, n_actions, seed, data.propensity)
    if data.propensity is not None:
        is_tried = find_tried(taken, chances, data.propensity)
        require_matching_propensities(taken, data.propensity, case.weight, case.actions, is_tried)
    folds = CrossFitting(with_time_as_feature(rows), EFFORTS["low" if options.time_limit else options.effort], seed)
    modelled = UpliftLearner(folds, taken, chances, data.propensity).blend(list(MEMBERS)).validated
    log = replace(ActionLog.of(taken, chances, data.propensity, modelled), trusts_the_model=trusts_the_model)

    in_formulas = case.formula_columns
    unread = tuple(name for name in data.not_learned if not is_among(name, in_formulas))
    cheapest = find_cheapest_actions(case.mean_costs)
    imbalance = check_balance(replace(data, not_learned=unread), taken, case.actions, cheapest, in_formulas)
    data = replace(data, chances=chances, class_estimates=log.class_estimates(case.actual))
    return replace(case, data=data, log=log), imbalance
