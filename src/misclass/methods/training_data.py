"""A user's training data, checked and encoded once for any number of methods."""

import secrets
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from misclass import size_limits
from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.matrix import CostMatrix, as_costs
from misclass.errors import MisclassError, listing
from misclass.features.encoder import Encoder
from misclass.features.rows import Rows
from misclass.names import positions
from misclass.reading.frames import as_frame


@dataclass
class TrainingData:
    """The rows that have weight."""

    frame: pd.DataFrame
    encoder: Encoder
    classes: Array
    rows: Rows

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None, drop: Any = None) -> "TrainingData":
        """Check and encode."""
        frame = as_frame(X)
        labels = as_labels(y, len(frame))
        weight = _weights(sample_weight, len(frame))
        if not (kept := weight > 0).all():
            frame, labels, weight = frame[kept], labels[kept], weight[kept]
        encoder = Encoder.learn(frame, as_names(drop))
        frame = encoder.aligned(frame)
        codes, classes = numbered(labels)
        return cls(frame, encoder, classes, Rows(encoder.encode(frame), codes, weight, encoder.levels, len(classes)))


@dataclass
class Problem:
    """Training rows with one method's costs and seed."""

    training: TrainingData
    costs: CostMatrix
    table: Array  # [row, actual, predicted]
    matrix: Array  # its class means
    seed: int

    @classmethod
    def of(cls, training: TrainingData, costs: Any, random_state: Any) -> "Problem":
        """Line the costs up with the classes."""
        named = as_costs(costs, training.classes)
        table = named.to_array(training.classes, training.frame)
        matrix = arithmetic.class_means(table, training.rows.y, training.rows.weight)
        return cls(training, named, table, matrix, _seed(random_state))

    @property
    def rows(self) -> Rows:
        """The encoded rows."""
        return self.training.rows

    def class_costs(self, method: str, given: Any = None) -> Array:
        """A positive cost for each class: from a `{class: cost}` mapping, or else its row's sum."""
        costs, classes = arithmetic.class_costs(self.matrix), self.training.classes
        if given is not None:
            try:
                places, values = positions(classes, dict(given)), np.array(list(dict(given).values()), float)
            except (TypeError, ValueError):
                places = [-1]
            if min(places) < 0 or not np.isfinite(values).all():
                raise MisclassError(f"class_costs must map each of {listing(classes)} to a number.")
            costs = arithmetic.unit_free(values[places])
        return arithmetic.require_positive(costs, classes, method)


def as_names(names: Any) -> list[Any]:
    """None, one name or several, as a list."""
    return [] if names is None else list(names) if pd.api.types.is_list_like(names) else [names]


def as_labels(y: Any, rows: int) -> Array:
    """The labels as a flat array with one for each row."""
    if y is None:
        raise MisclassError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and (pd.Series(y, dtype=object).isna().any() or len(set(map(np.shape, y))) > 1):
        raise MisclassError("y contains NaN or rows of different lengths. Give each row one label.")
    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = column_or_1d(labels, warn=True)
    if labels.ndim != 1 or len(labels) != rows or not rows:
        raise MisclassError(f"y needs one label for each row, but X has {rows} rows and y the shape {labels.shape}.")
    if missing := int(pd.isna(labels).sum()):
        raise MisclassError(f"y contains NaN: {missing:,} rows have no label. Remove those rows.")
    return labels


def numbered(labels: Array) -> tuple[Array, Array]:
    """Each row's class as a number, and the classes in sorted order."""
    if labels.dtype.kind == "c":
        raise MisclassError("Complex data not supported: y must hold class labels.")
    codes, classes = pd.factorize(labels, sort=True)
    if any(isinstance(name, float | np.floating) and not float(name).is_integer() for name in classes):
        raise MisclassError("Unknown label type: y is continuous or infinite. Classification needs class labels.")
    if len(classes) < 2:
        raise MisclassError(f"The training rows have only one class, {listing(classes)}. At least two are needed.")
    size_limits.require_at_most(len(classes), size_limits.CLASSES, "classes", "Is this the right target column?")
    return codes, np.asarray(classes, dtype=labels.dtype)


def _weights(sample_weight: Any, rows: int) -> Array:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weight = np.asarray(sample_weight).astype(float)
    except (TypeError, ValueError):
        weight = np.array([])
    if weight.shape != (rows,) or not np.isfinite(weight).all() or weight.min() < 0 or not weight.any():
        raise MisclassError(
            f"sample_weight needs a finite number for each of the {rows} rows: none negative, and not all weights zero."
        )
    return weight


def _seed(random_state: Any) -> int:
    if random_state is None:
        return secrets.randbits(31)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4)) >> 1
    if not isinstance(random_state, Integral):
        raise MisclassError(f"random_state must be a whole number, a generator or None, not {random_state!r}.")
    return int(random_state) % 2**31
