"""Checking what a user says about each row beside its features: its weight, group, time or today's action."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from misclass.aliases import NameOrColumn
from misclass.arrays import Array
from misclass.errors import MisclassError, listing, row_count, suggestion
from misclass.names import NOT_FOUND, find_columns, loose, positions, text_of
from misclass.reading.cells import as_text, is_missing
from misclass.reading.frames import as_numbers, kind_of
from misclass.reading.notation import Notation
from misclass.reading.numbers import TRUTH_VALUES, read_numbers
from misclass.reading.type_inference import Interpreter, holds_text


def column_names(*arguments: NameOrColumn | None) -> list[str]:
    """Pick out the arguments that name a column, rather than hold a value for each row."""
    return [str(argument) for argument in arguments if isinstance(argument, str | int)]


def values_of(frame: pd.DataFrame, argument: NameOrColumn, role: str, known: Iterable[object] = ()) -> pd.Series:
    """Give the values that an argument holds or names, of which none may be missing.

    Parameters
    ----------
    frame : DataFrame
        The table.
    argument : str or array-like
        The name of one of its columns, or a value for each row.
    role : str
        The argument's name, for errors.
    known : iterable, optional
        Values that are real here, even if one such as `none` or `NA` could mark a missing value.

    Returns
    -------
    Series
        In the order of the rows.
    """
    if names := column_names(argument):
        [column_index] = find_columns(names, frame.columns, f"as {role}")
        values = frame.iloc[:, column_index]
    elif np.asarray(argument).shape == (len(frame),):
        values = pd.Series(argument if isinstance(argument, pd.Series) else np.asarray(argument), name=role)
    else:
        raise MisclassError(f"{role} must name a column, or have one value for each of the {len(frame):,} rows.")

    missing = values.isna()
    if values.dtype == "str":
        missing = is_missing(values) & ~values.str.casefold().isin([loose(value) for value in known])
    if missing.any():
        raise MisclassError(
            f"{values.name!r} is missing in {row_count(missing.sum())}. Fill it in, or remove those rows."
        )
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
    typed = typed_times(values)
    return as_numbers(typed, kind_of(typed))


def typed_times(values: pd.Series, notation: Notation | None = None) -> pd.Series:
    """Give a column of times as dates or as numbers."""
    if kind_of(values) == "categorical":
        typed = Interpreter(notation or Notation(), delimiter=",").typed(as_text(values).to_frame("time"))
        values = typed["time"].rename(values.name)
    if kind_of(values) == "categorical" or values.isna().any():
        raise MisclassError(f"{values.name!r} must hold dates or numbers to give an order in time.")
    return values


def numbered_by(labels: Array | pd.Series, known: Iterable[object]) -> Array:
    """Give each row's position among the known classes or actions, or `NOT_FOUND`."""
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    return np.array(positions(distinct, known), int)[codes]


def as_weights(frame: pd.DataFrame, sample_weight: NameOrColumn | None) -> Array:
    """Give each row's weight; 1 if there are none."""
    if sample_weight is None:
        return np.ones(len(frame))
    values = values_of(frame, sample_weight, "sample_weight")
    _require_numbers(values)
    weight = as_numbers(values)
    negative = weight < 0
    if negative.any():
        raise MisclassError(
            f"The weight {values.name!r} is negative in {row_count(negative.sum())}, first in row "
            f"{frame.index[negative.argmax()]}. Correct it there, or give those rows the weight 0 to leave them out."
        )
    if not weight.any():
        raise MisclassError(f"The weight {values.name!r} is zero in every row. Give some rows a positive weight.")
    return weight


def _require_numbers(weights: pd.Series) -> None:
    """Refuse text among weights. Unlike a feature's, even a little of it cannot count as missing."""
    if not holds_text(weights):
        return
    texts = as_text(weights)
    is_text = pd.Series(~read_numbers(texts.replace(TRUTH_VALUES)).readable(), weights.index)
    if is_text.any():
        raise text_among_weights(weights.name, texts[is_text.to_numpy()].unique(), is_text)


def text_among_weights(name: object, examples: Iterable[str], is_no_number: pd.Series) -> MisclassError:
    """Word the refusal of a weight that is text in some rows."""
    return MisclassError(
        f"The weight {name!r} must be a number, but is none in {row_count(is_no_number.sum())} "
        f"({listing(examples, 3)}), first in row {is_no_number.idxmax()}. Give every row a weight of 0 or more, or "
        "name another column."
    )


def baseline_actions(frame: pd.DataFrame, baseline: NameOrColumn, actions: Array) -> Array:
    """Turn today's decisions into indices into `actions`."""
    values = values_of(frame, baseline, "baseline", known=actions)
    indices = numbered_by(values, actions)
    unknown = values[indices == NOT_FOUND]
    if len(unknown):
        shown = ", ".join(f"{text_of(value)!r}{suggestion(value, actions)}" for value in unknown.unique()[:12])
        raise MisclassError(
            f"In {row_count(len(unknown))} the baseline {values.name!r} holds a value that is no action: {shown}. "
            f"Use the answers of the costs, {listing(actions)}, or add that action to the costs."
        )
    return indices
