"""Deciding whom to act on, where the action changes the outcome."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from misclass._utils.aliases import ColumnLike, NameOrColumn, TableLike
from misclass._utils.arrays import Array
from misclass._utils.messages import warn
from misclass._utils.names import text_of
from misclass.data.propensities import require_matching_propensities, require_taken
from misclass.data.roles import as_names, number_actions
from misclass.decision.action_log import MOST_UNTRIED, ActionLog, find_tried
from misclass.decision.arithmetic import under_actions
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import action_labels, as_costs
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, each, one_of
from misclass.estimators.derived_features import cross_fitting_for, for_new_rows
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.query import choose, query_for
from misclass.estimators.training_data import Problem, TrainingData
from misclass.learners.models import Constant
from misclass.learners.uplift.blend import MEMBERS, UpliftBlend, UpliftLearner
from misclass.learners.uplift.chances import estimate_chances
from misclass.learners.validation import EFFORTS

_LEAST_SHARE = 1e-9


@parameters
class UpliftClassifier(CostClassifier):
    """Learns from a trial or a log what each action does to each row, and gives the action that costs least.

    Each row's risk is learned first, with a constant effect for each action. Members then learn how the effects differ
    between the rows, and count only as far as out-of-fold rows bear them out. So where the log shows no more, the
    model ranks by risk, or gives all rows one action. It takes any number of actions and classes, costs that differ by
    row, and new costs without a refit.

    Parameters
    ----------
    effort : {"low", "normal"}, default="normal"
        Scales the folds, rounds and trees.
    members : str or list of str, optional
        Some of ``"linear"``, ``"sparse"``, ``"forest"`` and ``"gbdt"``; by default all. With ``[]`` the effects are
        constant in the log odds.

    Attributes
    ----------
    weights_ : dict of str to float
        The factor on what each member found. At 0 it is left out.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    The costs are those of each class under each action, and say nothing of the effect. The members fit the equation of
    the R-learner [1]_; the sparse one is the regression of [2]_. Without recorded propensities, the result is right
    only if everything that drove the old decisions is in the table.

    References
    ----------
    .. [1] X. Nie and S. Wager, "Quasi-oracle estimation of heterogeneous treatment effects", Biometrika, 2021.
    .. [2] G. Wang, A. Sarkar, P. Carbonetto and M. Stephens, "A simple new approach to variable selection in
       regression, with application to genetic fine mapping", JRSS B, 2020.

    Examples
    --------
    In this trial a call keeps new customers, and does nothing for the others:

    >>> import numpy as np
    >>> import pandas as pd
    >>> from misclass import UpliftClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"customer": rng.choice(["new", "old"], 1000), "got": rng.choice(["call", "nothing"], 1000)})
    >>> leaves = rng.random(1000) < np.where((X.customer == "new") & (X.got == "call"), 0.1, 0.5)
    >>> costs = {"stays": {"nothing": 0, "call": 15}, "leaves": {"nothing": 100, "call": 115}}
    >>> model = UpliftClassifier(costs=costs, random_state=0).fit(X, np.where(leaves, "leaves", "stays"), taken="got")
    >>> model.predict(pd.DataFrame({"customer": ["new", "old"]})).tolist()
    ['call', 'nothing']
    """

    effort: str = "normal"
    members: str | Sequence[str] | None = None

    _constraints: ClassVar[Constraints] = {"effort": one_of(EFFORTS), "members": each(one_of(MEMBERS))}
    _rule = Rule.MINIMUM_RISK
    _is_uplift = True
    _keeps_duplicates_together = True

    def fit(
        self,
        X: TableLike,
        y: ColumnLike,
        sample_weight: NameOrColumn | None = None,
        groups: NameOrColumn | None = None,
        time: NameOrColumn | None = None,
        *,
        taken: NameOrColumn | None = None,
        propensity: NameOrColumn | None = None,
    ) -> Self:
        """Learn from a trial, or from a log of past decisions.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            What was known of each row before its action was chosen.
        y : array-like of shape (n_rows,)
            The classes that the rows ended in.
        sample_weight : str or array-like of shape (n_rows,), optional
            How much each row counts. A column that is named in any of these arguments is not learned from.
        groups : str or array-like of shape (n_rows,), optional
            Rows with one value stay in one fold.
        time : str or array-like of shape (n_rows,), optional
            Dates or numbers. The folds then hold whole periods, and the old rule may have changed between them.
        taken : str or array-like of shape (n_rows,)
            The action that each row got. Each action of the costs must be among them.
        propensity : str or array-like of shape (n_rows,), optional
            The chance with which it got that action. By default it is estimated.

        Returns
        -------
        self
            The fitted estimator.
        """
        if taken is None or self.costs is None:
            raise MisclassError(
                f"{type(self).__name__} needs the costs of each class under each action, and the action that each row "
                'got, as in make_classifier("uplift", costs).fit(X, y, taken="offer").'
            )
        actions = as_costs(self.costs, [], is_uplift=True).actions
        roles = {"group": groups, "time": time, "weight": sample_weight, "taken": taken, "propensity": propensity}
        return self._fit_table(X, y, roles, actions)

    def predict_proba(self, X: TableLike) -> Array:
        """Give each class's probability under the action that `predict` gives. `decide` has those of all actions.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of `classes_`.
        """
        actions, probabilities = choose(self, query_for(self, X), self.policy_)
        return under_actions(probabilities, actions)

    def _start_fit(self, training: TrainingData) -> Problem:
        problem = super()._start_fit(training)
        shares = self._stated_shares(problem)
        if shares is None:
            return problem
        # The propensities are those of the whole log, and hold for a sample only at the true shares.
        weighted = problem.rows.remember(("at shares", *shares), lambda: problem.at_true_shares(shares).training)
        return replace(problem, training=weighted)

    def _learn(self, problem: Problem) -> Any:
        blend = self._blend(problem)
        self.weights_ = blend.weights
        return for_new_rows(blend.model, problem)

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        return OutOfFold(np.arange(len(problem.rows)), self._blend(problem).validated)

    def _blend(self, problem: Problem) -> UpliftBlend:
        def start() -> UpliftLearner:
            folds = cross_fitting_for(problem, self.effort)
            return UpliftLearner(folds, *_read_log(problem), problem.training.data.propensity)

        learner = problem.rows.remember(("uplift", self.effort, problem.seed, *problem.costs.actions), start)
        return learner.blend(list(MEMBERS) if self.members is None else list(dict.fromkeys(as_names(self.members))))


class SingleActionClassifier(UpliftClassifier):
    """Gives all rows the one action that costs least, by the doubly robust estimate on a trial or a log.

    It is `constant` in a comparison with `uplift`.

    See Also
    --------
    UpliftClassifier : `fit`, and the parameters of the model behind the estimate.
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Examples
    --------
    >>> from misclass import SingleActionClassifier
    >>> costs = {"stays": {"nothing": 0, "call": 15}, "leaves": {"nothing": 100, "call": 115}}
    >>> X, y = [[0]] * 40, ["stays", "leaves", "stays", "stays"] * 10
    >>> SingleActionClassifier(costs=costs).fit(X, y, taken=["call", "nothing"] * 20).predict([[0]]).tolist()
    ['call']
    """

    _rule = Rule.MEAN_RISK

    def _start_fit(self, training: TrainingData) -> Problem:
        """Take the costs' class means under each action, so that the policy's losses are the estimated costs."""
        problem = super()._start_fit(training)
        if not problem.costs.columns:
            return problem
        money = np.average(self._class_estimates(problem) * problem.table, 0, problem.rows.weight)
        return replace(problem, mean_costs=money / self._class_shares(problem))

    def _learn(self, problem: Problem) -> Any:
        self.weights_ = {}
        return Constant(self._class_shares(problem))

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        return OutOfFold(np.arange(len(problem.rows)), self.model_.probabilities(problem.rows.x))

    def _class_shares(self, problem: Problem) -> Array:
        shares = np.average(self._class_estimates(problem), 0, problem.rows.weight).clip(_LEAST_SHARE)
        return shares / shares.sum(axis=0)

    def _class_estimates(self, problem: Problem) -> Array:
        """Use a comparison's own estimates, if these rows are of one and have all its classes."""
        data = problem.training.data
        if data.class_estimates is not None and data.class_estimates.shape[1] == problem.rows.n_classes:
            return data.class_estimates
        log = ActionLog.of(*_read_log(problem), data.propensity, self._blend(problem).validated)
        return log.class_estimates(problem.rows.y)


def _read_log(problem: Problem) -> tuple[Array, Array]:
    """Give the number of each row's action, and its estimated chance of each. A comparison has checked its log."""
    data, rows = problem.training.data, problem.rows
    assert data.taken is not None
    actions = action_labels(problem.costs, problem.training.classes)
    taken = number_actions(data.taken, actions)
    if data.chances is not None:
        return taken, data.chances

    def estimate() -> Array:
        assert data.taken is not None
        require_taken(taken, actions, data.taken.name)
        chances = estimate_chances(rows, taken, len(actions), problem.seed, data.propensity)
        is_tried = find_tried(taken, chances, data.propensity)
        if data.propensity is not None:
            require_matching_propensities(taken, data.propensity, rows.weight, actions, is_tried)
        warn(
            f"On {share:.0%} of the rows, {text_of(action)!r} was hardly ever taken on rows like them. What it does "
            "there is the model's guess. misclass.compare shows whether the decisions rest on that."
            for action, share in zip(actions, np.average(~is_tried, 0, rows.weight), strict=True)
            if share > MOST_UNTRIED
        )
        return chances

    return taken, rows.remember(("chances", problem.seed, *problem.costs.actions), estimate)
