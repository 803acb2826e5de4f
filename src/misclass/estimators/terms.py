"""Checking an estimator's hard rules and requirements against its training table."""

from typing import Any

import pandas as pd

from misclass._utils.arrays import Array
from misclass.decision.base_rates import reweighted
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import action_labels
from misclass.decision.limits import as_limits
from misclass.decision.policy import Policy
from misclass.decision.requirements.feasibility import Term, require_attainable, terms_in_words
from misclass.decision.requirements.requirement import as_requirements, require_known_names
from misclass.decision.rules.enforcement import enforce
from misclass.decision.rules.hard_rule import as_hard_rules, require_rule_actions
from misclass.errors import MisclassError
from misclass.estimators.training_data import Problem


def require_usable_terms(model: Any, problem: Problem, true_shares: Array | None) -> None:
    """Refuse, before any training, rules and requirements that do not fit the table or cannot hold."""
    rules, requirements = as_hard_rules(model.never), as_requirements(model.require)
    if not (rules or requirements):
        return
    training, rows = problem.training, problem.rows
    actions = action_labels(problem.costs, training.classes)
    require_rule_actions(rules, problem.costs.actions)
    enforce(rules, training.frame, actions)
    require_known_names(requirements, training.classes, actions, model._is_uplift)
    if requirements and model._names_its_actions and problem.costs.other_actions:
        raise MisclassError("It gives answers and no probabilities, so it cannot be held to the requirements.")
    if model._rule is not Rule.MEAN_RISK:  # the constant is the yardstick, even where it cannot meet them
        terms: list[Term] = [*requirements, *as_limits(model.limits), *rules]
        weight = reweighted(rows.weight, rows.y, true_shares)
        require_attainable(terms, training.frame, rows.y, weight, training.classes, actions, training.data.todays_rule)


def warn_of_terms(policy: Policy, frame: pd.DataFrame) -> list[str]:
    """Say where a fitted model's rules may not do what was meant, and if it is a constant that misses a requirement."""
    warnings = [warning for rule in policy.never for warning in rule.warnings(frame)]
    if policy.rule is Rule.MEAN_RISK and not policy.meets_requirements():
        warnings.append(f"No single action meets {terms_in_words(policy.requirements)}, so this model does not.")
    return warnings
