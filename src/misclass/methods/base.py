"""What every estimator shares: checking, encoding, fitting in batches and deciding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from misclass.aliases import ColumnLike, ColumnNames, NameOrColumn, SeedLike, TableLike
from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.matrix import CostsLike, as_costs
from misclass.costs.policy import Policy, Rule
from misclass.errors import MisclassError
from misclass.learners.models import Model
from misclass.methods.training_data import Problem, TrainingData
from misclass.methods.trial_rows import TrialRows
from misclass.networks.engine import train
from misclass.networks.model import Job

T = TypeVar("T", bound=type)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def parameters(cls: T) -> T:
    """Make a class's annotated fields its scikit-learn parameters."""
    return dataclass(cls, kw_only=True, eq=False, repr=False)  # type: ignore[return-value]


class UnfittedError(MisclassError, NotFittedError):
    """A model was used before `fit`."""


class Query(NamedTuple):
    """Rows to decide on: as they were given, and encoded."""

    frame: pd.DataFrame
    x: Array


class Outputs(NamedTuple):
    """What a model says about rows. Only the first paper's ensembles have scores other than their probabilities."""

    probabilities: Array
    scores: Array  # what the policy chooses by


class Choices(NamedTuple):
    """What was decided for rows, and from what."""

    actions: Array  # indices into the policy's actions
    probabilities: Array


@parameters
class CostClassifier(ClassifierMixin, BaseEstimator):
    """The base of all methods. A method sets `_rule` and writes `_learn`.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.
    """

    costs: CostsLike | None = None
    random_state: SeedLike | None = None
    drop: ColumnNames | None = None

    _rule: ClassVar[Rule] = Rule.TRAINED
    _two_classes_only: ClassVar[bool] = False
    _trains_on_row_costs: ClassVar[bool] = False

    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: ColumnLike | None = None,
        groups: NameOrColumn | None = None,
        time: NameOrColumn | None = None,
    ) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The table. It may hold text, categories, booleans, dates and missing values.
        y : array-like of shape (n_rows,)
            The classes.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts. A row of weight 0 is as if it were absent.
        groups : str or array-like of shape (n_rows,), optional
            Rows with one value, such as one customer's, stay on one side of every split by which the method tunes
            or calibrates itself. A column that is named here is not learned from.
        time : str or array-like of shape (n_rows,), optional
            Dates or numbers. Each of those splits then trains on earlier rows and tests on later ones. Give `groups`
            or `time`, not both.

        Returns
        -------
        self
            The fitted estimator.
        """
        fit_many([(self, TrainingData.of(X, y, sample_weight, self.drop, groups, time))])
        return self

    def predict(self, X: TableLike, costs: CostsLike | None = None) -> Array:
        """Give the answer for each row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.
        costs : CostMatrix, dict, DataFrame or path, optional
            Decide by these costs instead. A method that was trained on its costs refuses others.

        Returns
        -------
        ndarray of shape (n_rows,)
            The answers.
        """
        query = query_for(self, X)
        policy = self.policy_.with_costs(costs)
        return policy.actions[choose(self, query, policy).actions]

    def predict_proba(self, X: TableLike) -> Array:
        """Give each class's probability, before any costs that enter at the decision.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of `classes_`.
        """
        query = query_for(self, X)
        return self._outputs(query, self.policy_).probabilities

    def expected_costs(self, X: TableLike, costs: CostsLike | None = None) -> Array:
        """Give the expected cost of each answer.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.
        costs : CostMatrix, dict, DataFrame or path, optional
            Reckon with these costs instead.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of `classes_`.
        """
        query = query_for(self, X)
        matrix = self.costs_ if costs is None else as_costs(costs, self.classes_)
        probabilities = self._outputs(query, self.policy_).probabilities
        return arithmetic.expected(probabilities, matrix.to_array(self.classes_, query.frame))

    @property
    def policy_(self) -> Policy:
        """What turns this model's probabilities into answers."""
        self._require_fitted()
        return Policy(self._rule, self.costs_, self.classes_, self.mean_costs_, self.priors_)

    @property
    def n_features_in_(self) -> int:
        """The number of columns in training."""
        return len(self.encoder_.columns)

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns in training, if they had names."""
        if not self.encoder_.named:
            raise AttributeError("The model was fitted on columns without names.")
        return np.array([column.name for column in self.encoder_.columns], dtype=object)

    def _jobs(self, problem: Problem) -> list[Job]:
        """List the networks to have trained before `_learn`. Asking twice gives the same jobs."""
        return []

    def _learn(self, problem: Problem) -> Model:
        """Fit the model that gives probabilities."""
        raise NotImplementedError

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        probabilities = self.model_.probabilities(query.x)
        return Outputs(probabilities, probabilities)

    def _require_suitable(self, problem: Problem) -> None:
        n_classes = problem.rows.n_classes
        if self._two_classes_only and n_classes > 2:
            raise MisclassError(
                f"Only binary classification is supported by {type(self).__name__}, and there are {n_classes} "
                "classes. These methods take any number: auto, min-risk-gbdt and the other min-risk methods, gbse, "
                "metacost, rescale, threshold-moving and soft-ensemble."
            )

    def _finish_fit(self, problem: Problem) -> None:
        self.model_ = self._learn(problem)
        self.encoder_ = problem.training.encoder
        self.classes_ = problem.training.classes
        self.costs_ = problem.costs
        self.mean_costs_ = problem.mean_costs
        self.priors_ = problem.rows.priors()
        if hasattr(getattr(self, "estimator", None), "fit"):
            self._trial_rows = TrialRows(problem.training.frame)

    def _require_fitted(self) -> None:
        if not hasattr(self, "encoder_"):
            raise UnfittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = not self._two_classes_only
        return tags


def fit_many(batch: Sequence[tuple[CostClassifier, TrainingData]]) -> None:
    """Fit several estimators. Their networks are trained together, and what they share is computed once."""
    problems = [(model, Problem.of(training, model.costs, model.random_state)) for model, training in batch]

    jobs_by_device: dict[str, list[Job]] = defaultdict(list)
    for model, problem in problems:
        model._require_suitable(problem)
        jobs_by_device[str(getattr(model, "device", "cpu"))] += model._jobs(problem)
    for device, jobs in jobs_by_device.items():
        train(jobs, device)

    for model, problem in problems:
        model._finish_fit(problem)


def query_for(model: CostClassifier, X: TableLike) -> Query:
    """Check and encode rows for a fitted model. Models with the same encoder can share the result."""
    model._require_fitted()
    frame = model.encoder_.aligned(X, type(model).__name__)
    return Query(frame, model.encoder_.encode(frame))


def choose(model: CostClassifier, query: Query, policy: Policy) -> Choices:
    """Take rows through the model and a policy: its own, or one derived from that."""
    outputs = model._outputs(query, policy)
    return Choices(policy.choose(outputs.scores, query.frame), outputs.probabilities)
