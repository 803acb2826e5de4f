"""Costs said back in sentences, so that a transposed matrix is noticed."""

import numpy as np

from misclass.arrays import Array
from misclass.costs.arithmetic import regrets
from misclass.costs.matrix import CostMatrix
from misclass.names import positions, text_of


def amount(value: float) -> str:
    """A cost with four significant digits, and more where it is a large whole amount."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"


def dearest(matrix: Array) -> tuple[int, int]:
    """The actual and predicted class of the mistake that costs most beyond the right answer."""
    extra = np.where(np.eye(len(matrix), dtype=bool), -np.inf, regrets(matrix))
    actual, predicted = divmod(int(extra.argmax()), len(matrix))
    return actual, predicted


def in_words(costs: CostMatrix, classes: Array, means: Array, most: int = 12) -> list[str]:
    """The dearest mistake, then the other cells that cost or gain something."""
    names = [text_of(name) for name in classes]
    own, cells = [costs.classes[place] for place in positions(names, costs.classes)], costs.to_dict()

    def price(i: int, j: int) -> str:
        if isinstance(cell := cells[own[i]][own[j]], str):
            return f"costs {cell}, on average {amount(means[i, j])}"
        return f"gains {amount(-cell)}" if cell < 0 else f"costs {amount(cell)}"

    def answer(i: int, j: int) -> str:
        return f"{names[j]!r} rightly" if i == j else f"{names[j]!r} when the truth is {names[i]!r}"

    worst = dearest(means)
    others = [(i, j) for i, j in np.ndindex(means.shape) if (i, j) != worst and (i != j or means[i, j])]
    others.sort(key=lambda cell: -abs(means[cell]))
    sentences = [f"The dearest mistake is answering {answer(*worst)}: it {price(*worst)}."]
    sentences += [f"Answering {answer(i, j)} {price(i, j)}." for i, j in others[:most]]
    return sentences + [f"The other {len(others) - most:,} cells are no larger."] * (len(others) > most)
