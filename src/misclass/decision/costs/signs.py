"""Noticing gains that were given as costs, under which a model would choose the worst action every time."""

from collections.abc import Sequence

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import loose

# Where the answers are not classes, only their names can tell which one is right for a class.
_GOOD_CLASSES = "good legit legitimate genuine repaid paid fully_paid solvent safe benign normal ham"
_BAD_CLASSES = "bad fraud fraudulent default defaulted charged_off insolvent malicious spam defect defective faulty"
_ACCEPTING = "approve approved accept accepted allow grant lend pass"
_REJECTING = "decline declined reject rejected deny refuse block"

_FIX = "If the values are gains, write profit in the corner of the matrix, or change all their signs."
_FIX_OF_GAINS = "The values are headed as gains. If they are costs, take that word out."


def explain_reversed_signs(classes: list[str], actions: list[str], matrix: Array, stated_as_gains: bool) -> str | None:
    """Say why a matrix must hold gains in place of costs, if every mistake pays. None if not."""
    extra_costs = _compute_extra_costs(classes, actions, matrix)
    if not extra_costs or max(extra_costs.values()) > 0 or min(extra_costs.values()) == 0:
        return None
    actual, wrong, right = min(extra_costs, key=extra_costs.__getitem__)
    return (
        f"Under these costs no mistake costs more than the right answer: when the truth is {actual!r}, answering "
        f"{wrong!r} is cheaper than {right!r}. That would reverse the decisions. "
        f"{_FIX_OF_GAINS if stated_as_gains else _FIX}"
    )


def explain_doubtful_signs(classes: list[str], actions: list[str], matrix: Array) -> str | None:
    """Say why a matrix may hold gains in place of costs. None if nothing speaks for that."""
    extra_costs = _compute_extra_costs(classes, actions, matrix)
    accepting = _find_named(actions, _ACCEPTING)
    if extra_costs:
        if np.mean([extra < 0 for extra in extra_costs.values()]) <= 0.5:
            return None
        sign = "Most mistakes cost less than the right answer"
    elif matrix.max() <= 0 and matrix.min() < 0:
        sign = "No cost is positive, and a negative cost is a gain"
    elif (
        accepting and _find_named(actions, _REJECTING) and -matrix[:, accepting].min() > matrix[:, accepting].max() > 0
    ):
        sign = f"A negative cost is a gain, so {actions[accepting[0]]!r} gains more on one class than it loses on any"
    else:
        return None
    return f"{sign}. {_FIX}"


def find_rejecting(actions: Sequence[str]) -> list[int]:
    """List the actions whose names say that they turn a row away."""
    return _find_named(actions, _REJECTING)


def _compute_extra_costs(classes: list[str], actions: list[str], matrix: Array) -> dict[tuple[str, str, str], float]:
    """Give what each known mistake costs beyond the right answer, by class, wrong answer and right answer."""
    everyone = range(len(classes))
    if actions[: len(classes)] == classes:
        mistakes = [(actual, wrong, actual) for actual in everyone for wrong in everyone if wrong != actual]
    else:
        good, bad = _find_named(classes, _GOOD_CLASSES), _find_named(classes, _BAD_CLASSES)
        if len(classes) == 2:  # then one name tells both
            good, bad = good or [1 - index for index in bad], bad or [1 - index for index in good]
        pairs = [(yes, no) for yes in _find_named(actions, _ACCEPTING) for no in _find_named(actions, _REJECTING)]
        mistakes = [(actual, no, yes) for actual in good for yes, no in pairs if bad]
        mistakes += [(actual, yes, no) for actual in bad for yes, no in pairs]
    return {
        (classes[actual], actions[wrong], actions[right]): float(matrix[actual, wrong] - matrix[actual, right])
        for actual, wrong, right in mistakes
    }


def _find_named(names: Sequence[str], words: str) -> list[int]:
    return [index for index, name in enumerate(names) if loose(name).replace(" ", "_") in words.split()]
