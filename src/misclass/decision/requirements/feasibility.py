"""Refusing, before any training, requirements that even a model which knew every outcome could not meet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.decision.allocation.signed_prices import SignedConstraint
from misclass.decision.limits import Limit
from misclass.decision.requirements.prices import as_constraint
from misclass.decision.requirements.requirement import Requirement
from misclass.decision.rules.enforcement import binding_rules, forbidden_by
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import TodaysRule, room_per_open_row
from misclass.errors import MisclassError

Term = Requirement | Limit | HardRule
_INFEASIBLE = 2  # as a status of `linprog`


def require_attainable(
    terms: Sequence[Term],
    frame: pd.DataFrame,
    actual: Array,
    weight: Array,
    classes: Array,
    actions: Array,
    todays_rule: TodaysRule | None = None,
) -> None:
    """Refuse terms that no choice of actions for these rows can meet, and name only those that conflict.

    Rows of one class that the same rules bind are alike here, so the linear program is tiny. Budgets are left out.
    """
    if not any(isinstance(term, Requirement) for term in terms):
        return
    rules = [term for term in terms if isinstance(term, HardRule)]
    kinds, kind_of_row = np.unique(np.column_stack([actual, binding_rules(rules, frame)]), axis=0, return_inverse=True)
    labels, binds = kinds[:, 0], kinds[:, 1:].astype(bool)
    shares = np.bincount(kind_of_row, weight) / weight.sum()

    constraints: dict[Term, SignedConstraint] = {}
    for term in terms:
        if isinstance(term, Requirement):
            known = np.eye(len(classes))[labels]
            constraints[term] = as_constraint(term, known, labels, shares, classes, actions, todays_rule)
        elif isinstance(term, Limit) and term.budget is None and (action := positions([term.action], actions)[0]) >= 0:
            ones = np.ones(len(labels))
            constraints[term] = SignedConstraint(action, ones, ones, room_per_open_row(todays_rule, term, mean_use=1))

    def can_hold(some: list[Term]) -> bool:
        forbidden = forbidden_by(rules, binds & np.array([rule in some for rule in rules], bool), actions)
        return _is_feasible([constraints[term] for term in some if term in constraints], shares, forbidden)

    conflicting = list(terms)
    if can_hold(conflicting):
        return
    for term in terms:
        if not can_hold(others := [other for other in conflicting if other is not term]):
            conflicting = others
    kept = " beside the rows that keep today's action" if todays_rule and todays_rule.kept_shares else ""
    raise MisclassError(
        f"No model can meet {terms_in_words(conflicting)}{kept}: on this table that is impossible even with every "
        "outcome known. Relax a requirement."
    )


def unmet_error(terms: Sequence[Term]) -> MisclassError:
    """Word the error for terms that a perfect model might meet, but this one does not."""
    return MisclassError(
        f"This model cannot meet {terms_in_words(terms)}. On rows that it had not seen, it does not tell "
        "the rows apart well enough. Relax a requirement."
    )


def terms_in_words(terms: Sequence[Term]) -> str:
    """Name requirements, limits and rules, each kind together."""
    phrases = []
    for kind, noun in ((Requirement, "requirement"), (Limit, "limit"), (HardRule, "rule")):
        if texts := [str(term) for term in terms if isinstance(term, kind)]:
            phrases.append(f"the {noun}{'s' * (len(texts) > 1)} {', '.join(map(repr, texts))}")
    return " together with ".join(phrases)


def _is_feasible(constraints: list[SignedConstraint], weight: Array, forbidden: Array) -> bool:
    if not constraints:
        return True
    n_rows, n_actions = forbidden.shape
    solution = linprog(
        np.zeros(forbidden.size),
        A_ub=[np.outer(weight * each.counted, np.arange(n_actions) == each.action).ravel() for each in constraints],
        b_ub=[each.capacity for each in constraints],
        A_eq=sparse.kron(sparse.eye_array(n_rows), np.ones((1, n_actions))),
        b_eq=np.ones(n_rows),
        bounds=np.column_stack([np.zeros(forbidden.size), ~forbidden.ravel()]),
    )
    return bool(solution.status != _INFEASIBLE)
