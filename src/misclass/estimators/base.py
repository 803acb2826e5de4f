"""What every estimator shares: its parameters and `fit`. `answers.py` has the ways to ask it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from misclass._utils.aliases import ColumnLike, ColumnNames, NameOrColumn, SeedLike, TableLike
from misclass._utils.arrays import Array
from misclass._utils.deadlines import Deadline
from misclass._utils.messages import warn_caller
from misclass.data.checks.duplicates import find_duplicates
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.features.typical import TypicalValues
from misclass.data.fingerprints import Fingerprints
from misclass.data.roles import Roles, as_names, column_names
from misclass.data.rows import Rows
from misclass.decision.base_rates import BaseRatesLike, as_base_rates, true_shares
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import CostsLike
from misclass.decision.limits import LimitsLike, as_limits, require_actions, require_rates
from misclass.decision.policy import require_actions_taken
from misclass.decision.requirements.requirement import RequirementsLike, as_requirements
from misclass.decision.rules.columns import not_in_rules, with_rule_columns
from misclass.decision.rules.hard_rule import HardRulesLike, as_hard_rules
from misclass.engines.networks.model import Job
from misclass.errors import MisclassError
from misclass.estimators.answers import AnswersMixin
from misclass.estimators.batches import fit_many
from misclass.estimators.constraints import Constraints, check_parameters
from misclass.estimators.external.trial_rows import TrialRows
from misclass.estimators.gaps import GapFiller
from misclass.estimators.limit_prices import priced_policy, score_by_copies
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.promise import Promise
from misclass.estimators.terms import require_usable_terms, warn_of_terms
from misclass.estimators.training_data import Problem, TrainingData
from misclass.estimators.young_rows import describe_young_rows, without_young_rows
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


@parameters
class CostClassifier(AnswersMixin, BaseEstimator):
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
    _two_classes_only: ClassVar[bool] = False
    _trains_on_row_costs: ClassVar[bool] = False
    _names_its_actions: ClassVar[bool] = False  # its scores are for the actions, whatever they are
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
        warn_caller(table.warnings)
        warn_caller(self._fit(data, deadline, takes_fingerprints=True))
        return self

    @property
    def _time_limit(self) -> float | None:
        """The seconds that `fit` may take, for a method that can keep to them."""
        return None

    @property
    def _keeps_duplicates_together(self) -> bool:
        """Whether `fit` looks for duplicate rows, to keep them in one fold. The papers' methods do not."""
        return False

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
        self.limits_ = ()  # until they are priced
        self.prices_ = None
        self.pricing_rows_ = None
        self.requirements_ = ()
        self.requirement_prices_ = None
        policy = priced_policy(self, as_limits(self.limits), as_requirements(self.require), problem)
        self.limits_, self.prices_, self.pricing_rows_ = policy.limits, policy.prices, policy.pricing_rows
        self.requirements_, self.requirement_prices_ = policy.requirements, policy.requirement_prices

    def _learn_gap_filler(self, rows: Rows) -> GapFiller | None:
        if self._wraps_an_estimator or not self._enough_gaps:
            return None  # it treats gaps in its own way
        return rows.remember(("gaps", self._enough_gaps), partial(GapFiller.learn, rows, self._enough_gaps))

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
    warn_caller(model._fit(replace(data, not_learned=not_learned), deadline))
    return model


def keep_own_gap_rule(model: CostClassifier) -> None:
    """Have an unfitted model treat all gaps by its method's own rule, as a study must."""
    model._enough_gaps = 0
