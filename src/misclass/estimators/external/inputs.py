"""The table for a user's estimator that reads it as it is.

A file or a request brings dates as text, booleans as words, and only some of a column's categories. Our own learners
do not mind, but a user's estimator expects the types that it was fitted on.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.hashes import is_hidden
from misclass._utils.names import NOT_FOUND, find_columns, text_of
from misclass._utils.storable import storable
from misclass.data.features.kinds.hidden_names import CategoryNames, hide_private
from misclass.estimators.training_data import TrainingData
from misclass.io.frames import as_numbers, kind_of

_MILLISECONDS_A_DAY = 86_400_000


@storable("column type")
@dataclass
class ColumnType:
    """The type that a column had in training.

    Attributes
    ----------
    kind : {"numeric", "date", "categorical"}
        What it held.
    dtype : str
        pandas' name of its type.
    categories : list
        The values of a categorical column, in the order of their codes. Plain text needs none. Some may be hidden.
    ordered : bool
        Whether they have an order.
    none_for_gaps : bool
        Whether it marked a gap with None. To scikit-learn's imputers and encoders, that is not NaN.
    """

    kind: str
    dtype: str
    categories: list[Any]
    ordered: bool
    none_for_gaps: bool

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        """Describe a training column."""
        kind = kind_of(values)
        categories = []
        if isinstance(values.dtype, pd.CategoricalDtype):
            categories = values.cat.categories.tolist()
        elif values.dtype.kind == "b":
            categories = [False, True]
        elif kind == "categorical":
            categories = [value for value in values.dropna().unique().tolist() if not isinstance(value, str)]

        storable_categories = [value for value in categories if isinstance(value, str | int | float)]
        ordered = bool(getattr(values.dtype, "ordered", False))
        none_for_gaps = values.dtype == object and any(gap is None for gap in values[values.isna()])
        return cls(kind, str(values.dtype), storable_categories, ordered, none_for_gaps)

    def without_private_names(self, values: pd.Series) -> Self:
        """Hide the names of the categories that are rare among the training `values`, or are one of many."""
        if not (self.categories and all(isinstance(name, str) for name in self.categories)):
            return self
        return replace(self, categories=hide_private(self.categories, values.value_counts().to_dict(), len(values)))

    def restore(self, values: pd.Series) -> pd.Series:
        """Give a new column in this type."""
        if self.dtype == "category" and self.categories:
            if values.dtype == "category" and values.cat.categories.tolist() == self.categories:
                return values
            return self._as_categorical(values)
        if values.dtype == object and not self.none_for_gaps:
            values = values.mask(values.isna(), np.nan)
        if str(values.dtype) == self.dtype:
            return values
        if self.kind == "date":
            return self._as_dates(values)
        if self.kind == "numeric":
            return self._as_numbers(values)

        known_values = self._as_categorical(values).astype(object)
        cannot_hold_them = self.dtype == "bool" and not known_values.isin(self.categories).all()
        return known_values if cannot_hold_them else known_values.astype(self.dtype)

    @cached_property
    def _names(self) -> CategoryNames:
        return CategoryNames(self.categories)

    def _as_categorical(self, values: pd.Series) -> pd.Series:
        """Give each training category its old code. New values become text, with codes after those."""
        codes, distinct = pd.factorize(values)
        texts = [text_of(value) for value in distinct.tolist()]
        code_of_new_text: dict[str, int] = {}
        categories = list(self.categories)
        training_codes = []
        for text, code in zip(texts, self._names.positions(texts), strict=True):
            if code == NOT_FOUND:
                code = code_of_new_text.setdefault(text, len(self.categories) + len(code_of_new_text))
            elif is_hidden(categories[code]):
                categories[code] = text
            training_codes.append(code)

        lookup = np.array([*training_codes, -1])  # a missing value has the code -1, and keeps it
        categories += code_of_new_text
        return pd.Series(pd.Categorical.from_codes(lookup[codes], categories, self.ordered), values.index)

    def _as_numbers(self, values: pd.Series) -> pd.Series:
        if self.dtype.startswith("timedelta"):
            return pd.Series(pd.to_timedelta(as_numbers(values), unit="D"), values.index)
        if values.dtype.kind in "iuf":
            return values
        return pd.Series(as_numbers(values), values.index)

    def _as_dates(self, values: pd.Series) -> pd.Series:
        milliseconds = np.round(as_numbers(values, "date") * _MILLISECONDS_A_DAY)
        dates = pd.Series(pd.to_datetime(milliseconds, unit="ms"), values.index)
        dtype = pd.api.types.pandas_dtype(self.dtype)
        if isinstance(dtype, pd.DatetimeTZDtype):
            dates = dates.dt.tz_localize("UTC")
        return dates.astype(dtype)


@storable("raw table")
@dataclass
class RawTable:
    """The columns that an estimator was fitted on.

    Attributes
    ----------
    columns : list of str
        Their names in the table, in the estimator's order.
    names : list of str or None
        What the estimator calls them. Without names it gets an array.
    types : dict of str to ColumnType
        Of each column.
    means : dict of str to float
        Of the columns of numbers, for an estimator that refuses gaps.
    """

    columns: list[str]
    names: list[str] | None
    types: dict[str, ColumnType]
    means: dict[str, float]

    @classmethod
    def of_training(cls, training: TrainingData, index: Array | slice) -> Self:
        """Take all the columns that are learned from, as they are in some of the training rows."""
        columns = [column.name for column in training.encoder.used]
        table = training.frame[columns].iloc[index]
        types = {name: ColumnType.of(values) for name, values in table.items()}
        means = table.select_dtypes("number", exclude="timedelta").mean()
        return cls(columns, columns if training.encoder.named else None, types, means.dropna().to_dict())

    def without_private_names(self, table: pd.DataFrame) -> Self:
        """Hide the private categories of the training rows. A new row that has one brings its name along."""
        types = {name: self.types[name].without_private_names(table[name]) for name in self.columns}
        return replace(self, types=types)

    def of(self, frame: pd.DataFrame, fill_gaps: bool = False) -> pd.DataFrame | Array:
        """Give new rows in the form of the training rows."""
        table = frame.iloc[:, find_columns(self.columns, frame.columns, "by the model")]
        table = table.set_axis(self.columns, axis=1)
        for name, values in list(table.items()):
            restored = self.types[name].restore(values)
            if restored is not values:
                table[name] = restored

        if fill_gaps:
            table = table.fillna(self.means)
        return table.to_numpy() if self.names is None else table.set_axis(self.names, axis=1)
