"""What a fitted model is, and the simplest ones."""

from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.storable import storable


class Model(Protocol):
    """Anything fitted that gives class probabilities for encoded rows."""

    def probabilities(self, x: Array) -> Array:
        """Turn features of shape (n_rows, n_features) into probabilities of shape (n_rows, n_classes)."""


@storable("average")
@dataclass
class Average:
    """The mean of several models."""

    members: list[Model]

    def probabilities(self, x: Array) -> Array:
        """Give the mean of the members' probabilities."""
        total = reduce(np.add, (member.probabilities(x) for member in self.members))
        return total / len(self.members)


@storable("constant")
@dataclass
class Constant:
    """The same probabilities for every row: by class, or by class and action."""

    priors: Array

    def probabilities(self, x: Array) -> Array:
        """Give the priors for each row."""
        return self.priors[None].repeat(len(x), axis=0)
