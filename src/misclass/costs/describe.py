"""Costs said back in sentences, so that a transposed matrix is noticed."""

from typing import NamedTuple

import numpy as np

from misclass.arrays import Array
from misclass.costs.arithmetic import regrets
from misclass.costs.matrix import CostMatrix
from misclass.names import text_of


class Outcome(NamedTuple):
    """One cell of a matrix."""

    actual: int
    action: int


def amount(value: float) -> str:
    """Write a cost with four significant digits, and with all its whole digits where it is large."""
    if 1000 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.4g}"  # adding 0 turns -0 into 0


def dearest(matrix: Array) -> Outcome:
    """Find the mistake that costs most beyond the right answer."""
    is_right = np.eye(len(matrix), dtype=bool)
    extra = np.where(is_right, -np.inf, regrets(matrix))
    return Outcome(*divmod(int(extra.argmax()), len(matrix)))


def in_words(costs: CostMatrix, classes: Array, means: Array, most: int = 12) -> list[str]:
    """Say what the outcomes cost.

    Parameters
    ----------
    costs : CostMatrix
        The costs by name.
    classes : ndarray of shape (n_classes,)
        The labels.
    means : ndarray of shape (n_classes, n_actions)
        The costs' class means.
    most : int
        The most sentences after the first.

    Returns
    -------
    list of str
        The dearest mistake, and then the other cells that cost or gain something, largest first.
    """
    labels = [text_of(label) for label in classes]
    names = costs.names_of(classes)
    cells = costs.to_dict()

    def answer(outcome: Outcome) -> str:
        if outcome.actual == outcome.action:
            return f"{labels[outcome.action]!r} rightly"
        return f"{labels[outcome.action]!r} when the truth is {labels[outcome.actual]!r}"

    def price(outcome: Outcome) -> str:
        cell = cells[names[outcome.actual]][names[outcome.action]]
        if isinstance(cell, str):
            return f"costs {cell}, on average {amount(means[outcome])}"
        return f"gains {amount(-cell)}" if cell < 0 else f"costs {amount(cell)}"

    def worth_saying(outcome: Outcome) -> bool:
        return outcome.actual != outcome.action or means[outcome] != 0

    worst = dearest(means)
    outcomes = [Outcome(*cell) for cell in np.ndindex(means.shape)]
    others = [outcome for outcome in outcomes if outcome != worst and worth_saying(outcome)]
    others.sort(key=lambda outcome: -abs(means[outcome]))

    sentences = [f"The dearest mistake is answering {answer(worst)}: it {price(worst)}."]
    sentences += [f"Answering {answer(outcome)} {price(outcome)}." for outcome in others[:most]]
    if len(others) > most:
        sentences.append(f"The other {len(others) - most:,} cells are no larger.")
    return sentences
