"""Posing a method its problem: all that can be checked before it trains."""

from typing import TYPE_CHECKING

from misclass.arrays import Array
from misclass.costs.base_rates import as_base_rates, true_shares
from misclass.costs.limits import as_limits, require_actions, require_rates
from misclass.costs.policy import Rule, require_actions_taken
from misclass.errors import MisclassError
from misclass.methods.training_data import Problem, TrainingData

if TYPE_CHECKING:
    from misclass.methods.base import CostClassifier


def problem_for(model: "CostClassifier", training: TrainingData) -> Problem:
    """Check that an estimator suits the data and its costs, and give what it is to learn."""
    problem = Problem.of(training, model.costs, model.random_state)
    _require_suitable(model, problem)
    shares = stated_shares(model, problem)
    if shares is not None and model._rule is Rule.TRAINED:
        return problem.at_true_shares(shares)  # its outputs are no probabilities that could be corrected later
    return problem


def stated_shares(model: "CostClassifier", problem: Problem) -> Array | None:
    """Give each class's true share by the estimator's `base_rates`; None if it has none."""
    base_rates = as_base_rates(model.base_rates)
    if not base_rates:
        return None
    return true_shares(base_rates, problem.training.classes, problem.rows.priors(), problem.costs.classes)


def _require_suitable(model: "CostClassifier", problem: Problem) -> None:
    if not model._names_its_actions:
        require_actions_taken(model._rule, problem.costs, type(model).__name__)
    limits = as_limits(model.limits)
    require_actions(limits, problem.costs.actions)
    require_rates(limits)
    for limit in limits:
        limit.use(problem.training.frame)

    n_classes = problem.rows.n_classes
    if model._two_classes_only and n_classes > 2:
        raise MisclassError(
            f"Only binary classification is supported by {type(model).__name__}, and there are {n_classes} "
            "classes. These methods take any number: auto, min-risk-gbdt and the other min-risk methods, gbse, "
            "metacost, rescale, threshold-moving and soft-ensemble."
        )
