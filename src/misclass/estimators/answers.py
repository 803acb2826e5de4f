"""The ways to ask a fitted estimator."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError

from misclass._utils.aliases import ColumnLike, TableLike
from misclass._utils.arrays import Array
from misclass._utils.messages import warn_caller
from misclass.data.checks.unfamiliar import Unfamiliarity, UnfamiliarShares
from misclass.data.features.encoder import Encoder
from misclass.data.features.typical import TypicalValues
from misclass.data.roles import Roles
from misclass.decision import arithmetic
from misclass.decision.base_rates import BaseRatesLike
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import CostMatrix, CostsLike, action_labels
from misclass.decision.exploring import exploring_generator
from misclass.decision.limit_use import LimitUse
from misclass.decision.limits import Limit, LimitsLike
from misclass.decision.policy import Policy
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.requirements.requirement import Requirement
from misclass.decision.rules.hard_rule import HardRule
from misclass.decision.todays_rule import TodaysRule
from misclass.errors import MisclassError
from misclass.estimators.derived_features import probabilities_of
from misclass.estimators.gaps import GapFiller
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
from misclass.explain.reasons import require_reason_count
from misclass.io.schema import Schema
from misclass.learners.models import Model


class UnfittedError(MisclassError, NotFittedError):
    """A model was used before `fit`."""


class AnswersMixin(ClassifierMixin):
    """The half of `CostClassifier` that answers for new rows. It only reads what was learned."""

    _rule: ClassVar[Rule] = Rule.TRAINED
    _is_uplift: ClassVar[bool] = False  # its probabilities are by class and action

    # What `CostClassifier.fit` learns.
    model_: Model
    encoder_: Encoder
    schema_: Schema
    unfamiliar_shares_: UnfamiliarShares
    typical_values_: TypicalValues
    gap_filler_: GapFiller | None
    classes_: Array
    priors_: Array
    base_rates_: Array | None
    costs_: CostMatrix
    mean_costs_: Array
    limits_: tuple[Limit, ...]
    prices_: Array | None
    pricing_rows_: PricingRows | None
    todays_rule_: TodaysRule | None
    never_: tuple[HardRule, ...]
    requirements_: tuple[Requirement, ...]
    requirement_prices_: Array | None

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
        warn_caller([*self._unfamiliar(query), *LimitUse(policy).add(actions, query.frame).warnings()])
        if policy.reads_row_costs:
            warn_caller(policy.reversals().add(query.frame).warnings())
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
        warn_caller([*self._unfamiliar(query), *reversals.warnings(), *limit_use.warnings(), *self._not_real_money()])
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
        warn_caller(self._unfamiliar(query))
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
        warn_caller([*self._unfamiliar(query), *self._not_real_money()])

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
        unfamiliarity = Unfamiliarity(self.encoder_, self.unfamiliar_shares_)
        # In a row alone, any missing value would be a share of 100%.
        return (unfamiliarity.add if len(query.x) > 1 else unfamiliarity.add_ranges)(query.x).warnings()

    def _outputs(self, query: Query, policy: Policy) -> Outputs:
        probabilities = probabilities_of(self.model_, query)
        return Outputs(probabilities, probabilities)

    def _require_fitted(self) -> None:
        if not hasattr(self, "encoder_"):
            raise UnfittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
