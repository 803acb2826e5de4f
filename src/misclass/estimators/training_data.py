"""A user's training data, checked and encoded once for any number of methods."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from misclass._utils.aliases import SeedLike
from misclass._utils.arrays import Array
from misclass._utils.deadlines import NEVER, Deadline
from misclass._utils.names import NOT_FOUND, positions
from misclass.data.checks.unfamiliar import UnfamiliarShares
from misclass.data.dataset import Dataset
from misclass.data.features.distributions import Distributions
from misclass.data.features.encoder import Encoder
from misclass.data.rows import Rows
from misclass.decision import arithmetic
from misclass.decision.base_rates import reweighted
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import CostMatrix, CostsLike, as_costs
from misclass.decision.policy import Policy
from misclass.errors import MisclassError, listing
from misclass.io.schema import Schema


@dataclass
class TrainingData:
    """A dataset, encoded.

    Attributes
    ----------
    data : Dataset
        The rows as they were given.
    frame : DataFrame
        Its columns, under the names that the encoder has for them.
    encoder : Encoder
        Learned from them.
    classes : ndarray of shape (n_classes,)
        The labels, sorted.
    rows : Rows
        The rows encoded, with their weights, groups and times.
    deadline : Deadline
        By when the fit should be done.
    """

    data: Dataset
    frame: pd.DataFrame
    encoder: Encoder
    classes: Array
    rows: Rows
    deadline: Deadline = NEVER

    @classmethod
    def encode(cls, data: Dataset) -> Self:
        """Learn how to encode a dataset, and encode it."""
        if data.groups is not None and data.time is not None:
            raise MisclassError("Folds in time order cannot be grouped. Give groups or time, not both.")
        encoder = Encoder.learn(data.X, data.not_learned, data.schema.types)
        frame = encoder.align(data.X)
        weight = np.ones(len(data)) if data.weight is None else data.weight
        x = encoder.encode(frame)
        rows = Rows(x, data.actual, weight, encoder.levels, len(data.classes), data.groups, data.time)
        return cls(data, frame, encoder, data.classes, rows)

    @cached_property
    def schema(self) -> Schema:
        """What later rows are read by."""
        return self.encoder.schema(self.rows.x).as_written_in(self.data.schema)

    @cached_property
    def unfamiliar_shares(self) -> UnfamiliarShares:
        """How often each column's value is missing or rare."""
        return UnfamiliarShares.in_training(self.encoder, self.rows.x, self.data.sampling_weight)


@dataclass
class Problem:
    """Training data with one method's costs and seed.

    Attributes
    ----------
    training : TrainingData
        The rows.
    costs : CostMatrix
        The costs by name.
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        The rows' costs.
    mean_costs : ndarray of shape (n_classes, n_actions)
        Their class means.
    seed : int
        The root of the method's random numbers.
    """

    training: TrainingData
    costs: CostMatrix
    table: Array
    mean_costs: Array
    seed: int

    @classmethod
    def of(
        cls, training: TrainingData, costs: CostsLike | None, random_state: SeedLike | None, is_uplift: bool = False
    ) -> Self:
        """Line the costs up with the classes."""
        matrix = as_costs(costs, training.classes, training.frame, is_uplift)
        table = matrix.to_array(training.classes, training.frame)
        mean_costs = arithmetic.class_means(table, training.rows.y, training.rows.weight)
        return cls(training, matrix, table, mean_costs, _as_seed(random_state))

    @property
    def rows(self) -> Rows:
        """The encoded rows."""
        return self.training.rows

    def policy(self, rule: Rule) -> Policy:
        """Give the policy that applies a rule to these costs."""
        return Policy(rule, self.costs, self.training.classes, self.mean_costs, self.rows.priors())

    def take(self, index: Array) -> Self:
        """Select some of the rows."""
        data = self.training.data.take(index)
        training = replace(self.training, data=data, frame=self.training.frame.iloc[index], rows=self.rows.take(index))
        return replace(self, training=training, table=arithmetic.of_rows(self.table, index))

    def at_true_shares(self, shares: Array) -> Self:
        """Give the same problem with row weights under which each class has its true share."""
        rows = replace(self.rows, weight=reweighted(self.rows.weight, self.rows.y, shares))
        return replace(self, training=replace(self.training, rows=rows))

    def distributions(self, shares: Array | None) -> Distributions:
        """Sum up the columns as they will be in use, where the classes have these true shares."""
        encoder = self.training.encoder
        indices = positions(self.costs.columns, [column.name for column in encoder.used]) if self.costs.columns else []
        cost_columns = [name for name, index in zip(self.costs.columns, indices, strict=True) if index == NOT_FOUND]

        def learn() -> Distributions:
            weight = reweighted(self.rows.weight, self.rows.y, shares)
            return Distributions.learn(encoder, self.rows, weight, self.training.frame, cost_columns)

        return self.rows.remember(("distributions", *cost_columns, None if shares is None else tuple(shares)), learn)

    def class_costs(self, method: str, given: Mapping[Any, float] | None = None) -> Array:
        """Give a positive cost for each class, relative to the largest.

        Parameters
        ----------
        method : str
            Who needs them, for the error.
        given : mapping, optional
            `{class: cost}`, in place of the sums of the rows of the matrix.

        Returns
        -------
        ndarray of shape (n_classes,)
            In the order of the classes.
        """
        classes = self.training.classes
        if given is None:
            costs = arithmetic.class_costs(self.mean_costs)
        else:
            costs = arithmetic.unit_free(by_class(given, classes, "class_costs"))
        return arithmetic.require_positive(costs, classes, method)


def by_class(numbers: Mapping[Any, float], classes: Array, argument: str) -> Array:
    """Put the numbers of a `{class: number}` argument in the order of the classes."""
    error = MisclassError(f"{argument} must map each of {listing(classes)} to a number.")
    try:
        mapping = dict(numbers)
        values = np.array(list(mapping.values()), float)
    except (TypeError, ValueError):
        raise error from None
    indices = positions(classes, mapping)
    if min(indices) < 0 or not np.isfinite(values).all():
        raise error
    return values[indices]


def _as_seed(random_state: SeedLike | None) -> int:
    """Give a whole number of 31 bits, which every library takes."""
    if random_state is None:
        return secrets.randbits(31)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4)) >> 1
    if not isinstance(random_state, Integral):
        raise MisclassError(f"random_state must be a whole number, a generator or None, not {random_state!r}.")
    return int(random_state) % 2**31
