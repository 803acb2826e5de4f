"""Tables that are already in memory: DataFrames, arrays and lists."""

from decimal import Decimal

import numpy as np
import pandas as pd
from scipy import sparse

from misclass._utils.aliases import TableLike
from misclass._utils.arrays import Array
from misclass.errors import MisclassError, WrongTypeError, listing
from misclass.io.parsing.cells import as_text
from misclass.io.schema import CATEGORICAL, DATE, NUMERIC, ColumnSchema, Schema
from misclass.io.schema_reader import SchemaReader

# NumPy's letters for the kinds of dtype, which pandas' own dtypes have too.
_BOOLEAN = "b"
_COMPLEX = "c"
_DATETIME = "M"
_DURATION = "m"
REAL_NUMBERS = ("i", "u", "f")

# What pandas' `infer_dtype` calls a column of Python objects.
_NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATE_OBJECTS = ("date", "datetime", "datetime64")


def as_frame(X: TableLike) -> pd.DataFrame:
    """Turn any two-dimensional input into a DataFrame.

    Parameters
    ----------
    X : DataFrame, polars or Arrow table, array or list of rows
        The table. It may not be sparse, and no two columns may share a name.

    Returns
    -------
    DataFrame
        `X` itself if it is one. The columns of an array or a list are numbered from 0.
    """
    if sparse.issparse(X):
        raise WrongTypeError("Sparse input is not supported. Pass X.toarray() or a DataFrame.")

    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    frame = X if isinstance(X, pd.DataFrame) else _frame_of_rows(X)

    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()]
        raise MisclassError(f"Columns share a name: {listing(repeated)}. Rename them.")
    return frame


def is_named(frame: pd.DataFrame) -> bool:
    """Tell whether the columns are told apart by name rather than by position."""
    return all(isinstance(name, str) for name in frame.columns.tolist())


def holds_plain_numbers(frame: pd.DataFrame) -> list[bool]:
    """Tell which columns can be taken together as one array, which is quicker than one at a time."""
    return [isinstance(dtype, np.dtype) and dtype.kind in REAL_NUMBERS for dtype in frame.dtypes.tolist()]


def kind_of(column: pd.Series) -> str:
    """Tell by its dtype whether a column is ``"numeric"``, ``"date"`` or ``"categorical"``.

    Durations are numeric. Text and booleans are categorical.
    """
    dtype = column.dtype
    if dtype.kind == _COMPLEX:
        raise MisclassError(f"Complex data not supported: column {column.name!r}.")

    if dtype == np.dtype(object) or dtype.type is Decimal:
        return _kind_of_objects(column)
    if dtype.kind == _DATETIME or isinstance(dtype, pd.PeriodDtype):
        return DATE
    if dtype.kind in REAL_NUMBERS or dtype.kind == _DURATION:
        return NUMERIC
    return CATEGORICAL


def as_numbers(column: pd.Series, kind: str = NUMERIC) -> Array:
    """Turn a column of numbers or dates into floats.

    Parameters
    ----------
    column : Series
        The values. Text is parsed as it would be in a comma-separated file.
    kind : {"numeric", "date"}, default="numeric"
        What the column must hold.

    Returns
    -------
    ndarray of float
        Finite values, or NaN where one is missing. Dates become days since 1970 in UTC, and durations days.
    """
    if kind == DATE and isinstance(column.dtype, np.dtype) and column.dtype.kind == _DATETIME:
        return days_since_1970(column.to_numpy())

    name = str(column.name)
    column = _with_native_dtype(column, kind)

    holds_dates = column.dtype.kind == _DATETIME
    needs_dates = kind == DATE
    if holds_dates != needs_dates and column.notna().any():
        expected = "dates" if needs_dates else "numbers"
        raise MisclassError(f"Column {name!r} must hold {expected}.")

    if holds_dates:
        column = column - pd.Timestamp(0, unit="s")
    if column.dtype.kind == _DURATION:
        column = column / pd.Timedelta(days=1)

    values = _as_floats(column)
    if np.isinf(values).any():
        raise MisclassError(f"Column {name!r} holds infinity. Replace it with a number or a missing value.")
    return values


def days_since_1970(times: Array | np.datetime64) -> Array:
    """Count the days and their fractions, with NaN for NaT."""
    return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "D"))


def typed_number(text: str) -> float | None:
    """Read one number as a person types it in an option, such as `1,500`, `0,9%` or `€20`; None if it is not one."""
    try:
        [number] = as_numbers(pd.Series([text], name="option", dtype="str"))
    except MisclassError:
        return None
    return None if np.isnan(number) else float(number)


def _frame_of_rows(rows: TableLike) -> pd.DataFrame:
    # Left to itself, NumPy would turn the numbers of a list into text if there were any text beside them.
    dtype = object if isinstance(rows, list | tuple) else None
    values = np.asarray(rows, dtype=dtype)
    if values.ndim != 2:
        raise MisclassError(
            f"X must be a table of rows and columns, but its shape is {values.shape}. Reshape your data; for a single "
            "row, give pandas.DataFrame([row])."
        )
    return pd.DataFrame(values, copy=False)


def _kind_of_objects(column: pd.Series) -> str:
    inferred = pd.api.types.infer_dtype(column.dropna().astype(object))
    if inferred in _NUMERIC_OBJECTS:
        return NUMERIC
    if inferred in _DATE_OBJECTS:
        return DATE
    return CATEGORICAL


def _with_native_dtype(column: pd.Series, expected_kind: str) -> pd.Series:
    """Parse text as the expected kind, and bring dates of every sort to UTC without a zone."""
    actual_kind = kind_of(column)

    if actual_kind == CATEGORICAL and column.dtype.kind != _BOOLEAN:
        name = str(column.name)
        schema = Schema({name: ColumnSchema(expected_kind)}, is_settled=False)
        return SchemaReader(schema, in_memory=True).read({name: as_text(column)})[name]

    if actual_kind == DATE:
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)

    return column


def _as_floats(column: pd.Series) -> Array:
    # A column of plain numbers cannot hold pandas' NA, so there is no need to look for one.
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return column.to_numpy(float)
    return column.to_numpy(float, na_value=np.nan)
