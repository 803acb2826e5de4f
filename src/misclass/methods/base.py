"""What every estimator shares: its parameters, `fit`, and the ways to ask it."""

import warnings
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from misclass.aliases import ColumnLike, ColumnNames, NameOrColumn, SeedLike, TableLike
from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.base_rates import BaseRatesLike
from misclass.costs.limits import Limit, LimitsLike, as_limits
from misclass.costs.matrix import CostsLike, as_costs
from misclass.costs.policy import Policy, Rule
from misclass.costs.pricing_rows import PricingRows
from misclass.costs.reversals import Reversals
from misclass.deadlines import Deadline
from misclass.errors import MisclassError, MisclassWarning
from misclass.features.copies import find_copies
from misclass.features.distributions import Distributions
from misclass.features.per_row import column_names
from misclass.features.typical import TypicalValues
from misclass.features.unfamiliar import Unfamiliarity, UnfamiliarShares
from misclass.learners.models import Model
from misclass.methods.asking import Outputs, Query, assess_query, calibration_caveat, choose, query_for
from misclass.methods.batches import fit_many
from misclass.methods.posing import stated_shares
from misclass.methods.pricing import Validated, cross_validated, pricing_rows
from misclass.methods.promise import Promise
from misclass.methods.training_data import Problem, TrainingData, as_names
from misclass.methods.trial_rows import TrialRows
from misclass.networks.model import Job
from misclass.reading.frames import as_frame
from misclass.reading.schema import Schema, TypesLike
from misclass.reading.typing_frames import typed_frame

T = TypeVar("T", bound=type)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def parameters(cls: T) -> T:
    """Make a class's annotated fields its scikit-learn parameters."""
    return dataclass(cls, kw_only=True, eq=False, repr=False)  # type: ignore[return-value]


class UnfittedError(MisclassError, NotFittedError):
    """A model was used before `fit`."""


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
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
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
    limits: LimitsLike | None = None
    base_rates: BaseRatesLike | None = None
    types: TypesLike | None = None

    _rule: ClassVar[Rule] = Rule.TRAINED
    _two_classes_only: ClassVar[bool] = False
    _trains_on_row_costs: ClassVar[bool] = False
    _names_its_actions: ClassVar[bool] = False  # its scores are for the actions, whatever they are

    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: NameOrColumn | None = None,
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
        sample_weight : str or array-like of shape (n_rows,), optional
            How much each row counts. A row of weight 0 is as if it were absent. A column that is named here, or as
            `groups` or `time`, is not learned from.
        groups : str or array-like of shape (n_rows,), optional
            Rows with one value, such as one customer's, stay on one side of every split by which the method tunes
            or calibrates itself.
        time : str or array-like of shape (n_rows,), optional
            Dates or numbers. Each of those splits then trains on earlier rows and tests on later ones. Give `groups`
            or `time`, not both.

        Returns
        -------
        self
            The fitted estimator.
        """
        deadline = Deadline.after(self._time_limit)
        frame = as_frame(X)
        unused = as_names(self._unused_columns(frame))
        not_learned = [*unused, *column_names(sample_weight, groups, time)]
        table = typed_frame(frame, self.types, not_learned, as_it_is=self._wraps_an_estimator)
        training = TrainingData.of(table.frame, y, sample_weight, unused, groups, time, table.schema)
        _warn(table.warnings)
        if self._keeps_copies_together and (copies := find_copies(training.rows, training.encoder, training.frame)):
            _warn([copies.in_words()])
            training.rows = copies.applied_to(training.rows)
        training.deadline = deadline
        fit_many([(self, training)])
        _warn([*self.policy_.costs.warnings, *_reversals(self.policy_, training.frame)])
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
        policy = self.policy_.adapted(costs)
        query = query_for(self, X, policy)
        actions = choose(self, query, policy).actions
        _warn(self._unfamiliar(query))
        if policy.reads_row_costs:
            _warn(_reversals(policy, query.frame))
        return policy.actions[actions]

    def decide(
        self,
        X: TableLike,
        costs: CostsLike | None = None,
        limits: LimitsLike | None = None,
        base_rates: BaseRatesLike | None = None,
        reasons: int = 0,
    ) -> pd.DataFrame:
        """Give each row's action with the figures behind it, as ``misclass predict`` writes them.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.
        costs : CostMatrix, dict, DataFrame or path, optional
            Decide by these costs instead. A method that was trained on its costs refuses others.
        limits : list of Limit, optional
            Never exceeded in these rows. Each replaces the model's own limits on its action, and those on other
            actions then hold exactly too. An empty list lifts them all.
        base_rates : dict, optional
            ``{class: share}``: the true shares of the classes, in place of the model's.
        reasons : int, default=0
            Add ``reason_1`` to ``reason_N``, such as ``late_payments = 4 (+31.2)``: the columns that do most, in money,
            for the row's action over the next best. They are empty where no further column speaks for it.

        Returns
        -------
        DataFrame
            With the index of `X`, and the columns ``prediction``, ``expected_cost``, ``probability_CLASS`` for each
            class, ``cost_ACTION`` for each action, and ``gain``: the expected cost of the cheapest other action minus
            that of the chosen one, which is negative where a limit forced the choice. No cost includes a price.
        """
        from misclass.methods.reasons import decision_table, require_reason_count  # which builds on this module

        require_reason_count(reasons)
        policy = self.policy_.adapted(costs, limits, base_rates)
        query = query_for(self, X, policy)
        reversals = Reversals(policy.costs, policy.classes)
        assessment = assess_query(self, query, policy, reversals)
        _warn([*self._unfamiliar(query), *reversals.warnings(), *self._not_real_money()])
        return decision_table(self, assessment, policy.settle(assessment.stakes), policy, reasons)

    def predict_proba(self, X: TableLike) -> Array:
        """Give each class's probability at the base rates, before any costs that enter at the decision.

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
        _warn(self._unfamiliar(query))
        return self._true_probabilities(query)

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
        ndarray of shape (n_rows, n_actions)
            In the order of `actions_`, and without the price of any limit.
        """
        policy = self.policy_
        matrix = self.costs_ if costs is None else as_costs(costs, self.classes_).in_order_of(self.costs_)
        query = query_for(self, X, replace(policy, costs=matrix, limits=()))
        _warn([*self._unfamiliar(query), *self._not_real_money()])

        probabilities = self._true_probabilities(query)
        parts = [
            arithmetic.expected(probabilities[rows], matrix.to_array(self.classes_, query.frame.iloc[rows]))
            for rows in matrix.slices(len(probabilities))
        ]
        return np.concatenate(parts)

    def score(self, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None) -> float:
        """Give the accuracy, as every scikit-learn classifier does. It knows nothing of the costs.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows.
        y : array-like of shape (n_rows,)
            Their classes.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts.

        Returns
        -------
        float
            The share of right answers.
        """
        if self.policy_.costs.other_actions:
            raise MisclassError(
                "score is accuracy, which answers that are not classes do not have. Judge the model in money with "
                "misclass.cost_scorer."
            )
        return super().score(X, y, sample_weight)

    @property
    def policy_(self) -> Policy:
        """What turns this model's probabilities into answers."""
        self._require_fitted()
        return Policy(
            self._rule,
            self.costs_,
            self.classes_,
            self.mean_costs_,
            self.priors_,
            self.base_rates_,
            self.limits_,
            self.prices_,
            self.pricing_rows_,
        )

    @property
    def actions_(self) -> Array:
        """The answers that `predict` gives."""
        return self.policy_.actions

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

    @feature_names_in_.setter
    def feature_names_in_(self, names: None) -> None:
        # shap sets None on a copy before it passes arrays, which this model takes by position anyway.
        if names is not None:
            raise AttributeError(
                "feature_names_in_ follows from the training table. Rename its columns, and fit again."
            )

    @property
    def _time_limit(self) -> float | None:
        """The seconds that `fit` may take, for a method that can keep to them."""
        return None

    @property
    def _keeps_copies_together(self) -> bool:
        """Whether `fit` looks for copies of rows, to keep them in one fold. The papers' methods do not."""
        return False

    @property
    def _wraps_an_estimator(self) -> bool:
        """Whether a user's estimator reads the table."""
        return hasattr(getattr(self, "estimator", None), "fit")

    @property
    def _gives_probabilities(self) -> bool:
        """Whether its outputs estimate the classes' probabilities, rather than being votes or bent by the costs."""
        return self._rule is not Rule.TRAINED

    @property
    def _is_calibrated(self) -> bool:
        """Whether its probabilities were fitted to the outcomes of rows that it had not seen."""
        return self._rule in (Rule.MINIMUM_RISK, Rule.MEAN_RISK)

    def _not_real_money(self) -> list[str]:
        return [] if self._gives_probabilities else [str(calibration_caveat(self))]

    def _unfamiliar(self, query: Query) -> list[str]:
        if len(query.x) < 2:
            return []  # in a row alone, any gap is a share of 100%
        return Unfamiliarity(self.encoder_, self.unfamiliar_shares_).add(query.x).warnings()

    def _unused_columns(self, frame: pd.DataFrame) -> ColumnNames | None:
        """Name the columns of a training table that are not learned from."""
        return self.drop

    def _jobs(self, problem: Problem) -> list[Job]:
        """List the networks to have trained before `_learn`. Asking twice gives the same jobs."""
        return []

    def _learn(self, problem: Problem) -> Model:
        """Fit the model that gives probabilities."""
        raise NotImplementedError

    def _validated(self, problem: Problem) -> Validated:
        """Give out-of-fold outputs, to price limits on. A method that has them already need not fit again."""
        return cross_validated(self, problem)

    def _true_probabilities(self, query: Query) -> Array:
        policy = self.policy_
        return policy.corrected(self._outputs(query, policy).probabilities)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        probabilities = self.model_.probabilities(query.x)
        return Outputs(probabilities, probabilities)

    def _finish_fit(self, problem: Problem) -> None:
        self.model_ = self._learn(problem)
        self.encoder_ = problem.training.encoder
        self.schema_: Schema | None = problem.training.schema
        self.unfamiliar_shares_: UnfamiliarShares | None = problem.training.unfamiliar_shares
        self.classes_ = problem.training.classes
        self.costs_ = problem.costs
        self.mean_costs_ = problem.mean_costs
        self.priors_ = problem.rows.priors()
        if self._wraps_an_estimator:
            self._trial_rows = TrialRows(problem.training.frame)
        self.typical_values_: TypicalValues | None = TypicalValues.learn(
            self.encoder_, problem.rows, problem.training.frame, problem.costs.columns
        )
        self.base_rates_ = stated_shares(self, problem)
        self.seen_ids_: Array | None = None  # `compare` sets these two
        self.latest_time_: float | None = None
        self.distributions_: Distributions | None = problem.distributions(self.base_rates_)
        self.promise_: Promise | None = None  # only a comparison makes one
        self._price_limits(problem)

    def _price_limits(self, problem: Problem) -> None:
        self.limits_: tuple[Limit, ...] = ()
        self.prices_: Array | None = None
        self.pricing_rows_: PricingRows | None = None
        policy = self.policy_.with_limits(as_limits(self.limits))
        if policy.limits:
            self.pricing_rows_ = pricing_rows(self, self._validated(problem), problem, policy.columns)
            self.prices_ = policy.prices_on(self.pricing_rows_)
            self.limits_ = policy.limits

    def _require_fitted(self) -> None:
        if not hasattr(self, "encoder_"):
            raise UnfittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = not self._two_classes_only
        return tags


def _reversals(policy: Policy, frame: pd.DataFrame) -> list[str]:
    return Reversals(policy.costs, policy.classes).add(frame).warnings()


def _warn(sentences: list[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, MisclassWarning, stacklevel=3)
