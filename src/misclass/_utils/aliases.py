"""The types of the public functions' inputs. `CostsLike` stands beside `CostMatrix`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class ConvertsToPandas(Protocol):
    """A table of another library, such as polars or Arrow."""

    def to_pandas(self) -> pd.DataFrame:
        """Convert the table."""


class Classifier(Protocol):
    """A scikit-learn classifier."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters by name."""

    def fit(self, X: Any, y: Any) -> Any:
        """Learn from labelled rows."""

    def predict(self, X: Any) -> Any:
        """Answer for each row."""


PathLike: TypeAlias = str | os.PathLike[str]
TableLike: TypeAlias = pd.DataFrame | ConvertsToPandas | ArrayLike
# One value for each row of a table.
ColumnLike: TypeAlias = pd.Series | ArrayLike
# The name of one of the table's columns, or else the values themselves.
NameOrColumn: TypeAlias = str | int | ColumnLike
ColumnNames: TypeAlias = str | int | Sequence[str | int]
# `costs[actual][answer]`, where a cost is a number or a formula.
CostMapping: TypeAlias = Mapping[Any, Mapping[Any, float | str | None]]
SeedLike: TypeAlias = int | np.random.Generator | np.random.RandomState
