"""The three samplers on their own, for any classifier or an imbalanced-learn pipeline."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from misclass import size_limits
from misclass.arrays import Array
from misclass.errors import MisclassError, require_count
from misclass.methods.base import parameters
from misclass.methods.training_data import Problem, TrainingData
from misclass.sampling.sample import Sample, Synthetic, over_sample, target_sizes
from misclass.sampling.smote import smote
from misclass.sampling.under import under_sample
from misclass.seeds import generator


@parameters
class _Sampler(BaseEstimator):
    costs: Any = None
    class_costs: Any = None
    random_state: Any = None
    drop: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        """Check the input and find `sample_indices_`."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Rows whose class sizes are in proportion to the class costs, in the containers and types given.

        `sample_indices_` then holds the row that each came from, so that weights can follow.
        """
        training = TrainingData.of(X, y, drop=self.drop)
        problem = Problem.of(training, self.costs, self.random_state)
        sample = self._sample(problem, problem.class_costs(type(self).__name__, self.class_costs))
        index = np.append(
            np.flatnonzero(sample.copies),
            np.repeat(np.arange(len(sample.copies)), np.maximum(sample.copies - 1, 0)),
        )
        frame = training.frame.iloc[index]
        if sample.synthetic:
            frame = pd.concat([frame, _new_rows(training, sample.synthetic)])
            index = np.append(index, sample.synthetic.parents)
        self.sample_indices_, self.n_features_in_ = index, frame.shape[1]
        labels = training.classes[training.rows.y[index]]
        return _like(X, frame.reset_index(drop=True)), _labels_like(y, index, labels)

    def _sample(self, problem: Problem, costs: Array) -> Sample:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


def _require_room(problem: Problem, costs: Array) -> int:
    rows = int(target_sizes(problem.rows.counts(), costs, grow=True).sum())
    if rows > min(size_limits.ROWS, size_limits.CELLS // problem.training.frame.shape[1]):
        raise MisclassError(
            f"These costs ask for {rows:,} rows, which is too many to hold. Use CostUnderSampler, or the "
            "methods over-sampling and smote, which weight rows instead."
        )
    return rows


class CostOverSampler(_Sampler):
    """Duplicates random rows of the costlier classes.

    class_costs: `{class: cost}`, in place of the sums of the rows of `costs`.
    drop: columns to carry along without looking at them.
    """

    def _sample(self, problem: Problem, costs: Array) -> Sample:
        _require_room(problem, costs)
        return over_sample(problem.rows, costs, generator(problem.seed, "over"))


class CostUnderSampler(_Sampler):
    """Removes redundant, then borderline, then random rows of the cheaper classes."""

    def _sample(self, problem: Problem, costs: Array) -> Sample:
        return under_sample(problem.rows, costs, generator(problem.seed, "under"))


@parameters
class CostSMOTE(_Sampler):
    """Adds rows between the rows of the costlier classes and their `k_neighbors` neighbours."""

    k_neighbors: int = 5

    def _sample(self, problem: Problem, costs: Array) -> Sample:
        require_count("k_neighbors", self.k_neighbors)
        most = _require_room(problem, costs)
        return smote(problem.rows, costs, generator(problem.seed, "smote"), self.k_neighbors, most)


def _new_rows(training: TrainingData, new: Synthetic) -> pd.DataFrame:
    rows, donors = training.frame.iloc[new.parents].reset_index(drop=True), iter(new.donors.T)
    for column, values, before in zip(training.encoder.used, new.x.T, training.rows.x[new.parents].T, strict=True):
        own = training.frame[column.name]
        if column.kind == "categorical":
            rows[column.name] = own.iloc[next(donors)].reset_index(drop=True)
        elif column.kind == "date" or own.dtype.kind == "m":
            shift = pd.to_timedelta(np.round(np.nan_to_num(values - before) * 86_400), unit="s")
            if isinstance(own.dtype, pd.PeriodDtype):
                continue  # a period has nothing in between, so it stays the parent's
            steps = pd.Series(shift.to_pytimedelta(), dtype=object) if own.dtype == object else shift
            rows[column.name] = (rows[column.name] + steps).astype(own.dtype)
        else:
            rows[column.name] = pd.Series(values.round() if own.dtype.kind in "iu" else values).astype(own.dtype)
    return rows


def _like(X: Any, frame: pd.DataFrame) -> Any:
    if isinstance(X, pd.DataFrame):
        return frame.set_axis(X.columns, axis=1)
    return frame.to_numpy().tolist() if isinstance(X, list) else frame.to_numpy(getattr(X, "dtype", None))


def _labels_like(y: Any, index: Array, labels: Array) -> Any:
    if isinstance(y, pd.Series | pd.DataFrame):
        return y.iloc[index].reset_index(drop=True)
    return labels.tolist() if isinstance(y, list) else labels
