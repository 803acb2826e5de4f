"""Costs said back in sentences, so that a transposed matrix is noticed."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.decision.costs.formula import Formula
from misclass.decision.costs.matrix import CostMatrix, action_labels
from misclass.decision.limits import Limit


class CellIndex(NamedTuple):
    """The position of one cell in a cost matrix."""

    actual: int
    action: int


def amount(value: float) -> str:
    """Write a cost with four significant digits, and with all its whole digits where it is large."""
    if 1000 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.4g}"  # adding 0 turns -0 into 0


def best_actions(costs: CostMatrix, means: Array) -> Array:
    """Give each class's right answer: itself, or else the action that costs least for it on average."""
    return np.arange(len(means)) if costs.has_classes_as_answers else means.argmin(axis=1)


def dearest(costs: CostMatrix, means: Array) -> CellIndex:
    """Find the mistake that costs most beyond the right answer, given the costs' class means."""
    right = (np.arange(len(means)), best_actions(costs, means))
    extra = means - means[right][:, None]
    extra[right] = -np.inf
    return CellIndex(*divmod(int(extra.argmax()), means.shape[1]))


def find_cheapest_actions(means: Array) -> Array:
    """List the actions that cost least while the outcome stays the same. Doing nothing is one of them."""
    costs = means.mean(axis=0)
    return np.flatnonzero(np.isclose(costs, costs.min(), rtol=1e-9, atol=0))


def in_words(costs: CostMatrix, classes: Array, means: Array, most: int = 12, is_uplift: bool = False) -> list[str]:
    """Say what each answer costs.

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
    is_uplift : bool
        Whether the action changes the outcome. Then no answer is right or a mistake.

    Returns
    -------
    list of str
        The dearest mistake, and then the other cells that cost or gain something, largest first.
    """
    labels = [text_of(label) for label in classes]
    answers = [text_of(label) for label in action_labels(costs, classes)]
    class_names = costs.names_of(classes)
    action_names = costs.action_names(classes)

    def is_right(index: CellIndex) -> bool:
        return not is_uplift and class_names[index.actual] == action_names[index.action]

    def answer(index: CellIndex) -> str:
        if is_right(index):
            return f"{answers[index.action]!r} rightly"
        return f"{answers[index.action]!r} when the truth is {labels[index.actual]!r}"

    def price(index: CellIndex) -> str:
        cell = costs.cell(class_names[index.actual], action_names[index.action])
        if isinstance(cell, Formula) and costs.stated_as_gains and means[index] < 0:
            return f"gains {cell.negate().text}, on average {amount(-means[index])}"
        if isinstance(cell, Formula):
            return f"costs {cell.text}, on average {amount(means[index])}"
        return f"gains {amount(-cell)}" if cell < 0 else f"costs {amount(cell)}"

    def worth_saying(index: CellIndex) -> bool:
        return not is_right(index) or means[index] != 0

    cells = [CellIndex(*cell) for cell in np.ndindex(means.shape)]
    worst = max(cells, key=lambda index: abs(means[index])) if is_uplift else dearest(costs, means)
    others = [index for index in cells if index != worst and worth_saying(index)]
    others.sort(key=lambda index: -abs(means[index]))

    if is_uplift:
        sentences = [
            f"A row that gets {answers[index.action]!r} and ends as {labels[index.actual]!r} {price(index)}."
            for index in [worst, *others[:most]]
        ]
    else:
        sentences = [f"The dearest mistake is answering {answer(worst)}: it {price(worst)}."]
        sentences += [f"Answering {answer(index)} {price(index)}." for index in others[:most]]
    if len(others) > most:
        sentences.append(f"The other {len(others) - most:,} cells are no larger.")
    if costs.stated_as_gains:
        sentences.append("The values were given as gains, so each cost here is a gain with its sign changed.")
    return sentences


def percent(share: float) -> str:
    """Write a share with three significant digits, so that a rare class does not become 0%."""
    return f"{share * 100:.3g}%"


def shares_in_words(shares: Mapping[str, float]) -> str:
    """List classes or actions with their shares."""
    return ", ".join(f"{name!r} {percent(share)}" for name, share in shares.items())


def limit_in_words(limit: Limit) -> str:
    """Say what a limit allows."""
    action = text_of(limit.action)
    if limit.share is not None:
        return f"At most {percent(limit.share)} of the rows get {action!r}."
    per = "" if limit.per is None else f" for every {limit.per:,} rows"
    if limit.budget is None:
        return f"At most {limit.count:,} get {action!r}{per}."
    return f"At most {amount(limit.budget)} is spent on {action!r}{per}, at {limit.spend} a row."


def use_in_words(limit: Limit, use_per_row: float) -> str:
    """Say how much of a limit is used, in the limit's own terms."""
    return percent(use_per_row) if limit.per is None else amount(use_per_row * limit.per)
