"""A user's estimator on a user's table. Unlike a learner, it may read the table as it was given."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from misclass._utils.aliases import Classifier
from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass._utils.seeds import generator
from misclass._utils.storable import storable
from misclass.data.features.design import Design
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.external.frozen import numbered_classes_of, require_right_way_round, table_as_in_training
from misclass.estimators.external.inputs import RawTable
from misclass.estimators.out_of_fold import OutOfFold, cross_validate
from misclass.estimators.query import Query
from misclass.estimators.training_data import TrainingData
from misclass.learners.user_estimators import describe_error, fit_clone, scale_weights, unscaled_matrix

_TRIAL_ROWS = 10  # some estimators only notice what they cannot read when they are asked


@storable("wrapped")
@dataclass
class Wrapped:
    """A user's fitted estimator.

    Attributes
    ----------
    estimator : classifier
        Fitted.
    inputs : RawTable or Design
        Gives it the columns as they are, or makes numbers of them.
    classes : ndarray of shape (n_classes,)
        All labels, of which the estimator may have seen only some.
    numbered_classes : ndarray or None
        The labels that it knows as 0, 1, ...; None if it knows the labels themselves.
    """

    estimator: Any
    inputs: RawTable | Design
    classes: Array
    numbered_classes: Array | None = None

    def probabilities_of(self, query: Query) -> Array:
        """Give the estimator's probabilities, in the order of `classes`."""
        probabilities = np.zeros((len(query.x), len(self.classes)))
        class_indices = positions(self._as_labels(self.estimator.classes_), self.classes)
        probabilities[:, class_indices] = self._ask("predict_proba", query)
        return probabilities

    def answers_of(self, query: Query) -> Array:
        """Give what the estimator's own `predict` answers."""
        return self._as_labels(np.ravel(self._ask("predict", query)))

    def fit_on(self, training: TrainingData, index: Array, seed: int) -> Self:
        """Fit a clone of the estimator on some rows, and see that it answers."""
        rows = training.rows.take(index)
        labels = training.classes[rows.y]
        if self.numbered_classes is not None:
            _, labels = np.unique(rows.y, return_inverse=True)
        table = self._table(_query(training, index))
        wrapped = replace(
            self, estimator=fit_clone(self.estimator, table, labels, rows, seed, scale_weights(rows.weight))
        )

        method = "predict_proba" if hasattr(wrapped.estimator, "predict_proba") else "predict"
        getattr(wrapped.estimator, method)(table[:_TRIAL_ROWS])
        return wrapped

    def without_private_names(self, training: TrainingData, index: Array) -> Self:
        """Hide the private categories of these rows, unless the estimator then answers otherwise.

        One that checks every name in a column's type, as XGBoost does, keeps those names itself.
        """
        if isinstance(self.inputs, Design):
            return self
        hidden = replace(self, inputs=self.inputs.without_private_names(training.frame.iloc[index]))
        if hidden.inputs == self.inputs:
            return self
        method = "predict_proba" if hasattr(self.estimator, "predict_proba") else "predict"
        query = _query(training, index[:_TRIAL_ROWS])
        try:
            return hidden if np.array_equal(hidden._ask(method, query), self._ask(method, query)) else self
        except MisclassError:
            return self

    def _table(self, query: Query) -> pd.DataFrame | Array:
        if isinstance(self.inputs, Design):
            return unscaled_matrix(self.inputs, query.x, self.estimator)
        return self.inputs.of(query.frame)

    def _ask(self, method: str, query: Query) -> Array:
        try:
            return self._call(method, query)
        except (MisclassError, MemoryError):
            raise
        except Exception as error:
            name = type(self.estimator).__name__
            raise MisclassError(
                f"{name} could not answer for these rows. It failed with {describe_error(error)}"
            ) from error

    def _call(self, method: str, query: Query) -> Array:
        answer = getattr(self.estimator, method)
        try:
            return answer(self._table(query))
        except ValueError:
            # Whether it takes gaps shows only now, if the training rows had none.
            if isinstance(self.inputs, Design) or not np.isnan(query.x).any():
                raise
            return answer(self.inputs.of(query.frame, fill_gaps=True))

    def _as_labels(self, answers: Array) -> Array:
        if self.numbered_classes is None:
            return np.asarray(answers)
        return self.numbered_classes[np.asarray(answers, int)]


def fit_wrapped(
    estimator: Classifier, training: TrainingData, index: Array, seed: int, raw_first: bool = False
) -> Wrapped:
    """Fit a clone of a user's estimator, on the table and the labels in a form that it takes.

    No tag says whether an estimator reads text, or wants its labels numbered as XGBoost does. So the forms are tried
    in turn, and the first on which it fits and answers is kept.

    Parameters
    ----------
    estimator : classifier
        If it is frozen, it is only matched with the table.
    training : TrainingData
        The table.
    index : ndarray
        The rows to fit on.
    seed : int
        For an estimator that has none.
    raw_first : bool, default=False
        Try the table as it is before numbers that are made of it, even if the estimator is no pipeline.

    Returns
    -------
    Wrapped
        The fitted clone.
    """
    if isinstance(estimator, FrozenEstimator):
        return _wrap_frozen(estimator, training).without_private_names(training, np.arange(len(training.rows)))

    seen_classes = training.classes[np.unique(training.rows.y[index])]
    failures: dict[str, Exception] = {}
    for inputs in _forms_of_table(estimator, training, index, raw_first):
        for numbered_classes in (None, seen_classes):
            try:
                wrapped = Wrapped(estimator, inputs, training.classes, numbered_classes).fit_on(training, index, seed)
                return wrapped.without_private_names(training, index)
            except (MisclassError, MemoryError):
                raise
            except Exception as error:
                failures.setdefault(describe_error(error), error)

    raise MisclassError(
        f"{type(estimator).__name__} could not be fitted on this table, in any form that we can give it. "
        f"It failed with {' Then with '.join(failures)}"
    ) from next(iter(failures.values()))


def held_out_probabilities(estimator: Classifier, training: TrainingData, seed: int) -> OutOfFold:
    """Give probabilities for rows that the estimator was not fitted on.

    It is cross-validated, unless it is frozen: then all the rows are taken to be new to it.
    """
    rows = training.rows
    if isinstance(estimator, FrozenEstimator):
        query = Query(training.frame, rows.x)
        return OutOfFold(np.arange(len(rows)), _wrap_frozen(estimator, training).probabilities_of(query))

    def fit_and_score(train: Array, test: Array) -> Array:
        return fit_wrapped(estimator, training, train, seed).probabilities_of(_query(training, test))

    return cross_validate(fit_and_score, rows, generator(seed, "calibration"))


def _wrap_frozen(frozen: FrozenEstimator, training: TrainingData) -> Wrapped:
    numbered_classes = numbered_classes_of(frozen.estimator, training.classes)
    wrapped = Wrapped(frozen, table_as_in_training(frozen.estimator, training), training.classes, numbered_classes)
    if numbered_classes is not None and hasattr(frozen, "predict_proba"):
        require_right_way_round(wrapped.probabilities_of(Query(training.frame, training.rows.x)), training)
    return wrapped


def _query(training: TrainingData, index: Array) -> Query:
    return Query(training.frame.iloc[index], training.rows.x[index])


def _forms_of_table(
    estimator: Classifier, training: TrainingData, index: Array, raw_first: bool
) -> list[RawTable | Design]:
    """List the forms in which to offer an estimator the table, the likeliest first."""
    raw = RawTable.of_training(training, index)
    components = [estimator, *estimator.get_params().values()]
    if any(isinstance(component, ColumnTransformer) for component in components):
        return [raw]  # it may pick columns by position, and among the numbers those would be others

    numbers = Design.of(training.rows.take(index))
    does_its_own_encoding = any(isinstance(component, Pipeline | CostClassifier) for component in components)
    if raw_first or does_its_own_encoding or _needs_no_encoding(training):
        return [raw, numbers]
    return [numbers, raw]


def _needs_no_encoding(training: TrainingData) -> bool:
    columns = [column.name for column in training.encoder.used]
    all_numbers = all(pd.api.types.is_numeric_dtype(dtype) for dtype in training.frame[columns].dtypes)
    return all_numbers and not np.isnan(training.rows.x).any()
