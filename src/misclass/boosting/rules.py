"""The boosting rules, as the table in `docs/methods.md` has them.

With D the weights and m = +1 for a right vote and -1 for a wrong one, every rule has

    r = sum(above * D * m) / sum(below * D),    alpha = ln((1 + r) / (1 - r)) / 2,
    D <- D * factor * exp(-(alpha * rate + fixed_rate) * m).

A rule gives those terms for the four kinds of row, from their cost `c` and whether the vote was `wrong`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from misclass.arrays import Array

POSITIVE = np.array([False, False, True, True])
WRONG = np.array([False, True, False, True])


class Terms(NamedTuple):
    """The defaults are AdaBoost."""

    above: Array | float = 1.0
    below: Array | float = 1.0
    factor: Array | float = 1.0
    rate: Array | float = 1.0
    fixed_rate: Array | float = 0.0


def _beta(c: Array) -> Array:
    return np.where(WRONG, 1 + c, 1 - c) / 2


def _k(c: Array) -> Array:
    return np.where(POSITIVE & WRONG, 1, c[~POSITIVE][0])


RULES: dict[str, Callable[[Array], Terms]] = {
    "adaboost": lambda c: Terms(),
    "adacost": lambda c: Terms(above=_beta(c), rate=_beta(c)),
    "csb1": lambda c: Terms(factor=_k(c), rate=0, fixed_rate=1),
    "csb2": lambda c: Terms(factor=_k(c)),
    "adac1": lambda c: Terms(above=c, rate=c),
    "adac2": lambda c: Terms(above=c, below=c, factor=c),
    "adac3": lambda c: Terms(above=c**2, below=c, factor=c, rate=c),
}


def terms(rule: str, negative_cost: float) -> Array:
    """The rule as a table of term by kind of row, where the kind is `2 * positive + wrong`."""
    return np.array([np.zeros(4) + term for term in RULES[rule](np.where(POSITIVE, 1.0, negative_cost))])
