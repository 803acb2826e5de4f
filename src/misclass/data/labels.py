"""Checking the outcomes of a table's rows, and numbering their classes."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from misclass._utils import size_limits
from misclass._utils.aliases import ColumnLike
from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions
from misclass.errors import MisclassError, listing, row_count
from misclass.io.parsing.cells import as_text, is_missing


def as_labels(y: ColumnLike | None, n_rows: int, may_be_missing: bool = False) -> Array:
    """Check that there is one label for each row, and give them as a flat array."""
    if y is None:
        raise MisclassError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):
        if len({np.shape(label) for label in y}) > 1:
            raise MisclassError("y contains rows of different lengths. Give each row one label.")
        if pd.Series(y, dtype=object).isna().any():
            y = np.array(y, dtype=object)  # NumPy would turn a NaN among texts into the text "nan"

    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = column_or_1d(labels, warn=True)
    if labels.shape != (n_rows,) or n_rows == 0:
        raise MisclassError(f"y needs one label for each row, but X has {n_rows} rows and y the shape {labels.shape}.")
    if not may_be_missing and (n_missing := int(pd.isna(labels).sum())):
        raise MisclassError(f"y contains NaN: the label is missing in {row_count(n_missing)}. Remove such rows.")
    return labels


def has_outcome(labels: Array, classes: Collection[str] | None, unknown: Collection[str] = ()) -> Array:
    """Say which rows have a known outcome.

    Parameters
    ----------
    labels : ndarray of shape (n_rows,)
        As the table has them.
    classes : collection of str or None
        Those of the costs. A marker such as `NA` is a class if it is among them, and else a missing outcome.
        With None, every label is a class.
    unknown : collection of str, optional
        The labels that mean "not known yet".
    """
    codes, distinct = pd.factorize(labels)
    is_class = np.array(positions(distinct, distinct if classes is None else classes), int) != NOT_FOUND
    is_known = is_class | ~is_missing(as_text(pd.Series(distinct))).to_numpy()
    is_known &= np.array(positions(distinct, unknown), int) == NOT_FOUND
    return np.append(is_known, False)[codes]  # a gap has the code -1


def number_classes(labels: Array) -> tuple[Array, Array]:
    """Give each row's class as a number, and the classes in sorted order."""
    if labels.dtype.kind == "c":
        raise MisclassError("Complex data not supported: y must hold class labels.")
    class_numbers, classes = pd.factorize(labels, sort=True)
    if any(isinstance(label, float | np.floating) and not float(label).is_integer() for label in classes):
        raise MisclassError("Unknown label type: y is continuous or infinite. Classification needs class labels.")
    if len(classes) < 2:
        raise MisclassError(f"The training rows have only one class, {listing(classes)}. At least two are needed.")
    size_limits.require_few_classes(len(classes))
    return class_numbers, np.asarray(classes, dtype=labels.dtype)


def number_by(labels: Array | pd.Series, known: Iterable[object]) -> Array:
    """Give each row's position among the known classes or actions, or `NOT_FOUND`."""
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    return np.array(positions(distinct, known), int)[codes]
