"""Minimum-risk decisions on any probabilistic classifier."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from misclass.arrays import Array
from misclass.errors import require_known
from misclass.features.design import Design
from misclass.features.folds import stratified_folds
from misclass.learners.base import EFFORTS, Model, Validation
from misclass.learners.blend import LEARNERS, candidate
from misclass.learners.calibration import CALIBRATIONS, Isotonic, Sigmoid
from misclass.learners.foreign import fit_copy, relative, require_classifier, unscaled
from misclass.methods.base import CostClassifier, Query, Rule, parameters
from misclass.methods.training_data import Problem
from misclass.names import find_columns, positions
from misclass.seeds import generator


@dataclass
class _Wrapped:
    """A user's fitted estimator. Without a design it reads the table's own columns."""

    estimator: Any
    columns: list[str]
    design: Design | None
    named: bool
    classes: Array

    def inputs(self, query: Query) -> Any:
        if self.design:
            return unscaled(self.design, query.x, self.estimator)
        table = query.frame.iloc[:, find_columns(self.columns, query.frame.columns, "by the model")]
        return table.set_axis(self.columns, axis=1) if self.named else table.to_numpy()

    def __call__(self, query: Query) -> Array:
        found = np.zeros((len(query.x), len(self.classes)))
        found[:, positions(self.estimator.classes_, self.classes)] = self.estimator.predict_proba(self.inputs(query))
        return found


def _reads_tables(estimator: Any) -> bool:
    """Whether the estimator is, or holds, one that does its own encoding."""
    parts = [estimator, *estimator.get_params().values()]
    return any(isinstance(part, Pipeline | CostClassifier) for part in parts)


@parameters
class MinimumRiskClassifier(CostClassifier):
    """Answers the class with the least expected cost. It takes per-row costs, and new costs without a refit.

    estimator: `logistic`, `network`, `forest`, `gbdt` or `kernel`, or any classifier with `predict_proba`.
        A pipeline gets the table as it is; a bare estimator gets text columns one-hot.
    calibration: None, `sigmoid` or `isotonic`, fitted on out-of-fold predictions.
    effort: `low`, `normal` or `high`, for the built-in learners.

    After `fit`, `estimator_` is the fitted copy of a user's estimator.
    """

    estimator: Any = field(default="gbdt", kw_only=False)
    calibration: str | None = None
    effort: str = "normal"
    device: str = "cpu"

    _rule = Rule.MINIMUM_RISK

    def _learn(self, problem: Problem) -> Any:
        require_known("calibration", [self.calibration], [None, *CALIBRATIONS])
        self.calibrator_: Sigmoid | Isotonic | None = None
        return self._built_in(problem) if isinstance(self.estimator, str) else self._foreign(problem)

    def _built_in(self, problem: Problem) -> Model:
        require_known("estimator", [self.estimator], LEARNERS)
        require_known("effort", [self.effort], EFFORTS)
        validation = Validation.of(problem.rows, EFFORTS[self.effort], problem.seed)
        found = candidate(self.estimator, validation, self.device)
        if self.calibration:
            self.calibrator_ = CALIBRATIONS[self.calibration].learn(found.validated, validation.held)
        return found.model

    def _foreign(self, problem: Problem) -> _Wrapped:
        require_classifier(self.estimator, "predict_proba")
        training, rows = problem.training, problem.rows
        columns = [column.name for column in training.encoder.used]
        numbers = all(pd.api.types.is_numeric_dtype(dtype) for dtype in training.frame[columns].dtypes)
        as_given = _reads_tables(self.estimator) or (numbers and not np.isnan(rows.x).any())

        def query(index: Array) -> Query:
            return Query(training.frame.iloc[index], rows.x[index])

        def fit(index: Array) -> _Wrapped:
            design = None if as_given else Design.of(rows.take(index))
            wrapped = _Wrapped(self.estimator, columns, design, training.encoder.named, training.classes)
            X, y = wrapped.inputs(query(index)), training.classes[rows.y[index]]
            wrapped.estimator = fit_copy(self.estimator, X, y, relative(rows.weight[index]), problem.seed)
            return wrapped

        if self.calibration:
            folds = stratified_folds(rows.y, 5, generator(problem.seed, "calibration"))
            folds[rows.counts()[rows.y] == 1] = -1  # the only row of a class always trains
            validated = np.eye(rows.n_classes)[rows.y]
            for fold in np.unique(folds[folds >= 0]):
                validated[folds == fold] = fit(np.flatnonzero(folds != fold))(query(np.flatnonzero(folds == fold)))
            self.calibrator_ = CALIBRATIONS[self.calibration].learn(validated, rows)
        return fit(np.arange(len(rows)))

    @property
    def estimator_(self) -> Any:
        """The fitted copy of a user's estimator."""
        return self.model_.estimator  # type: ignore[attr-defined]

    def _probabilities(self, query: Query) -> Array:
        found = self.model_(query) if isinstance(self.model_, _Wrapped) else self.model_.probabilities(query.x)
        return self.calibrator_(found) if self.calibrator_ else found
