"""Giving a DataFrame the care that a file gets: numbers and dates that it holds as text are read as such."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from misclass.errors import MisclassWarning, listing
from misclass.names import NOT_FOUND, positions
from misclass.reading.notation import without_options
from misclass.reading.schema import DATE, NUMERIC, Schema, TypesLike, as_types, types_by_column
from misclass.reading.schema_reader import SchemaReader, needs_parsing
from misclass.reading.type_inference import Interpreter, holds_text

_STORED_TYPES = "biufcmM"  # NumPy's letters for the dtypes that cannot hold text


class TypedFrame(NamedTuple):
    """A training table, how its text was understood, and what the user should know of that."""

    frame: pd.DataFrame
    schema: Schema
    warnings: list[str]


def typed_frame(
    frame: pd.DataFrame, types: TypesLike | None = None, unused: Collection[object] = (), as_it_is: bool = False
) -> TypedFrame:
    """Settle the types of a training table's columns of text, and apply the user's word on any others.

    Parameters
    ----------
    frame : DataFrame
        The table. It is not changed.
    types : dict, optional
        The user's word on some columns.
    unused : collection of names, optional
        Columns that are not learned from. Unless they are in `types`, only their notation is noted, for formulas.
    as_it_is : bool, default=False
        Leave text as it is unless `types` says otherwise, because a user's estimator may expect it so.

    Returns
    -------
    TypedFrame
        With the same rows, and columns of the same names.
    """
    names = [str(name) for name in frame.columns.tolist()]
    stated = types_by_column(as_types(types), names)
    unused_names = {names[position] for position in positions(unused, names) if position != NOT_FOUND} - set(stated)
    texts = {
        name: frame.iloc[:, position].rename(name)
        for position, (name, dtype) in enumerate(zip(names, frame.dtypes.tolist(), strict=True))
        if name in stated or dtype.kind not in _STORED_TYPES
    }
    if not texts:
        return TypedFrame(frame, Schema(keeps_text=as_it_is), [])

    interpreter = Interpreter(delimiter=",", kinds=stated, in_memory=True)
    typed = interpreter.typed_columns(texts)
    schema = interpreter.schema
    retyped = {name: values for name, values in typed.items() if name not in unused_names}
    notes = interpreter.notes_on(retyped)

    if as_it_is:
        left = [name for name in retyped if name in schema.columns and name not in stated]
        parsed = [name for name in stated if stated[name] in (NUMERIC, DATE) or not holds_text(texts[name])]
        retyped = {name: typed[name] for name in parsed}
        notes = interpreter.notes_on(retyped) + _left_as_text(left)
        columns = {name: column for name, column in schema.columns.items() if name not in left}
        schema = replace(schema, columns=columns, keeps_text=True)

    changed = {names.index(name): values for name, values in retyped.items() if values is not texts[name]}
    return TypedFrame(_with_columns(frame, changed), schema, notes)


def read_frame(frame: pd.DataFrame, schema: Schema, delimiter: str | None = None) -> pd.DataFrame:
    """Read new rows by a schema. Columns that it does not name stay as they are, and absent ones are not missed.

    With a `delimiter`, the frame holds the cells of delimited text, and is read as such a file would be.
    """
    dtypes = frame.dtypes.tolist()
    raw = {}
    position_of = {}
    for (name, expected), position in zip(
        schema.columns.items(), positions(schema.columns, frame.columns), strict=True
    ):
        if position == NOT_FOUND or (expected.type == NUMERIC and dtypes[position].kind in _STORED_TYPES):
            continue
        column = frame.iloc[:, position]
        if expected.type not in (NUMERIC, DATE) or needs_parsing(column, expected):
            raw[name] = column
            position_of[name] = position
    if not raw:
        return frame

    reader = SchemaReader(schema, delimiter=delimiter, in_memory=delimiter is None)
    with without_options():
        typed = reader.read(raw)
    for warning in reader.notes_on_strays:
        warnings.warn(warning, MisclassWarning, stacklevel=4)
    return _with_columns(
        frame, {position_of[name]: values for name, values in typed.items() if values is not raw[name]}
    )


def _left_as_text(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"Numbers or dates are written as text in {listing(names)}. They count as categories, since your estimator "
        "may expect text. Convert them, or say what they are with types=."
    ]


def _with_columns(frame: pd.DataFrame, columns: Mapping[int, pd.Series]) -> pd.DataFrame:
    if not columns:
        return frame
    frame = frame.copy(deep=False)
    for position, values in columns.items():
        frame.isetitem(position, values.array if values.dtype != object else values.set_axis(frame.index))
    return frame
