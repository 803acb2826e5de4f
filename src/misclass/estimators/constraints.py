"""What values an estimator's parameters may take.

Each class lists its own parameters in `_constraints`, and `check_parameters` runs at the start of `fit`.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from misclass.data.roles import as_names
from misclass.errors import MisclassError, require_between, require_count, require_known
from misclass.learners.user_estimators import require_classifier

# Takes a parameter's name and value, and raises a `MisclassError` unless the value is allowed.
Constraint: TypeAlias = Callable[[str, Any], None]
Constraints: TypeAlias = dict[str, Constraint]


def check_parameters(estimator: object) -> None:
    """Refuse, in one error, every parameter that breaks a constraint of the estimator's class or of a base class."""
    constraints: Constraints = {}
    for base in reversed(type(estimator).__mro__):
        constraints |= vars(base).get("_constraints", {})

    mistakes = []
    for name, constraint in constraints.items():
        try:
            constraint(name, getattr(estimator, name))
        except MisclassError as error:
            mistakes.append(str(error))
    if mistakes:
        raise MisclassError(" ".join(mistakes))


def count() -> Constraint:
    """Allow a whole number of at least 1."""
    return require_count


def between(low: float, high: float = math.inf) -> Constraint:
    """Allow a finite number from `low` to `high`, both included."""
    return lambda name, value: require_between(name, value, low, high)


def one_of(choices: Iterable[object]) -> Constraint:
    """Allow one of these. A registry is read at each check, so it may still grow."""
    return lambda name, value: require_known(name, [value], choices)


def classifier(method: str = "predict") -> Constraint:
    """Allow a scikit-learn classifier that has this method."""
    return lambda _, value: require_classifier(value, method)


def optional(constraint: Constraint) -> Constraint:
    """Allow None too."""
    return lambda name, value: None if value is None else constraint(name, value)


def name_or(names: Iterable[str], constraint: Constraint) -> Constraint:
    """Allow one of these names, or anything but text that meets the constraint."""
    return lambda name, value: (one_of(names) if isinstance(value, str) else constraint)(name, value)


def each(constraint: Constraint) -> Constraint:
    """Allow one value that meets the constraint, or a list of them."""

    def check(name: str, values: object) -> None:
        for value in as_names(values):
            constraint(name, value)

    return check
