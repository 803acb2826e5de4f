"""Encoded training rows, which is all that the engines see."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from misclass.arrays import Array

T = TypeVar("T")


@dataclass(eq=False)
class Rows:
    """Training rows, with a memory of what has been derived from them."""

    x: Array  # NaN where missing
    y: Array  # classes, numbered from 0
    weight: Array  # positive
    levels: Array  # for each column the number of category codes, or 0
    classes: int
    _memory: dict[Hashable, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, index: Array) -> "Rows":
        """Some of the rows."""
        return Rows(self.x[index], self.y[index], self.weight[index], self.levels, self.classes)

    def counts(self) -> Array:
        """The rows of each class."""
        return np.bincount(self.y, minlength=self.classes)

    def priors(self) -> Array:
        """Each class's share of the weight."""
        return np.bincount(self.y, self.weight, self.classes) / self.weight.sum()

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for all the methods that train on these rows."""
        if key not in self._memory:
            self._memory[key] = compute()
        return self._memory[key]
