"""What every estimator shares: checking, encoding, fitting in batches and deciding."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.matrix import as_costs
from misclass.errors import MisclassError
from misclass.learners.base import Model
from misclass.methods.training_data import Problem, TrainingData
from misclass.networks.engine import train
from misclass.networks.model import Job

T = TypeVar("T", bound=type)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def parameters(cls: T) -> T:
    """Make a class's annotated fields its scikit-learn parameters."""
    return dataclass(cls, kw_only=True, eq=False, repr=False)  # type: ignore[return-value]


class UnfittedError(MisclassError, NotFittedError):
    """A model was used before `fit`."""


class Rule(Enum):
    """When the costs enter."""

    MINIMUM_RISK = "at the decision, row by row"
    MEAN_RISK = "at the decision, as class means"
    MOVED = "at the decision, as a factor for each class"
    BLIND = "never"
    TRAINED = "in training"

    def answers(self, probabilities: Array, table: Array, matrix: Array, priors: Array) -> Array:
        """Each row's class, given the rows' costs and their class means."""
        costs = arithmetic.class_costs(matrix)
        order = arithmetic.preference(costs, priors)
        if self in (Rule.MINIMUM_RISK, Rule.MEAN_RISK):
            return arithmetic.minimum_risk(probabilities, table if self is Rule.MINIMUM_RISK else matrix[None], order)
        return arithmetic.highest(probabilities * costs if self is Rule.MOVED else probabilities, order)


class Query(NamedTuple):
    """Rows to classify: as given, and encoded."""

    frame: pd.DataFrame
    x: Array


@parameters
class CostClassifier(ClassifierMixin, BaseEstimator):
    """The base of all methods. A method sets `_rule` and writes `_learn`.

    costs: `costs[actual][predicted]` as a `CostMatrix`, a dict or a cost file; None prices each mistake at 1.
    drop: columns not to learn from. Cost formulas can still use them.
    """

    costs: Any = None
    random_state: Any = None
    drop: Any = None

    _rule: ClassVar[Rule] = Rule.TRAINED
    _two_classes_only: ClassVar[bool] = False
    _trains_on_row_costs: ClassVar[bool] = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a DataFrame or an array, which may hold text, dates and missing values."""
        fit_many([(self, TrainingData.of(X, y, sample_weight, self.drop))])
        return self

    def predict(self, X: Any, costs: Any = None) -> Array:
        """The answer for each row, under new `costs` where the method allows that without a refit."""
        answers, _ = self._decide(self._query(X), costs)
        return self.classes_[answers]

    def predict_proba(self, X: Any) -> Array:
        """Probabilities in the order of `classes_`, before any costs that enter at the decision."""
        return self._probabilities(self._query(X))

    def expected_costs(self, X: Any, costs: Any = None) -> Array:
        """The expected cost of each answer for each row, in the order of `classes_`."""
        query = self._query(X)
        return arithmetic.expected(self._probabilities(query), self._table(query.frame, costs))

    def _jobs(self, problem: Problem) -> list[Job]:
        """Networks to have trained before `_learn`. Asking twice gives the same jobs."""
        return []

    def _learn(self, problem: Problem) -> Model:
        raise NotImplementedError

    def _adopt(self, problem: Problem) -> None:
        self.model_ = self._learn(problem)
        self.encoder_, self.classes_ = problem.training.encoder, problem.training.classes
        self.costs_, self.mean_costs_, self.priors_ = problem.costs, problem.matrix, problem.rows.priors()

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

    def _require_fitted(self) -> None:
        if not hasattr(self, "encoder_"):
            raise UnfittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _query(self, X: Any) -> Query:
        self._require_fitted()
        frame = self.encoder_.aligned(X, type(self).__name__)
        return Query(frame, self.encoder_.encode(frame))

    def _probabilities(self, query: Query) -> Array:
        return self.model_.probabilities(query.x)

    def _table(self, frame: pd.DataFrame, costs: Any) -> Array:
        return (self.costs_ if costs is None else as_costs(costs, self.classes_)).to_array(self.classes_, frame)

    def _decide(self, query: Query, costs: Any = None) -> tuple[Array, Array]:
        """The answers as class numbers, and the probabilities."""
        matrix, probabilities = self._matrix(costs), self._probabilities(query)
        table = self._table(query.frame, costs) if self._rule is Rule.MINIMUM_RISK else matrix[None]
        return self._rule.answers(probabilities, table, matrix, self.priors_), probabilities

    def _matrix(self, costs: Any) -> Array:
        """The class means to decide by, or an error where other costs would need other training."""
        if costs is None or (costs := as_costs(costs, self.classes_)) == self.costs_:
            return self.mean_costs_
        if costs.columns and self._rule in (Rule.MINIMUM_RISK, Rule.BLIND):
            return self.mean_costs_  # they only break ties
        if not costs.columns:
            matrix = costs.to_array(self.classes_)[0]
            if self._rule is Rule.MOVED:
                arithmetic.require_positive(arithmetic.class_costs(matrix), self.classes_, "Threshold-moving")
            same = np.allclose(arithmetic.unit_free(matrix), arithmetic.unit_free(self.mean_costs_), rtol=1e-9, atol=0)
            if self._rule is not Rule.TRAINED or (same and not self.costs_.columns):
                return matrix
        raise MisclassError(
            f"{type(self).__name__} needs a refit for these costs, because it learned from its own. Fit it "
            "again, or use auto or a min-risk method, which take any new costs."
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = not self._two_classes_only
        return tags


def fit_many(pairs: Sequence[tuple[CostClassifier, TrainingData]]) -> None:
    """Fit several estimators. Their networks are trained in one batch, and what they share is computed once."""
    problems = [Problem.of(training, model.costs, model.random_state) for model, training in pairs]
    jobs: dict[str, list[Job]] = {}
    for (model, training), problem in zip(pairs, problems, strict=True):
        if model._two_classes_only and len(training.classes) > 2:
            raise MisclassError(
                f"Only binary classification is supported by {type(model).__name__}, and there are "
                f"{len(training.classes)} classes. These methods take any number: auto, min-risk-gbdt and the "
                "other min-risk methods, gbse, metacost, rescale, threshold-moving and soft-ensemble."
            )
        jobs.setdefault(str(getattr(model, "device", "cpu")), []).extend(model._jobs(problem))
    for device, batch in jobs.items():
        train(batch, device)
    for (model, _), problem in zip(pairs, problems, strict=True):
        model._adopt(problem)
