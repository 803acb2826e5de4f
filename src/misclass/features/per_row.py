"""Checking what a user says about each row beside its features: its weight, its group or its time."""

import numpy as np
import pandas as pd

from misclass.aliases import ColumnLike, NameOrColumn
from misclass.arrays import Array
from misclass.errors import MisclassError
from misclass.names import find_columns
from misclass.reading.cells import as_text, is_missing
from misclass.reading.frames import as_numbers, kind_of
from misclass.reading.type_inference import Interpreter

_YEAR_AND_MONTH = r"^(\d{4})[-/](\d\d)$"


def column_names(*arguments: NameOrColumn | None) -> list[str]:
    """Pick out the arguments that name a column, rather than hold a value for each row."""
    return [str(argument) for argument in arguments if isinstance(argument, str | int)]


def values_of(frame: pd.DataFrame, argument: NameOrColumn, role: str) -> pd.Series:
    """Give the values that an argument holds or names, of which none may be missing.

    Parameters
    ----------
    frame : DataFrame
        The table.
    argument : str or array-like
        The name of one of its columns, or a value for each row.
    role : str
        The argument's name, for errors.

    Returns
    -------
    Series
        In the order of the rows.
    """
    if names := column_names(argument):
        [column_index] = find_columns(names, frame.columns, f"as {role}")
        values = frame.iloc[:, column_index]
    elif np.shape(argument) == (len(frame),):
        values = pd.Series(argument, name=role)
    else:
        raise MisclassError(f"{role} must name a column, or have one value for each of the {len(frame):,} rows.")

    missing = is_missing(values) if values.dtype == "str" else values.isna()
    if missing.any():
        raise MisclassError(f"{values.name!r} is missing in {missing.sum():,} rows. Fill it in, or remove those rows.")
    return values


def groups_and_time(
    frame: pd.DataFrame, groups: NameOrColumn | None, time: NameOrColumn | None
) -> tuple[Array | None, Array | None]:
    """Give each row's group as a number and its time as a float, where they are given."""
    if groups is not None and time is not None:
        raise MisclassError("Folds in time order cannot be grouped. Give groups or time, not both.")
    if groups is not None:
        group_numbers, _ = pd.factorize(values_of(frame, groups, "groups"))
        return group_numbers, None
    if time is not None:
        return None, _as_times(values_of(frame, time, "time"))
    return None, None


def _as_times(values: pd.Series) -> Array:
    if kind_of(values) == "categorical":
        texts = as_text(values).str.replace(_YEAR_AND_MONTH, r"\1-\2-01", regex=True)
        typed = Interpreter(delimiter=",").typed(texts.to_frame("time"))
        values = typed["time"].rename(values.name)
    if kind_of(values) == "categorical" or values.isna().any():
        raise MisclassError(f"{values.name!r} must hold dates or numbers to give an order in time.")
    return as_numbers(values, kind_of(values))


def as_weights(sample_weight: ColumnLike | None, n_rows: int) -> Array:
    """Give each row's weight; 1 if there are none."""
    if sample_weight is None:
        return np.ones(n_rows)
    error = MisclassError(
        f"sample_weight needs a finite number for each of the {n_rows} rows: none negative, and not all weights zero."
    )
    try:
        weight = np.asarray(sample_weight).astype(float)
    except (TypeError, ValueError):
        raise error from None
    if weight.shape != (n_rows,) or not np.isfinite(weight).all() or weight.min() < 0 or not weight.any():
        raise error
    return weight
