"""The roles that a table's columns can have beside being learned from, and the checks on each role's values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd

from misclass._utils.aliases import NameOrColumn
from misclass._utils.arrays import Array
from misclass._utils.messages import warn
from misclass._utils.names import NOT_FOUND, find_columns, loose, positions, text_of
from misclass._utils.spelling import keyword, option, option_name
from misclass.data.labels import number_by
from misclass.errors import MisclassError, listing, row_count
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.cells import as_text, holds_text, is_missing
from misclass.io.parsing.notation import Notation
from misclass.io.parsing.numbers import TRUTH_VALUES, parse_numbers
from misclass.io.type_inference import TypeInferrer

_HINTS_AT_GAPS = {
    "taken": " If a gap means that nothing was done, write that action as the costs name it.",
    "propensity": " Write 1 where a fixed rule decided.",
}


@dataclass(frozen=True)
class Roles:
    """Each role as the user gave it: a column's name, or a value for each row. The options have the same names."""

    target: NameOrColumn | None = None
    id: NameOrColumn | None = None
    group: NameOrColumn | None = None
    time: NameOrColumn | None = None
    weight: NameOrColumn | None = None
    baseline: NameOrColumn | None = None
    taken: NameOrColumn | None = None
    propensity: NameOrColumn | None = None
    drop: Sequence[object] = ()

    def __post_init__(self) -> None:
        targets = column_names(self.target)
        if targets and positions(targets, self.named) != [NOT_FOUND]:
            raise MisclassError(f"The target {self.target!r} is named in another option too. Choose another column.")
        if self.propensity is not None and self.taken is None:
            raise MisclassError(
                f"{option_name('propensity')} is the chance of the action taken. Name that with {option('taken')}."
            )

    @classmethod
    def among(cls, options: object) -> Self:
        """Pick the roles out of a command's options."""
        return cls(**{role.name: getattr(options, role.name) for role in fields(cls) if hasattr(options, role.name)})

    @property
    def given(self) -> dict[str, NameOrColumn]:
        """The roles that were given, other than `drop`."""
        return {role: value for role, value in vars(self).items() if role != "drop" and value is not None}

    @property
    def named(self) -> list[str]:
        """The columns that are named for a role other than the target and `drop`."""
        return column_names(*(value for role, value in self.given.items() if role != "target"))

    def require_same_rows(self, X: object) -> None:
        """Check that the roles that are pandas Series have the table's index, since rows are paired by position."""
        for role, values in self.given.items():
            if isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame):
                _require_same_index(X.index, values.index, keyword(role))


def _require_same_index(of_table: pd.Index, of_values: pd.Index, name: str) -> None:
    if len(of_table) != len(of_values) or of_table.equals(of_values):
        return
    by_position = f"If they are in the same order, give {name}.to_numpy()."
    if of_table.isin(of_values).all() and of_values.isin(of_table).all():
        raise MisclassError(
            f"X and {name} have the same index in another order, so it is unclear which belong together. To pair them "
            f"by the index, give {name}.loc[X.index]. {by_position}"
        )
    warn([f"X and {name} have different indexes, and are paired by position. {by_position}"])


def as_names(names: Any) -> list[Any]:
    """Turn None, one name or several into a list."""
    if names is None:
        return []
    return list(names) if pd.api.types.is_list_like(names) else [names]


def column_names(*arguments: NameOrColumn | None) -> list[str]:
    """Pick out the arguments that name a column, rather than hold a value for each row."""
    return [str(argument) for argument in arguments if isinstance(argument, str | int)]


def values_of(
    frame: pd.DataFrame,
    argument: NameOrColumn,
    role: str,
    known: Iterable[object] = (),
    is_required: Array | bool = True,
) -> pd.Series:
    """Give the values that a role's argument holds or names.

    Parameters
    ----------
    frame : DataFrame
        The table.
    argument : str or array-like
        The name of one of its columns, or a value for each row.
    role : str
        A field of `Roles`, for errors.
    known : iterable, optional
        Values that are real here, even if one such as `none` or `NA` could mark a missing value.
    is_required : ndarray of bool or bool, default=True
        The rows that must have a value.

    Returns
    -------
    Series
        With the table's index, and a true gap for each marker of a missing value.
    """
    if names := column_names(argument):
        [column_index] = find_columns(names, frame.columns, f"as {option_name(role)}")
        values = frame.iloc[:, column_index]
    elif np.asarray(argument).shape == (len(frame),):
        values = pd.Series(argument if isinstance(argument, pd.Series) else np.asarray(argument))
        values = values.set_axis(frame.index).rename(values.name if isinstance(values.name, str) else keyword(role))
    else:
        raise MisclassError(
            f"{keyword(role)} must name a column, or have one value for each of the {len(frame):,} rows."
        )

    missing = values.isna()
    if values.dtype == "str":
        missing = is_missing(values) & ~values.str.casefold().isin([loose(value) for value in known])
    if n_lacking := (missing & is_required).sum():
        cause = f"{values.name!r} is missing in {row_count(n_lacking)}."
        raise MisclassError(f"{cause} Fill it in, or remove those rows.{_HINTS_AT_GAPS.get(role, '')}")
    return values.mask(missing) if missing.any() else values


def as_groups(values: pd.Series) -> Array:
    """Number the groups. A row without one is a group of its own."""
    numbers, distinct = pd.factorize(values)
    return np.where(numbers < 0, len(distinct) + np.arange(len(numbers)), numbers)


def as_times(values: pd.Series, notation: Notation | None = None) -> pd.Series:
    """Give a column of times as dates or as numbers."""
    times = values
    if kind_of(values) == "categorical":
        name = str(values.name)
        times = TypeInferrer(notation, delimiter=",").typed(as_text(values).to_frame(name))[name].rename(values.name)
    if kind_of(times) == "categorical" or times.isna().sum() > values.isna().sum():
        raise MisclassError(f"{values.name!r} must hold dates or numbers to give an order in time.")
    return times


def as_weights(frame: pd.DataFrame, argument: NameOrColumn | None, is_required: Array | bool = True) -> Array:
    """Give each row's weight; 1 where there is none."""
    if argument is None:
        return np.ones(len(frame))
    values = values_of(frame, argument, "weight", is_required=is_required)
    _require_numbers(values.dropna())
    weight = np.nan_to_num(as_numbers(values), nan=1.0)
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
    is_text = pd.Series(~parse_numbers(texts.replace(TRUTH_VALUES)).readable(), weights.index)
    if is_text.any():
        raise text_among_weights(weights.name, texts[is_text.to_numpy()].unique(), is_text)


def text_among_weights(name: object, examples: Iterable[str], is_no_number: pd.Series) -> MisclassError:
    """Word the refusal of a weight that is text in some rows."""
    return MisclassError(
        f"The weight {name!r} must be a number, but is none in {row_count(is_no_number.sum())} "
        f"({listing(examples, 3)}), first in row {is_no_number.idxmax()}. Give every row a weight of 0 or more, or "
        "name another column."
    )


def number_actions(values: pd.Series, actions: Array) -> Array:
    """Turn a column of past actions into indices into `actions`, with `NOT_FOUND` for a gap."""
    indices = np.where(values.isna(), NOT_FOUND, number_by(values, actions))
    unknown = values[(indices == NOT_FOUND) & values.notna()]
    if len(unknown):
        shown = listing(map(text_of, unknown.unique()), known=actions)
        raise MisclassError(
            f"In {row_count(len(unknown))}, {values.name!r} holds a value that is no action: {shown}. "
            f"Use the answers of the costs, {listing(actions)}, or add that action to the costs."
        )
    return indices
