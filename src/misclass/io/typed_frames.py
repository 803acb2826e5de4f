"""Giving a DataFrame the care that a file gets: numbers and dates that it holds as text are read as such."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from misclass._utils.messages import warn_caller
from misclass._utils.names import NOT_FOUND, positions
from misclass._utils.spelling import option
from misclass.errors import listing
from misclass.io.missing_codes import MissingLike, codes_by_column, mask_codes, warn_of_codes
from misclass.io.parsing.cells import as_text, holds_text
from misclass.io.parsing.notation import Notation
from misclass.io.parsing.numbers import parse_numbers
from misclass.io.parsing.units import PERCENT
from misclass.io.schema import DATE, NUMERIC, Schema, TypesLike, as_types, types_by_column
from misclass.io.schema_reader import SchemaReader, needs_parsing
from misclass.io.type_inference import TypeInferrer

_NUMBER_DTYPES = "biufc"  # NumPy's letters for the dtypes that need no reading


class TypedFrame(NamedTuple):
    """A training table, how its text was understood, and what the user should know of that."""

    frame: pd.DataFrame
    schema: Schema
    warnings: list[str]


def typed_frame(
    frame: pd.DataFrame,
    types: TypesLike | None = None,
    unused: Collection[object] = (),
    as_it_is: bool = False,
    notation: Notation | None = None,
    missing: MissingLike | None = None,
) -> TypedFrame:
    """Settle the types of a training table's columns of text, and apply the stated types of any others.

    Parameters
    ----------
    frame : DataFrame
        The table. It is not changed.
    types : dict, optional
        The stated types of some columns.
    unused : collection of names, optional
        Columns that are not learned from. Unless they are in `types`, only their notation is noted, for formulas.
    as_it_is : bool, default=False
        Leave text as it is unless `types` says otherwise, because a user's estimator may expect it so.
    notation : Notation, optional
        The user's options for ambiguous text. Leave it out if the caller has none, so that no message suggests them.
    missing : dict, optional
        The user's codes for a missing value, by column. A caller that has this option passes at least an empty dict,
        and is then warned of other values that look like such codes.

    Returns
    -------
    TypedFrame
        With the same rows, and columns of the same names.
    """
    names = [str(name) for name in frame.columns.tolist()]
    stated = types_by_column(as_types(types), names)
    unused_names = {names[position] for position in positions(unused, names) if position != NOT_FOUND} - set(stated)
    codes = codes_by_column(missing, names)
    raw = {
        name: frame.iloc[:, position].rename(name)
        for position, (name, dtype) in enumerate(zip(names, frame.dtypes.tolist(), strict=True))
        if name in stated or name in codes or dtype.kind not in _NUMBER_DTYPES
    }
    inferrer = TypeInferrer(notation, delimiter=",", kinds=stated, in_memory=True, missing_codes=codes)
    typed = inferrer.type_columns(raw)
    schema = inferrer.schema

    # These columns lose their codes, and otherwise stay as they are.
    untouched = unused_names
    left_as_text = []
    if as_it_is:
        text_names = {name for name, column in raw.items() if holds_text(column)}
        left_as_text = [name for name in schema.columns if name in text_names - unused_names - set(stated)]
        untouched = {name for name in raw if name not in stated or stated[name] not in (NUMERIC, DATE)}
        untouched -= set(stated) - text_names
        columns = {name: column for name, column in schema.columns.items() if name not in left_as_text}
        schema = replace(schema, columns=columns, keeps_text=True)
    typed |= {name: _without_codes(raw[name], typed[name], codes.get(name, ())) for name in untouched & set(raw)}

    frame = _replace_columns(frame, {names.index(name): typed[name] for name in raw if typed[name] is not raw[name]})
    notes = inferrer.notes_on(set(raw) - untouched) + _warn_of_text(left_as_text)
    return TypedFrame(frame, schema, notes + ([] if missing is None else warn_of_codes(frame, unused_names)))


def read_frame(
    frame: pd.DataFrame, schema: Schema, delimiter: str | None = None, notation: Notation | None = None
) -> pd.DataFrame:
    """Read new rows by a schema. Columns that it does not name stay as they are, and absent ones are not missed.

    With a `delimiter`, the frame holds the cells of delimited text, and is read as such a file would be. Leave
    out `notation` if the caller has no such options.
    """
    dtypes = frame.dtypes.tolist()
    raw = {}
    position_of = {}
    for (name, expected), position in zip(
        schema.columns.items(), positions(schema.columns, frame.columns), strict=True
    ):
        if position == NOT_FOUND:
            continue
        is_special = expected.is_empty or expected.unit == PERCENT or name in schema.missing_codes
        if expected.type == NUMERIC and dtypes[position].kind in _NUMBER_DTYPES and not is_special:
            continue
        column = frame.iloc[:, position]
        if is_special or expected.type not in (NUMERIC, DATE) or needs_parsing(column, expected):
            raw[name] = column
            position_of[name] = position
    if not raw:
        return frame

    reader = SchemaReader(schema, notation, delimiter, in_memory=delimiter is None)
    typed = reader.read(raw)
    warn_caller(reader.warnings)
    return _replace_columns(
        frame, {position_of[name]: values for name, values in typed.items() if values is not raw[name]}
    )


def _without_codes(written: pd.Series, typed: pd.Series, codes: Collection[str]) -> pd.Series:
    """Mask the codes in a column that stays as it is written. Only its typed form shows whether 999.000 is one."""
    if codes and holds_text(written) and typed.dtype.kind == "f":
        written = written.mask(typed.isna().to_numpy() & parse_numbers(as_text(written).fillna("")).ambiguous())
    return mask_codes(written, codes)


def _warn_of_text(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"Numbers or dates are written as text in {listing(names)}. They count as categories, since your estimator "
        f"may expect text. Convert them, or say what they are with {option('types')}."
    ]


def _replace_columns(frame: pd.DataFrame, columns: Mapping[int, pd.Series]) -> pd.DataFrame:
    if not columns:
        return frame
    frame = frame.copy(deep=False)
    for position, values in columns.items():
        frame.isetitem(position, values.array if values.dtype != object else values.set_axis(frame.index))
    return frame
