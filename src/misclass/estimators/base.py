"""What every estimator shares: its parameters, `fit`, and the ways to ask it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from misclass._utils.aliases import ColumnLike, ColumnNames, NameOrColumn, SeedLike, TableLike
from misclass._utils.arrays import Array
from misclass._utils.deadlines import Deadline
from misclass.data.checks.duplicates import find_duplicates
from misclass.data.checks.unfamiliar import Unfamiliarity
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.features.typical import TypicalValues
from misclass.data.fingerprints import Fingerprints
from misclass.data.roles import Roles, as_names, column_names
from misclass.data.rows import Rows
from misclass.decision import arithmetic
from misclass.decision.base_rates import BaseRatesLike, as_base_rates, true_shares
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import CostsLike, action_labels
from misclass.decision.exploring import exploring_generator
from misclass.decision.limit_use import LimitUse
from misclass.decision.limits import Limit, LimitsLike, as_limits, require_actions, require_rates
from misclass.decision.policy import Policy, require_actions_taken
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.requirements.requirement import Requirement, RequirementsLike, as_requirements
from misclass.decision.rules.columns import not_in_rules, with_rule_columns
from misclass.decision.rules.hard_rule import HardRulesLike, as_hard_rules
from misclass.engines.networks.model import Job
from misclass.errors import MisclassError, MisclassWarning
from misclass.estimators.batches import fit_many
from misclass.estimators.constraints import Constraints, check_parameters
from misclass.estimators.external.trial_rows import TrialRows
from misclass.estimators.gaps import GapFiller
from misclass.estimators.limit_prices import priced_policy, score_by_copies
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.promise import Promise
from misclass.estimators.query import (
    Outputs,
    Query,
    assess_query,
    calibration_caveat,
    choose,
    decision_table,
    outputs_of,
    query_for,
)
from misclass.estimators.scorer import no_score_error
from misclass.estimators.terms import require_usable_terms, warn_of_terms
from misclass.estimators.training_data import Problem, TrainingData
from misclass.estimators.young_rows import describe_young_rows, without_young_rows
from misclass.explain.reasons import require_reason_count
from misclass.io.frames import as_frame
from misclass.io.missing_codes import MissingLike
from misclass.io.schema import TypesLike, as_types
from misclass.io.typed_frames import typed_frame
from misclass.learners.models import Model

T = TypeVar("T", bound=type)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def parameters(cls: T) -> T:
    """Make a class's annotated fields its scikit-learn parameters."""
    return dataclass(cls, kw_only=True, eq=False, repr=False)  # type: ignore[return-value]


class UnfittedError(MisclassError, NotFittedError):
    """A model was used before `fit`."""


@parameters
class CostClassifier(ClassifierMixin, BaseEstimator):
    """The base of all estimators, with the parameters and attributes that they share.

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
    never : str or list of str, optional
        Hard rules, such as ``"approve if age < 18"``. No row gets an action where a rule's condition holds or cannot
        be told. New rows must have the rules' columns, also those in `drop`.
    require : str or list of str, optional
        Such as ``"share(approve)>=90%"``, ``"recall(bad:decline)>=80%"`` or ``"precision(good:approve)>=98%"``. Each
        becomes a price, as a limit does, and holds on average.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    missing : dict, optional
        ``{column: [-999, -1]}``: a column's own codes for a missing value, in training and in new rows.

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

    Notes
    -----
    A subclass sets `_rule`, which says when the costs enter, and writes `_learn`. Under `@parameters` its fields are
    its own parameters, and `_constraints` says what values they may take.

    Examples
    --------
    >>> from misclass import CostClassifier, make_classifier
    >>> isinstance(make_classifier("adac2"), CostClassifier)
    True
    """

    costs: CostsLike | None = None
    random_state: SeedLike | None = None
    drop: ColumnNames | None = None
    limits: LimitsLike | None = None
    never: HardRulesLike | None = None
    require: RequirementsLike | None = None
    base_rates: BaseRatesLike | None = None
    types: TypesLike | None = None
    missing: MissingLike | None = None

    _constraints: ClassVar[Constraints] = {}
    _rule: ClassVar[Rule] = Rule.TRAINED
    _two_classes_only: ClassVar[bool] = False
    _trains_on_row_costs: ClassVar[bool] = False
    _names_its_actions: ClassVar[bool] = False  # its scores are for the actions, whatever they are
    _is_uplift: ClassVar[bool] = False  # its probabilities are by class and action
    _enough_gaps = 20  # in a column, for the model to learn what they mean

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
        return self._fit_table(X, y, {"group": groups, "time": time, "weight": sample_weight})

    def _fit_table(self, X: TableLike, y: ColumnLike, given: dict[str, Any], actions: Sequence[str] = ()) -> Self:
        """Fit on a user's table, with the `given` roles. No name of the `actions` is taken for a missing value."""
        deadline = Deadline.after(self._time_limit)
        frame = as_frame(X)
        roles = Roles(y, **given, drop=as_names(self._unused_columns(frame)))
        roles.require_same_rows(X)
        unused = not_in_rules([*roles.drop, *roles.named, *column_names(y)], as_hard_rules(self.never))
        table = typed_frame(frame, self.types, unused, self._wraps_an_estimator, missing=self.missing or {})
        data = Dataset.of(table.frame, roles, table.schema, vocabulary=Vocabulary((), actions, needs_outcomes=True))
        _warn(table.warnings)
        _warn(self._fit(data, deadline, takes_fingerprints=True))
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
        _warn([*self._unfamiliar(query), *LimitUse(policy).add(actions, query.frame).warnings()])
        if policy.reads_row_costs:
            _warn(policy.reversals().add(query.frame).warnings())
        return policy.actions[actions]

    def decide(
        self,
        X: TableLike,
        costs: CostsLike | None = None,
        limits: LimitsLike | None = None,
        base_rates: BaseRatesLike | None = None,
        reasons: int = 0,
        explore: float | str | None = None,
        seed: int | None = None,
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
        explore : float or str, optional
            Give this share of the rows, such as 0.02 or ``"2%"``, a random action that the rules and limits
            allow. It adds ``propensity``: the chance with which each row got its action.
        seed : int, optional
            Of those draws, which by default differ each time.

        Returns
        -------
        DataFrame
            With the index of `X`, and the columns ``prediction``, ``expected_cost``, ``probability_CLASS`` for each
            class, ``cost_ACTION`` for each action, and ``gain``: the expected cost of the cheapest other action minus
            that of the chosen one, which is negative where a limit, a rule or a requirement forced the choice. A
            dearer action that a rule forbids does not count, and the gain is missing if no other is left. No cost
            includes a price.
        """
        require_reason_count(reasons)
        policy = self.policy_.adapted(costs, limits, base_rates).exploring(explore)
        query = query_for(self, X, policy)
        reversals = policy.reversals()
        assessment = assess_query(self, query, policy, reversals)
        decisions = policy.decide(assessment.stakes, exploring_generator(seed))
        limit_use = LimitUse(policy).add(decisions.actions, query.frame)
        _warn([*self._unfamiliar(query), *reversals.warnings(), *limit_use.warnings(), *self._not_real_money()])
        return decision_table(self, assessment, decisions, policy, reasons)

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
        policy, query = self.policy_, query_for(self, X)
        _warn(self._unfamiliar(query))
        return policy.corrected(outputs_of(self, query, policy).probabilities)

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
        matrix = self.policy_.costs if costs is None else self.policy_.read_costs(costs)
        policy = replace(self.policy_, costs=matrix, limits=())
        query = query_for(self, X, policy)
        _warn([*self._unfamiliar(query), *self._not_real_money()])

        probabilities = policy.corrected(outputs_of(self, query, self.policy_).probabilities)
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
        if self._is_uplift:
            raise no_score_error()
        if self.policy_.costs.other_actions:
            raise MisclassError(
                "score is accuracy, which answers that are not classes do not have. Judge the model in money with "
                "misclass.cost_scorer."
            )
        Roles(y, weight=sample_weight).require_same_rows(X)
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
            pricing_rows=self.pricing_rows_,
            todays_rule=self.todays_rule_,
            tried=action_labels(self.costs_, self.classes_) if self._is_uplift else None,
            never=self.never_,
            requirements=self.requirements_,
            requirement_prices=self.requirement_prices_,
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
    def _keeps_duplicates_together(self) -> bool:
        """Whether `fit` looks for duplicate rows, to keep them in one fold. The papers' methods do not."""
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

    def _fit(self, data: Dataset, deadline: Deadline, takes_fingerprints: bool = False) -> list[str]:
        """Learn from a dataset, and give the warnings."""
        training = TrainingData.encode(data)
        warnings = []
        if self._keeps_duplicates_together and (
            duplicates := find_duplicates(training.rows, training.encoder, training.frame)
        ):
            warnings.append(duplicates.in_words())
            training.rows = duplicates.applied_to(training.rows)
        training.deadline = deadline
        fit_many([(self, training)])
        if takes_fingerprints:  # which the models of a comparison's or a study's folds have no use for
            y = data.actual if self._keeps_duplicates_together else None
            fingerprints = Fingerprints.learn(training.encoder, training.rows.x, training.frame, y)
            self.fingerprints_: Fingerprints | None = fingerprints
        warnings += [*describe_young_rows(training), *warn_of_terms(self.policy_, training.frame)]
        return [*warnings, *self.policy_.costs.warnings, *self.policy_.reversals().add(training.frame).warnings()]

    def _unfamiliar(self, query: Query) -> list[str]:
        unfamiliarity = Unfamiliarity(self.encoder_, self.unfamiliar_shares_)
        # In a row alone, any missing value would be a share of 100%.
        return (unfamiliarity.add if len(query.x) > 1 else unfamiliarity.add_ranges)(query.x).warnings()

    def _unused_columns(self, frame: pd.DataFrame) -> ColumnNames | None:
        """Name the columns of a training table that are not learned from."""
        return self.drop

    def _jobs(self, problem: Problem) -> list[Job]:
        """List the networks to have trained before `_learn`. Asking twice gives the same jobs."""
        return []

    def _learn(self, problem: Problem) -> Model:
        """Fit the model that gives probabilities."""
        raise NotImplementedError

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        """Give out-of-fold outputs, to price limits on. A method that has them already need not fit again."""
        return score_by_copies(self, problem)

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        probabilities = self.model_.probabilities(query.x)
        return Outputs(probabilities, probabilities)

    def _start_fit(self, training: TrainingData) -> Problem:
        """Check that the estimator suits the data and its costs, and give what it is to learn."""
        check_parameters(self)
        problem = Problem.of(without_young_rows(training), self.costs, self.random_state, self._is_uplift)
        self._require_suitable(problem)
        shares = self._stated_shares(problem)
        require_usable_terms(self, problem, shares)
        if shares is not None and self._rule is Rule.TRAINED:
            return problem.at_true_shares(shares)  # its outputs are no probabilities that could be corrected later
        return problem

    def _require_suitable(self, problem: Problem) -> None:
        if not self._names_its_actions:
            require_actions_taken(self._rule, problem.costs, type(self).__name__)
        limits = as_limits(self.limits)
        require_actions(limits, problem.costs.actions)
        require_rates(limits)
        for limit in limits:
            limit.use(problem.training.frame)

        n_classes = problem.rows.n_classes
        if self._two_classes_only and n_classes > 2:
            raise MisclassError(
                f"Only binary classification is supported by {type(self).__name__}, and there are {n_classes} "
                "classes. These methods take any number: auto, min-risk-gbdt and the other min-risk methods, gbse, "
                "metacost, rescale, threshold-moving and soft-ensemble."
            )

    def _stated_shares(self, problem: Problem) -> Array | None:
        """Give each class's true share by `base_rates`; None without them."""
        base_rates = as_base_rates(self.base_rates)
        if not base_rates:
            return None
        return true_shares(base_rates, problem.training.classes, problem.rows.priors(), problem.costs.classes)

    def _finish_fit(self, problem: Problem) -> None:
        self.model_ = self._learn(problem)
        self.encoder_ = problem.training.encoder
        self.never_ = tuple(as_hard_rules(self.never))
        self.schema_ = with_rule_columns(problem.training.schema, self.never_, problem.training.frame)
        self.unfamiliar_shares_ = problem.training.unfamiliar_shares
        self.classes_ = problem.training.classes
        self.costs_ = problem.costs
        self.mean_costs_ = problem.mean_costs
        self.priors_ = problem.rows.priors()
        if self._wraps_an_estimator:
            self._trial_rows = TrialRows(problem.training.frame)
        self.typical_values_ = TypicalValues.learn(
            self.encoder_, problem.rows, problem.training.frame, problem.costs.columns
        )
        self.gap_filler_ = self._learn_gap_filler(problem.rows)
        self.base_rates_ = self._stated_shares(problem)
        self.fingerprints_ = None
        self.role_columns_: dict[str, str] = {}  # `compare` sets these four
        self.matures_: str | None = None
        self.seen_ids_: Array | None = None
        self.latest_time_: float | None = None
        self.distributions_ = problem.distributions(self.base_rates_)
        self.promise_: Promise | None = None  # only a comparison makes one
        self.todays_rule_ = problem.training.data.todays_rule
        self.limits_: tuple[Limit, ...] = ()  # until they are priced
        self.prices_: Array | None = None
        self.pricing_rows_: PricingRows | None = None
        self.requirements_: tuple[Requirement, ...] = ()
        self.requirement_prices_: Array | None = None
        policy = priced_policy(self, as_limits(self.limits), as_requirements(self.require), problem)
        self.limits_, self.prices_, self.pricing_rows_ = policy.limits, policy.prices, policy.pricing_rows
        self.requirements_, self.requirement_prices_ = policy.requirements, policy.requirement_prices

    def _learn_gap_filler(self, rows: Rows) -> GapFiller | None:
        if self._wraps_an_estimator or not self._enough_gaps:
            return None  # it treats gaps in its own way
        return rows.remember(("gaps", self._enough_gaps), partial(GapFiller.learn, rows, self._enough_gaps))

    def _require_fitted(self) -> None:
        if not hasattr(self, "encoder_"):
            raise UnfittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = not self._two_classes_only
        return tags


def fit_on_dataset(model: CostClassifier, data: Dataset) -> CostClassifier:
    """Fit a model on a table that is typed already. Only its own `types`, `missing` and `drop` can overrule that."""
    deadline = Deadline.after(model._time_limit)
    not_learned = tuple(map(str, as_names(model._unused_columns(data.X))))
    data = data.with_missing_codes(model.missing).with_types(as_types(model.types))
    _warn(model._fit(replace(data, not_learned=not_learned), deadline))
    return model


def keep_own_gap_rule(model: CostClassifier) -> None:
    """Have an unfitted model treat all gaps by its method's own rule, as a study must."""
    model._enough_gaps = 0


def _warn(sentences: list[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, MisclassWarning, stacklevel=3)
