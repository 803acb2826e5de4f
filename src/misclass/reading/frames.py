"""Tables that are already in memory: DataFrames, arrays and lists."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from misclass.arrays import Array
from misclass.errors import MisclassError, WrongTypeError, listing
from misclass.reading.type_inference import Interpreter, as_text

_KINDS = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "numeric"),
    **dict.fromkeys(["date", "datetime", "datetime64"], "date"),
}


def as_frame(X: Any) -> pd.DataFrame:
    """Any two-dimensional input as a DataFrame."""
    if sparse.issparse(X):
        raise WrongTypeError("Sparse input is not supported. Pass X.toarray() or a DataFrame.")
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if not isinstance(X, pd.DataFrame):
        values = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        if values.ndim != 2:
            raise MisclassError(
                f"X must be a table of rows and columns, but its shape is {values.shape}. Reshape your data."
            )
        X = pd.DataFrame(values, copy=False)
    if X.columns.has_duplicates:
        raise MisclassError(f"Columns share a name: {listing(X.columns[X.columns.duplicated()])}. Rename them.")
    return X


def is_named(frame: pd.DataFrame) -> bool:
    """Whether columns are told apart by name rather than by position."""
    return all(isinstance(name, str) for name in frame.columns.tolist())


def kind_of(column: pd.Series) -> str:
    """`numeric`, `date` or `categorical`."""
    if column.dtype.kind == "c":
        raise MisclassError(f"Complex data not supported: column {column.name!r}.")
    if isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    if column.dtype == object or column.dtype.type is Decimal:
        return _KINDS.get(pd.api.types.infer_dtype(column.dropna().astype(object)), "categorical")
    return "numeric" if column.dtype.kind in "iufm" else "date" if column.dtype.kind == "M" else "categorical"


def as_numbers(column: pd.Series, kind: str = "numeric") -> Array:
    """A numeric or date column as floats; text is parsed as a file's would be."""
    found, name = kind_of(column), str(column.name)
    if found == "categorical" and column.dtype.kind != "b":
        column = Interpreter(delimiter=",", kinds={name: kind}).typed(as_text(column).to_frame(name))[name]
    elif found == "date":
        column = column.dt.to_timestamp() if isinstance(column.dtype, pd.PeriodDtype) else column
        column = pd.to_datetime(column, utc=True).dt.tz_localize(None)
    if (column.dtype.kind == "M") != (kind == "date") and column.notna().any():
        raise MisclassError(f"Column {name!r} must hold {'dates' if kind == 'date' else 'numbers'}.")
    if column.dtype.kind in "Mm":
        span = column - pd.Timestamp(0, unit="s") if column.dtype.kind == "M" else column
        column = span / pd.Timedelta(days=1)
    plain = isinstance(column.dtype, np.dtype) and column.dtype != object
    values = column.to_numpy(float) if plain else column.to_numpy(float, na_value=np.nan)
    if np.isinf(values).any():
        raise MisclassError(f"Column {name!r} holds infinity. Replace it with a number or a missing value.")
    return values
