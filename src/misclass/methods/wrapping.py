"""A user's estimator as the source of probabilities. Unlike a learner, it may read the table as it was given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from misclass.aliases import Classifier
from misclass.arrays import Array
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.foreign import fit_copy, relative, unscaled
from misclass.methods.base import CostClassifier, Query
from misclass.methods.training_data import TrainingData
from misclass.names import find_columns, positions
from misclass.seeds import generator


@dataclass
class Wrapped:
    """A user's fitted estimator.

    Attributes
    ----------
    estimator : classifier
        Fitted on the labels themselves.
    columns : list of str
        The table's columns that it learned from.
    design : Design or None
        Makes numbers of them; without it, the estimator gets the columns as they are.
    named : bool
        Whether it gets them as a DataFrame.
    classes : ndarray of shape (n_classes,)
        All labels, of which the estimator may have seen only some.
    """

    estimator: Any
    columns: list[str]
    design: Design | None
    named: bool
    classes: Array

    def inputs(self, query: Query) -> pd.DataFrame | Array:
        """Give the rows in the form that the estimator reads."""
        if self.design:
            return unscaled(self.design, query.x, self.estimator)
        table = query.frame.iloc[:, find_columns(self.columns, query.frame.columns, "by the model")]
        return table.set_axis(self.columns, axis=1) if self.named else table.to_numpy()

    def probabilities_of(self, query: Query) -> Array:
        """Give the estimator's probabilities, in the order of `classes`."""
        probabilities = np.zeros((len(query.x), len(self.classes)))
        class_indices = positions(self.estimator.classes_, self.classes)
        probabilities[:, class_indices] = self.estimator.predict_proba(self.inputs(query))
        return probabilities


def fit_wrapped(estimator: Classifier, training: TrainingData, index: Array, seed: int) -> Wrapped:
    """Fit a clone of the estimator on some of the training rows."""
    rows = training.rows.take(index)
    columns = [column.name for column in training.encoder.used]
    design = None if _takes_table_as_it_is(estimator, training, columns) else Design.of(rows)
    wrapped = Wrapped(estimator, columns, design, training.encoder.named, training.classes)
    inputs = wrapped.inputs(_query(training, index))
    wrapped.estimator = fit_copy(estimator, inputs, training.classes[rows.y], rows, seed, relative(rows.weight))
    return wrapped


def out_of_fold(estimator: Classifier, training: TrainingData, seed: int) -> tuple[Array, Rows]:
    """Cross-validate the estimator. Gives probabilities, and the rows that they are for."""
    rows = training.rows
    probabilities = []
    tested = []
    for split in rows.validation_splits(5, generator(seed, "calibration")):
        seen_classes = np.unique(rows.y[split.train])
        if len(seen_classes) < 2:  # which most estimators refuse
            probabilities.append(np.tile(rows.take(split.train).priors(), (len(split.test), 1)))
        else:
            wrapped = fit_wrapped(estimator, training, split.train, seed)
            probabilities.append(wrapped.probabilities_of(_query(training, split.test)))
        tested.append(split.test)
    return np.concatenate(probabilities), rows.take(np.concatenate(tested))


def _query(training: TrainingData, index: Array) -> Query:
    return Query(training.frame.iloc[index], training.rows.x[index])


def _takes_table_as_it_is(estimator: Classifier, training: TrainingData, columns: list[str]) -> bool:
    """Say whether the estimator does its own encoding, or the table needs none."""
    parts = [estimator, *estimator.get_params().values()]
    if any(isinstance(part, Pipeline | CostClassifier) for part in parts):
        return True
    all_numbers = all(pd.api.types.is_numeric_dtype(dtype) for dtype in training.frame[columns].dtypes)
    return all_numbers and not np.isnan(training.rows.x).any()
