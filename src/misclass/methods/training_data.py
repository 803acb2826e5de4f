"""A user's training data, checked and encoded once for any number of methods."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from misclass import size_limits
from misclass.aliases import ColumnLike, ColumnNames, NameOrColumn, SeedLike, TableLike
from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.base_rates import reweighted
from misclass.costs.matrix import CostMatrix, CostsLike, as_costs
from misclass.costs.policy import Policy, Rule
from misclass.deadlines import NEVER, Deadline
from misclass.errors import MisclassError, listing, row_count
from misclass.features.distributions import Distributions
from misclass.features.encoder import Encoder
from misclass.features.per_row import as_weights, column_names, groups_and_time
from misclass.features.rows import Rows
from misclass.features.unfamiliar import UnfamiliarShares
from misclass.names import NOT_FOUND, positions
from misclass.reading.frames import as_frame
from misclass.reading.schema import Schema


@dataclass
class TrainingData:
    """The training rows that have weight.

    Attributes
    ----------
    frame : DataFrame
        The rows as they were given.
    encoder : Encoder
        Learned from them.
    classes : ndarray of shape (n_classes,)
        The labels, sorted.
    rows : Rows
        The rows encoded, with their weights, groups and times.
    source : Schema
        How the table was written that `frame` was typed from.
    deadline : Deadline
        By when the fit should be done.
    """

    frame: pd.DataFrame
    encoder: Encoder
    classes: Array
    rows: Rows
    source: Schema = field(default_factory=Schema)
    deadline: Deadline = NEVER

    @classmethod
    def of(
        cls,
        X: TableLike,
        y: ColumnLike,
        sample_weight: NameOrColumn | None = None,
        drop: ColumnNames | None = None,
        groups: NameOrColumn | None = None,
        time: NameOrColumn | None = None,
        source: Schema | None = None,
    ) -> Self:
        """Check and encode the arguments of `fit`. The table is typed already, and `source` says from what."""
        source = source or Schema()
        frame = as_frame(X)
        labels = as_labels(y, len(frame))
        weight = as_weights(frame, sample_weight)
        group_numbers, times = groups_and_time(frame, groups, time)

        has_weight = weight > 0
        if not has_weight.all():
            frame = frame[has_weight]
        encoder = Encoder.learn(frame, [*as_names(drop), *column_names(sample_weight, groups, time)], source.types)
        frame = encoder.aligned(frame)
        class_numbers, classes = numbered(labels[has_weight])
        rows = Rows(
            encoder.encode(frame),
            class_numbers,
            weight[has_weight],
            encoder.levels,
            len(classes),
            groups=None if group_numbers is None else group_numbers[has_weight],
            time=None if times is None else times[has_weight],
        )
        return cls(frame, encoder, classes, rows, source)

    @cached_property
    def schema(self) -> Schema:
        """What later rows are read by."""
        return self.encoder.schema(self.rows.x).as_written_in(self.source)

    @cached_property
    def unfamiliar_shares(self) -> UnfamiliarShares:
        """How often each column's value is missing or rare."""
        return UnfamiliarShares.in_training(self.encoder, self.rows.x)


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
    def of(cls, training: TrainingData, costs: CostsLike | None, random_state: SeedLike | None) -> Self:
        """Line the costs up with the classes."""
        matrix = as_costs(costs, training.classes)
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
        training = replace(self.training, frame=self.training.frame.iloc[index], rows=self.rows.take(index))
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


def as_names(names: Any) -> list[Any]:
    """Turn None, one name or several into a list."""
    if names is None:
        return []
    return list(names) if pd.api.types.is_list_like(names) else [names]


def as_labels(y: ColumnLike | None, n_rows: int) -> Array:
    """Check that there is one label for each row, and give them as a flat array."""
    if y is None:
        raise MisclassError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):  # NumPy would turn a NaN among texts into the text "nan"
        has_gaps = pd.Series(y, dtype=object).isna().any()
        is_ragged = len({np.shape(label) for label in y}) > 1
        if has_gaps or is_ragged:
            raise MisclassError("y contains NaN or rows of different lengths. Give each row one label.")

    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = column_or_1d(labels, warn=True)
    if labels.shape != (n_rows,) or n_rows == 0:
        raise MisclassError(f"y needs one label for each row, but X has {n_rows} rows and y the shape {labels.shape}.")
    if n_missing := int(pd.isna(labels).sum()):
        raise MisclassError(f"y contains NaN: the label is missing in {row_count(n_missing)}. Remove such rows.")
    return labels


def numbered(labels: Array) -> tuple[Array, Array]:
    """Give each row's class as a number, and the classes in sorted order."""
    if labels.dtype.kind == "c":
        raise MisclassError("Complex data not supported: y must hold class labels.")
    class_numbers, classes = pd.factorize(labels, sort=True)
    if any(isinstance(label, float | np.floating) and not float(label).is_integer() for label in classes):
        raise MisclassError("Unknown label type: y is continuous or infinite. Classification needs class labels.")
    if len(classes) < 2:
        raise MisclassError(f"The training rows have only one class, {listing(classes)}. At least two are needed.")
    size_limits.require_at_most(len(classes), size_limits.CLASSES, "classes", "Is this the right target column?")
    return class_numbers, np.asarray(classes, dtype=labels.dtype)


def _as_seed(random_state: SeedLike | None) -> int:
    """Give a whole number of 31 bits, which every library takes."""
    if random_state is None:
        return secrets.randbits(31)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4)) >> 1
    if not isinstance(random_state, Integral):
        raise MisclassError(f"random_state must be a whole number, a generator or None, not {random_state!r}.")
    return int(random_state) % 2**31
