"""Yin et al.'s boosting rules, and calibrated AdaMEC."""

from collections.abc import Iterator
from dataclasses import field
from typing import Any, Literal

import numpy as np

from misclass.aliases import Classifier, TableLike
from misclass.arrays import Array
from misclass.boosting.c45.learner import C45Learner
from misclass.boosting.draws import points_of_rounds
from misclass.boosting.loop import STOPS, Ensemble, boost
from misclass.boosting.rules import RULES, terms
from misclass.boosting.trees import TreeLearner
from misclass.costs import arithmetic
from misclass.costs.policy import Rule
from misclass.errors import MisclassError, require_between, require_count, require_known
from misclass.features.rows import Rows
from misclass.learners.calibration import fit_scores
from misclass.learners.foreign import fit_argument, require_classifier
from misclass.learners.models import Model
from misclass.learners.voting import ForeignLearner, Platt, Votes
from misclass.methods.asking import query_for
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.training_data import Problem
from misclass.seeds import derive, generator

NEGATIVE_COSTS = tuple(tenths / 10 for tenths in range(1, 11))
_TREES = {"entropy": TreeLearner, "c45": C45Learner}
_USUAL_SLOPE = 5  # from shares of the vote to log odds; Platt scaling starts there


@parameters
class _Booster(CostClassifier):
    estimator: Classifier | None = None
    n_estimators: int = 20
    tree: str = "entropy"
    max_depth: int | None = None
    min_samples_leaf: int = 2
    resample: bool = True

    _two_classes_only = True

    def _boost(self, rows: Rows, positive: int, rule: str, negative_cost: float, seed: int) -> tuple[Votes, str]:
        """Give the ensemble, and why it stopped."""
        require_count("n_estimators", self.n_estimators)
        require_known("value of resample", [self.resample], [True, False])
        is_positive = (rows.y == positive).astype(np.uint8)
        learner = self._weak_learner(rows, is_positive, seed)
        rule_terms = terms(rule, negative_cost)

        def run() -> Ensemble:
            points = points_of_rounds(rows, self.n_estimators, seed) if self.resample else None
            return boost(learner, is_positive, rows.weight, rule_terms, self.n_estimators, points)

        if isinstance(learner, TreeLearner):  # at C_N = 1, four of the rules are AdaBoost
            ensemble = rows.remember((learner.task, np.array(rule_terms).tobytes(), self.n_estimators, seed), run)
        else:
            ensemble = run()
        return Votes(learner.inputs, ensemble.members, ensemble.alphas, positive), ensemble.stop

    def _weak_learner(self, rows: Rows, is_positive: Array, seed: int) -> TreeLearner | ForeignLearner:
        require_known("tree", [self.tree], _TREES)
        if self.max_depth is not None:
            require_count("max_depth", self.max_depth)
        require_count("min_samples_leaf", self.min_samples_leaf)
        counted = bool(self.resample)
        if self.estimator is None:
            return _TREES[self.tree](rows, is_positive, self.max_depth, self.min_samples_leaf, counted)

        require_classifier(self.estimator)
        if not counted and not fit_argument(self.estimator, "sample_weight"):
            raise MisclassError(f"{self.estimator!r} takes no sample_weight. Use resample=True.")
        return ForeignLearner(self.estimator, rows, is_positive, counted, seed)


@parameters
class CostBoostClassifier(_Booster):
    """Cost-sensitive boosting for two classes, by the rules that Yin et al. compare.

    The costlier class is the positive one.

    Parameters
    ----------
    rule : {"adaboost", "adacost", "csb1", "csb2", "adac1", "adac2", "adac3"}, default="adac2"
        How the costs enter the update of the weights. AdaBoost ignores them.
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

    @property
    def _rule(self) -> Rule:  # type: ignore[override]
        return Rule.BLIND if self.rule == "adaboost" else Rule.TRAINED

    @property
    def _gives_probabilities(self) -> bool:
        return False  # even AdaBoost's are shares of a vote

    def _learn(self, problem: Problem) -> Model:
        require_known("rule", [self.rule], RULES)
        if self._rule is Rule.BLIND:
            positive = int(problem.rows.priors().argmin())
            negative_cost = 1.0
        else:
            positive = int(problem.policy(self._rule).preference()[0])
            negative_cost = self._negative_cost(problem, positive)
        self.negative_cost_ = float(f"{negative_cost:.12g}")
        votes, self.stop_reason_ = self._boost(problem.rows, positive, self.rule, self.negative_cost_, problem.seed)
        return votes

    def _negative_cost(self, problem: Problem, positive: int) -> float:
        ratio_of_costs = float(problem.class_costs(self.rule).min())
        if self.negative_cost == "cv":
            options = sorted({*NEGATIVE_COSTS, round(ratio_of_costs, 12) or 1}, reverse=True)
            return self._cheapest(problem, positive, options)
        negative_cost = ratio_of_costs if self.negative_cost is None else self.negative_cost
        require_between('negative_cost, unless "cv" or None,', negative_cost, 1e-100, 1)
        return float(negative_cost)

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
                votes, _ = self._boost(train, positive, self.rule, option, derive(problem.seed, fold))
                answers = policy.choose(votes.probabilities(test.x))
                totals[option_index] += arithmetic.realised(table, test.y, answers) @ test.weight
        return options[arithmetic.unit_free(totals).argmin()]

    @property
    def _votes(self) -> Votes:
        self._require_fitted()
        assert isinstance(self.model_, Votes)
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
        """The costlier class; with equal costs, and for AdaBoost, the rarer."""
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
            As in scikit-learn, a vote for ``classes_[1]`` counts +1.
        """
        return self._votes.score(query_for(self, X).x)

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
        return self._votes.staged(query_for(self, X).x)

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
        query = query_for(self, X)
        policy = self.policy_
        for alpha_sum, score in zip(self.estimator_weights_.cumsum(), self._votes.staged(query.x), strict=True):
            shares = np.column_stack([alpha_sum - score, alpha_sum + score]) / (2 * alpha_sum)
            yield policy.actions[policy.choose(shares, query.frame)]


@parameters
class AdaMECClassifier(_Booster):
    """Plain AdaBoost, Platt scaling on a held-out part of the rows, then minimum risk. It takes two classes.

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
    estimator : classifier, optional
        Any scikit-learn classifier, in place of the built-in tree.
    n_estimators : int, default=100
        The most rounds.
    tree : {"entropy", "c45"}, default="entropy"
        The built-in tree: unpruned with two-way splits by entropy, or pruned with splits by gain ratio as in C4.5.
    max_depth : int or None, default=3
        Of the built-in tree; None sets no limit.
    min_samples_leaf : int, default=2
        The least rows in a leaf of the built-in tree; for ``"c45"``, in two of each split's branches.
    resample : bool, default=False
        Train each round on a sample that is drawn by the weights, or else pass it the weights.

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
        split = problem.rows.validation_splits(4, generator(problem.seed, "platt"))[0]
        held = problem.rows.take(split.test)
        train = problem.rows.take(split.train)
        votes, _ = self._boost(train, positive=1, rule="adaboost", negative_cost=1.0, seed=problem.seed)
        slope, bias = fit_scores(votes.probabilities(held.x) * _USUAL_SLOPE, held, pull=0.1, bias_pull=0.1)
        return Platt(votes, slope * _USUAL_SLOPE, bias)
