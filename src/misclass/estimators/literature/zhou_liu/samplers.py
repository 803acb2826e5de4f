"""The three samplers on their own, for any classifier or an imbalanced-learn pipeline."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from misclass._utils import size_limits
from misclass._utils.aliases import ColumnLike, ColumnNames, SeedLike, TableLike
from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass.data.dataset import Dataset
from misclass.data.features.kinds.base import Offspring
from misclass.data.roles import Roles, as_names
from misclass.decision.costs.matrix import CostsLike
from misclass.engines.sampling.sample import Sample, Synthetic, compute_target_sizes, over_sample
from misclass.engines.sampling.smote import smote
from misclass.engines.sampling.under import under_sample
from misclass.errors import MisclassError
from misclass.estimators.base import parameters
from misclass.estimators.constraints import Constraints, check_parameters, count
from misclass.estimators.training_data import Problem, TrainingData
from misclass.io.frames import as_frame


@parameters
class _Sampler(BaseEstimator):
    costs: CostsLike | None = None
    class_costs: Mapping[Any, float] | None = None
    random_state: SeedLike | None = None
    drop: ColumnNames | None = None

    def fit(self, X: TableLike, y: ColumnLike) -> Self:
        """Check the input and find `sample_indices_`.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The table.
        y : array-like of shape (n_rows,)
            The classes.

        Returns
        -------
        self
            The fitted sampler.
        """
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: TableLike, y: ColumnLike) -> tuple[TableLike, ColumnLike]:
        """Resample the rows until class sizes are in proportion to class costs.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The table. It may hold text, categories, booleans, dates and missing values.
        y : array-like of shape (n_rows,)
            The classes.

        Returns
        -------
        X_resampled : DataFrame or array-like
            The kept rows and then the new ones, in the container and the types of `X`.
        y_resampled : array-like
            Their classes.
        """
        check_parameters(self)
        roles = Roles(y, drop=as_names(self.drop))
        roles.require_same_rows(X)
        training = TrainingData.encode(Dataset.of(as_frame(X), roles))
        problem = Problem.of(training, self.costs, self.random_state)
        sample = self._sample(problem, problem.class_costs(type(self).__name__, self.class_costs))

        kept = np.flatnonzero(sample.copies)
        duplicates = np.repeat(kept, sample.copies[kept] - 1)
        origins = np.append(kept, duplicates)
        frame = training.frame.iloc[origins]
        if sample.synthetic:
            frame = pd.concat([frame, _new_rows(training, sample.synthetic)])
            origins = np.append(origins, sample.synthetic.parents)

        self.sample_indices_ = origins
        self.n_features_in_ = frame.shape[1]
        labels = training.classes[training.rows.y[origins]]
        return _table_like(X, frame.reset_index(drop=True)), _labels_like(y, origins, labels)

    def _sample(self, problem: Problem, class_costs: Array) -> Sample:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class CostOverSampler(_Sampler):
    """Duplicates random rows of the costlier classes.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns to carry along without looking at them.

    Attributes
    ----------
    sample_indices_ : ndarray of shape (n_resampled_rows,)
        The row that each came from, so that weights can follow.
    n_features_in_ : int
        The number of columns.

    Notes
    -----
    Table I of [1]_. Class ``k`` grows to ``floor(Cost[k] / Cost[L] * N[L])`` rows, where ``L`` is the class with the
    least ``Cost / N``. The extra rows are drawn with replacement.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import CostOverSampler, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> sampler = CostOverSampler(costs={"die": {"live": 5}, "live": {"die": 1}}, random_state=0)
    >>> X_resampled, y_resampled = sampler.fit_resample(X, y)
    >>> y_resampled.value_counts().to_dict()
    {'die': 615, 'live': 123}
    """

    def _sample(self, problem: Problem, class_costs: Array) -> Sample:
        _grown_size(problem, class_costs)
        return over_sample(problem.rows, class_costs, generator(problem.seed, "over"))


class CostUnderSampler(_Sampler):
    """Removes redundant, then borderline, then random rows of the cheaper classes.

    See Also
    --------
    CostOverSampler : The parameters, such as `costs`, and the attributes that all samplers share.

    Notes
    -----
    Table II of [1]_. Class ``k`` shrinks to ``floor(Cost[k] / Cost[L] * N[L])`` rows, where ``L`` is the class with the
    most ``Cost / N``. It loses first the rows that 1-NN classifies correctly, then those in Tomek links, then random
    ones.

    Distances are the value difference metric (VDM) on categories and Euclidean on numbers. We scale numbers to [0, 1]
    first, and leave each class at least one row.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import CostUnderSampler, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> sampler = CostUnderSampler(costs={"die": {"live": 5}, "live": {"die": 1}}, random_state=0)
    >>> X_resampled, y_resampled = sampler.fit_resample(X, y)
    >>> y_resampled.value_counts().to_dict()
    {'die': 32, 'live': 6}
    """

    def _sample(self, problem: Problem, class_costs: Array) -> Sample:
        return under_sample(problem.rows, class_costs, generator(problem.seed, "under"))


@parameters
class CostSMOTE(_Sampler):
    """Adds rows between the rows of the costlier classes and their neighbours.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a row and one of this many nearest rows of its class.

    See Also
    --------
    CostOverSampler : The parameters, such as `costs`, and the attributes that all samplers share.

    Notes
    -----
    SMOTE [2]_ as [1]_ uses it. Class ``k`` grows to ``floor(Cost[k] / Cost[L] * N[L])`` rows, where ``L`` is the class
    with the least ``Cost / N``. Each number of a new row lies at its own random point between a row and a neighbour.
    Each category is the commonest among the row and its drawn neighbours.

    We find neighbours by the distance of under-sampling, and take fewer of them in a small class.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.
    .. [2] N. V. Chawla, K. W. Bowyer, L. O. Hall and W. P. Kegelmeyer, "SMOTE: synthetic minority over-sampling
       technique", Journal of Artificial Intelligence Research, 2002.

    Examples
    --------
    >>> from misclass import CostSMOTE, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> sampler = CostSMOTE(costs={"die": {"live": 5}, "live": {"die": 1}}, random_state=0)
    >>> X_resampled, y_resampled = sampler.fit_resample(X, y)
    >>> y_resampled.value_counts().to_dict()
    {'die': 615, 'live': 123}
    """

    k_neighbors: int = 5

    _constraints: ClassVar[Constraints] = {"k_neighbors": count()}

    def _sample(self, problem: Problem, class_costs: Array) -> Sample:
        n_rows = _grown_size(problem, class_costs)
        return smote(problem.rows, class_costs, generator(problem.seed, "smote"), self.k_neighbors, n_rows)


def _grown_size(problem: Problem, class_costs: Array) -> int:
    """Give the number of rows after growing the classes, or refuse it if they could not be held."""
    n_rows = int(compute_target_sizes(problem.rows.counts(), class_costs, grow=True).sum())
    most_rows = min(size_limits.ROWS, size_limits.CELLS // problem.training.frame.shape[1])
    if n_rows > most_rows:
        raise MisclassError(
            f"These costs ask for {n_rows:,} rows, which is too many to hold. Use CostUnderSampler, or the "
            "methods over-sampling and smote, which weight rows instead."
        )
    return n_rows


def _new_rows(training: TrainingData, synthetic: Synthetic) -> pd.DataFrame:
    """Turn SMOTE's rows back into the table's columns. Dropped columns keep their parents' values."""
    encoder = training.encoder
    is_category = training.rows.levels > 0
    donor_column = np.cumsum(is_category) - 1  # of each feature that is a category
    parent_features = training.rows.x[synthetic.parents]

    rows = training.frame.iloc[synthetic.parents].reset_index(drop=True)
    for column, block in zip(encoder.used, encoder.blocks, strict=True):
        donors = synthetic.donors[:, donor_column[block][is_category[block]]]
        offspring = Offspring(synthetic.parents, donors, synthetic.x[:, block], parent_features[:, block])
        rows[column.name] = column.decode(training.frame[column.name], offspring).reset_index(drop=True)
    return rows


def _table_like(X: TableLike, frame: pd.DataFrame) -> TableLike:
    if isinstance(X, pd.DataFrame):
        return frame.set_axis(X.columns, axis=1)
    if isinstance(X, pa.Table | pa.RecordBatch):
        return type(X).from_pandas(frame, schema=X.schema, preserve_index=False)
    if hasattr(X, "to_arrow"):  # polars, whose constructor takes an Arrow table
        container: Any = type(X)
        return container(_table_like(X.to_arrow(), frame))
    if isinstance(X, list):
        return frame.to_numpy().tolist()
    return frame.to_numpy(getattr(X, "dtype", None))


def _labels_like(y: ColumnLike, origins: Array, labels: Array) -> ColumnLike:
    if isinstance(y, pd.Series | pd.DataFrame):
        return y.iloc[origins].reset_index(drop=True)
    return labels.tolist() if isinstance(y, list) else labels
