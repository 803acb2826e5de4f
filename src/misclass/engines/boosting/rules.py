"""The boosting rules, as the table in `docs/methods.md` has them.

With D the weights and m = +1 for a right vote and -1 for a wrong one, every rule has

    r = sum(above * D * m) / sum(below * D),    alpha = ln((1 + r) / (1 - r)) / 2,
    D <- D * factor * exp(-(alpha * rate + fixed_rate) * m).

The terms depend only on a row's *kind*: its class, and whether the vote on it was wrong. A rule gives them for the
four kinds, from the cost `c` of each kind's class, which is 1 for the positive class and C_N for the negative one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array

# A row's kind is `2 * positive + wrong`.
N_KINDS = 4
RIGHT_NEGATIVE = 0
WRONG_NEGATIVE = 1
RIGHT_POSITIVE = 2
WRONG_POSITIVE = 3
_IS_POSITIVE = np.array([False, False, True, True])
_IS_WRONG = np.array([False, True, False, True])

_ONES = np.ones(N_KINDS)
_ZEROS = np.zeros(N_KINDS)


class Terms(NamedTuple):
    """The terms of the formulas above, each with a number for each kind of row. The defaults are AdaBoost."""

    above: Array = _ONES
    below: Array = _ONES
    factor: Array = _ONES
    rate: Array = _ONES
    fixed_rate: Array = _ZEROS


def _beta(c: Array) -> Array:
    """AdaCost's cost adjustment."""
    return np.where(_IS_WRONG, 1 + c, 1 - c) / 2


def _k(c: Array) -> Array:
    """The factor of CSB1 and CSB2: 1 for a missed positive, and C_N for all other rows."""
    negative_cost = c[RIGHT_NEGATIVE]
    return np.where(_IS_POSITIVE & _IS_WRONG, 1, negative_cost)


RULES: dict[str, Callable[[Array], Terms]] = {
    "adaboost": lambda c: Terms(),
    "adacost": lambda c: Terms(above=_beta(c), rate=_beta(c)),
    "csb1": lambda c: Terms(factor=_k(c), rate=_ZEROS, fixed_rate=_ONES),
    "csb2": lambda c: Terms(factor=_k(c)),
    "adac1": lambda c: Terms(above=c, rate=c),
    "adac2": lambda c: Terms(above=c, below=c, factor=c),
    "adac3": lambda c: Terms(above=c**2, below=c, factor=c, rate=c),
}


def compute_terms(rule: str, negative_cost: float) -> Terms:
    """Work out a rule's terms.

    Parameters
    ----------
    rule : str
        A key of `RULES`.
    negative_cost : float
        C_N, the cost of a false alarm where a missed positive costs 1.

    Returns
    -------
    Terms
        What `loop.boost` takes.
    """
    return RULES[rule](np.where(_IS_POSITIVE, 1.0, float(negative_cost)))
