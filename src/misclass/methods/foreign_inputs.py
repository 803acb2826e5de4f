"""The table for a user's estimator that reads it as it is."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from misclass.arrays import Array
from misclass.methods.training_data import TrainingData
from misclass.names import find_columns
from misclass.storable import storable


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
    means : dict of str to float
        Of the columns of numbers, for an estimator that refuses gaps.
    """

    columns: list[str]
    names: list[str] | None
    means: dict[str, float]

    @classmethod
    def of_training(cls, training: TrainingData, index: Array | slice) -> Self:
        """Take all the columns that are learned from, as they are in some of the training rows."""
        columns = [column.name for column in training.encoder.used]
        means = training.frame[columns].iloc[index].select_dtypes("number", exclude="timedelta").mean()
        return cls(columns, columns if training.encoder.named else None, means.dropna().to_dict())

    def of(self, frame: pd.DataFrame, fill_gaps: bool = False) -> pd.DataFrame | Array:
        """Give new rows in the form of the training rows."""
        table = frame.iloc[:, find_columns(self.columns, frame.columns, "by the model")]
        table = table.set_axis(self.columns, axis=1)
        if fill_gaps:
            table = table.fillna(self.means)
        return table.to_numpy() if self.names is None else table.set_axis(self.names, axis=1)
