"""Yin et al.'s boosting rules, and calibrated AdaMEC."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from typing import Any, ClassVar, Literal

import numpy as np

from misclass._utils.aliases import Classifier, TableLike
from misclass._utils.arrays import Array
from misclass._utils.seeds import derive, generator
from misclass.data.rows import Rows
from misclass.decision import arithmetic
from misclass.decision.choosing import Rule
from misclass.engines.boosting.c45.learner import C45Learner
from misclass.engines.boosting.draws import draw_points_for_rounds
from misclass.engines.boosting.loop import STOPS, Ensemble, boost
from misclass.engines.boosting.rules import RULES, compute_terms
from misclass.engines.boosting.trees import TreeLearner
from misclass.errors import MisclassError, require_between
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, between, classifier, count, name_or, one_of, optional
from misclass.estimators.query import Query, mean_over_gaps, query_for
from misclass.estimators.training_data import Problem
from misclass.learners.calibration import fit_scores
from misclass.learners.models import Model
from misclass.learners.user_estimators import find_fit_keyword
from misclass.learners.validation import folds_for
from misclass.learners.weighted_vote import CalibratedVote, MinCostVote, UserWeakLearner, WeightedVote

NEGATIVE_COSTS = tuple(tenths / 10 for tenths in range(1, 11))
_LEAST_NEGATIVE_COST = 1e-100
_TREES = {"entropy": TreeLearner, "c45": C45Learner}
_ENOUGH_HELD = 500  # rows
_MOST_HELD_PERIODS = 3  # of five
_USUAL_SLOPE = 5  # from shares of the vote to log odds; Platt scaling starts there


@parameters
class _Booster(CostClassifier):
    estimator: Classifier | None = None
    n_estimators: int = 20
    tree: str = "entropy"
    max_depth: int | None = None
    min_samples_leaf: int = 2
    resample: bool = True

    _constraints: ClassVar[Constraints] = {
        "estimator": optional(classifier()),
        "n_estimators": count(),
        "tree": one_of(_TREES),
        "max_depth": optional(count()),
        "min_samples_leaf": count(),
        "resample": one_of([True, False]),
    }
    _two_classes_only = True

    def _boost(
        self, rows: Rows, positive: int, rule: str, negative_cost: float, seed: int, negative_start: float = 1.0
    ) -> tuple[WeightedVote, str]:
        """Give the ensemble, and why it stopped. `negative_start` multiplies the negative rows' first weights."""
        is_positive = (rows.y == positive).astype(np.uint8)
        learner = self._weak_learner(rows, is_positive, seed)
        rule_terms = compute_terms(rule, negative_cost)

        # Fits on these rows share ensembles: a long one holds the shorter, and at C_N = 1 four rules are AdaBoost.
        ensemble_of_rounds: dict[int, Ensemble] = {}
        if isinstance(learner, TreeLearner):
            key = (learner.task, np.array(rule_terms).tobytes(), negative_start, seed)
            ensemble_of_rounds = rows.remember(key, dict)

        rounds = self.n_estimators
        if max(ensemble_of_rounds, default=0) < rounds:
            first_weights = rows.weight * np.where(is_positive, 1, negative_start)
            points = draw_points_for_rounds(rows, rounds, seed) if self.resample else None
            ensemble_of_rounds[rounds] = boost(learner, is_positive, first_weights, rule_terms, rounds, points)
        ensemble = ensemble_of_rounds[max(ensemble_of_rounds)].first(rounds)
        return WeightedVote(learner.inputs, ensemble.members, ensemble.alphas, positive), ensemble.stop

    def _weak_learner(self, rows: Rows, is_positive: Array, seed: int) -> TreeLearner | UserWeakLearner:
        counted = bool(self.resample)
        if self.estimator is None:
            return _TREES[self.tree](rows, is_positive, self.max_depth, self.min_samples_leaf, counted)

        if not counted and not find_fit_keyword(self.estimator, "sample_weight"):
            raise MisclassError(f"{self.estimator!r} takes no sample_weight. Use resample=True.")
        return UserWeakLearner(self.estimator, rows, is_positive, counted, seed)


@parameters
class CostBoostClassifier(_Booster):
    """Cost-sensitive boosting for two classes, by the rules that Yin et al. compare.

    The costlier class is the positive one.

    Parameters
    ----------
    rule : {"adaboost", "adacost", "csb1", "csb2", "adac1", "adac2", "adac3"}, default="adac2"
        How the costs enter the update of the weights. AdaBoost's update ignores them.
    estimator : classifier, optional
        Any scikit-learn classifier, in place of the built-in tree.
    n_estimators : int, default=20
        The most rounds.
    tree : {"entropy", "c45"}, default="entropy"
        The built-in tree: unpruned with two-way splits by entropy, or pruned with splits by gain ratio as in C4.5.
    max_depth : int or None, default=None
        Of the built-in tree; None sets no limit.
    min_samples_leaf : int, default=2
        The least rows in a leaf of the built-in tree; for ``"c45"``, in two of each split's branches.
    resample : bool, default=True
        Train each round on a sample that is drawn by the weights, or else pass it the weights.
    negative_cost : float or "cv", optional
        C_N: the cheaper mistake's cost over the dearer's, which by default is taken from `costs`. ``"cv"`` chooses
        the value that costs least under `costs` in a 3-fold cross-validation.
    start : {"uniform", "costs"}, default="uniform"
        The rows' weights in the first round: equal, or in proportion to their classes' costs.
    vote : {"plain", "min-cost"}, default="plain"
        The answer is the class with the larger sum of alphas. For ``"min-cost"``, the negative class's sum is first
        multiplied by C_N.

    Attributes
    ----------
    estimators_ : list
        The model of each round.
    estimator_weights_ : ndarray of shape (n_rounds,)
        The alpha of each round.
    positive_class_ : label
        The costlier class.
    negative_cost_ : float
        The C_N that was used.
    stop_reason_ : {"completed", "faultless", "no-edge", "no-edge-first"}
        Why boosting ended.
    stop_message_ : str
        The same in a sentence.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    Each round has the weight ``alpha = ln((1 + r) / (1 - r)) / 2``. The rules of [1]_ differ in ``r`` and in the update
    of the row weights ``D``. With ``m`` = +1 for a right vote and -1 for a wrong one, and ``c`` = 1 for the costlier
    class and C_N for the other, AdaC2 has::

        r = sum(c * D * m) / sum(c * D)
        D = D * c * exp(-alpha * m)

    ``docs/methods.md`` has the table of all rules. The paper names neither its tree nor its number of rounds, so those
    defaults are our choice. The other values of `start` and `vote` are not the paper's, but common in other
    implementations. A round with ``r <= 0`` is discarded and ends the boosting, but a first round is always kept.

    AdaC1 and AdaCost can move their decisions the wrong way under extreme costs, such as 1000:1.

    References
    ----------
    .. [1] Q.-Y. Yin, J.-S. Zhang, C.-X. Zhang and S.-C. Liu, "An empirical study on the performance of cost-sensitive
       boosting algorithms with different levels of class imbalance", Mathematical Problems in Engineering, 2013.

    Examples
    --------
    >>> from misclass import CostBoostClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = CostBoostClassifier("adac2", costs=costs, random_state=0).fit(X, y)
    >>> model.positive_class_, model.negative_cost_
    ('die', 0.2)
    """

    rule: str = field(default="adac2", kw_only=False)
    negative_cost: float | Literal["cv"] | None = None
    start: str = "uniform"
    vote: str = "plain"

    _constraints: ClassVar[Constraints] = {
        "rule": one_of(RULES),
        "start": one_of(["uniform", "costs"]),
        "vote": one_of(["plain", "min-cost"]),
        "negative_cost": optional(name_or(["cv"], between(_LEAST_NEGATIVE_COST, 1))),
    }

    @property
    def _rule(self) -> Rule:  # type: ignore[override]
        ignores_costs = (self.rule, self.start, self.vote) == ("adaboost", "uniform", "plain")
        return Rule.BLIND if ignores_costs else Rule.TRAINED

    @property
    def _gives_probabilities(self) -> bool:
        return False  # even AdaBoost's are shares of a vote

    def _learn(self, problem: Problem) -> Model:
        if self._rule is Rule.BLIND:
            positive = int(problem.rows.priors().argmin())
            negative_cost = 1.0
        else:
            positive = int(problem.policy(self._rule).preference()[0])
            negative_cost = self._negative_cost(problem, positive)
        self.negative_cost_ = float(f"{negative_cost:.12g}")
        votes, self.stop_reason_ = self._boost_at(self.negative_cost_, problem.rows, positive, problem.seed)
        return votes

    def _boost_at(self, negative_cost: float, rows: Rows, positive: int, seed: int) -> tuple[WeightedVote, str]:
        negative_start = negative_cost if self.start == "costs" else 1.0
        votes, stop = self._boost(rows, positive, self.rule, negative_cost, seed, negative_start)
        if self.vote == "min-cost":
            votes = MinCostVote(votes.inputs, votes.members, votes.alphas, positive, negative_cost)
        return votes, stop

    def _negative_cost(self, problem: Problem, positive: int) -> float:
        ratio_of_costs = float(problem.class_costs(self.rule).min())
        if self.negative_cost == "cv":
            options = sorted({*NEGATIVE_COSTS, round(ratio_of_costs, 12) or 1}, reverse=True)
            return self._cheapest(problem, positive, options)
        if self.negative_cost is not None:
            return float(self.negative_cost)
        require_between("The cheaper mistake's cost over the dearer's", ratio_of_costs, _LEAST_NEGATIVE_COST, 1)
        return ratio_of_costs

    def _cheapest(self, problem: Problem, positive: int, options: list[float]) -> float:
        """Cross-validate the values of C_N against the real costs. A tie goes to the first."""
        rows = problem.rows
        policy = problem.policy(self._rule)
        totals = np.zeros(len(options))
        for fold, split in enumerate(rows.validation_splits(3, generator(problem.seed, "negative cost"))):
            train = rows.take(split.train)
            test = rows.take(split.test)
            table = arithmetic.of_rows(problem.table, split.test)
            for option_index, option in enumerate(options):
                votes, _ = self._boost_at(option, train, positive, derive(problem.seed, fold))
                answers = policy.choose(votes.probabilities(test.x))
                totals[option_index] += arithmetic.realised(table, test.y, answers) @ test.weight
        return options[arithmetic.unit_free(totals).argmin()]

    @property
    def _votes(self) -> WeightedVote:
        self._require_fitted()
        assert isinstance(self.model_, WeightedVote)
        return self.model_

    @property
    def estimator_weights_(self) -> Array:
        """The alpha of each round."""
        return self._votes.alphas

    @property
    def estimators_(self) -> list[Any]:
        """The model of each round. A user's estimators are fitted with 1 for the positive class."""
        return self._votes.members

    @property
    def positive_class_(self) -> Any:
        """The costlier class; with equal costs, and for plain AdaBoost, the rarer."""
        return self.classes_[self._votes.positive]

    @property
    def stop_message_(self) -> str:
        """`stop_reason_` in a sentence."""
        return STOPS[self.stop_reason_]

    def decision_function(self, X: TableLike) -> Array:
        """Give the sum of alpha times the vote.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            As in scikit-learn, a vote for ``classes_[1]`` counts +1. Under ``vote="min-cost"``, one for the negative
            class counts only C_N.
        """
        [score] = mean_over_gaps(self, query_for(self, X), lambda rows: [self._votes.score(rows.x)])
        return score

    def staged_decision_function(self, X: TableLike) -> Iterator[Array]:
        """Give `decision_function` after each round.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.

        Returns
        -------
        iterator of ndarray of shape (n_rows,)
            One for each round.
        """
        return iter(mean_over_gaps(self, query_for(self, X), lambda rows: self._votes.staged(rows.x)))

    def staged_predict(self, X: TableLike) -> Iterator[Array]:
        """Give `predict` after each round.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows. Columns that had names in training are found by name.

        Yields
        ------
        ndarray of shape (n_rows,)
            The answers of the rounds so far.
        """
        query, policy = query_for(self, X), self.policy_
        for shares in mean_over_gaps(self, query, self._staged_shares):
            yield policy.actions[policy.choose(shares, query.frame)]

    def _staged_shares(self, query: Query) -> Iterator[Array]:
        return map(self._votes.shares, self._votes.staged(query.x), self.estimator_weights_.cumsum())


@parameters
class AdaMECClassifier(_Booster):
    """Plain AdaBoost, Platt scaling on a held-out part of the rows, then minimum risk. It takes two classes.

    Parameters
    ----------
    n_estimators : int, default=100
        The most rounds.
    max_depth : int or None, default=3
        Of the built-in tree; None sets no limit.
    resample : bool, default=False
        Train each round on a sample that is drawn by the weights, or else pass it the weights.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    CostBoostClassifier : The parameters `estimator`, `tree` and `min_samples_leaf`.

    Notes
    -----
    Calibrated AdaMEC of [1]_. A row is answered as positive where its calibrated probability exceeds ``C_FP / (C_FP +
    C_FN)``. The trees, the rounds, and holding out a quarter of the rows for the calibration are our choices.

    References
    ----------
    .. [1] N. Nikolaou, N. Edakunni, M. Kull, P. Flach and G. Brown, "Cost-sensitive boosting algorithms: do we really
       need them?", Machine Learning, 2016.

    Examples
    --------
    >>> from misclass import AdaMECClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = AdaMECClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    n_estimators: int = 100
    max_depth: int | None = 3
    resample: bool = False

    _rule = Rule.MINIMUM_RISK

    def _learn(self, problem: Problem) -> Model:
        rows = problem.rows
        splits = rows.validation_splits(4, generator(problem.seed, "platt"))
        # In time order, the latest period may lack the rare class. Earlier ones are then held out with it.
        wanted_rows = 0 if rows.time is None else min(len(splits[0].test), _ENOUGH_HELD)
        n_held = folds_for(wanted_rows, splits[:_MOST_HELD_PERIODS], rows)
        held = rows.take(np.concatenate([split.test for split in splits[:n_held]]))
        train = rows.take(splits[n_held - 1].train)
        votes, _ = self._boost(train, positive=1, rule="adaboost", negative_cost=1.0, seed=problem.seed)
        slope, bias = fit_scores(votes.probabilities(held.x) * _USUAL_SLOPE, held, pull=0.1, bias_pull=0.1)
        return CalibratedVote(votes, slope * _USUAL_SLOPE, bias)
