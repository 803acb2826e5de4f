"""What every kind of column does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import pandas as pd

from misclass._utils.arrays import Array


class Feature(NamedTuple):
    """One column of the matrix that the models read."""

    name: str
    source: str  # the table's column that it was made from
    levels: int = 0  # the number of category codes, or 0 for a number


class Offspring(NamedTuple):
    """New rows that SMOTE made, as far as one column's features go."""

    parents: Array  # the training row that each was made from
    donors: Array  # for each feature that is a category, the training row whose code it took
    features: Array
    parent_features: Array


@dataclass
class Column(ABC):
    """A column as it was in training. A subclass is a kind of column, and its fields are what it learned.

    Attributes
    ----------
    name : str
        The column's name in the table.
    kind : str
        What reports and `summary.json` call this kind.
    value_type : str
        The values that it takes, and so how a file's column is read: numeric, date or categorical.
    """

    name: str

    kind: ClassVar[str]
    value_type: ClassVar[str]

    @classmethod
    def accepts(cls, values: pd.Series) -> bool:
        """Say whether a training column of this kind's `value_type` is of this kind."""
        return True

    @classmethod
    def learn(cls, values: pd.Series) -> Self:
        """Learn what `encode` needs from a training column."""
        return cls(str(values.name))

    @property
    def features(self) -> list[Feature]:
        """The features that `encode` gives, in its order."""
        return [Feature(self.name, self.name)]

    @property
    def known_values(self) -> list[str]:
        """Texts that are real values here, although elsewhere they might mark a missing one."""
        return []

    def names_by(self, values: pd.Series) -> list[str]:
        """Give the `known_values` for a message about new values, which may show names that the model hides."""
        return self.known_values

    @abstractmethod
    def encode(self, values: pd.Series) -> Array:
        """Turn values into floats of shape (n_rows, n_features), with NaN where a value is missing."""

    def decode(self, values: pd.Series, offspring: Offspring) -> pd.Series:
        """Give values for SMOTE's new rows, in the type of the training `values`; by default their parents'."""
        return values.iloc[offspring.parents]
