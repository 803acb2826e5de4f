"""Yin et al.'s boosting rules, and calibrated AdaMEC."""

from collections.abc import Iterator
from dataclasses import field
from typing import Any

import numpy as np

from misclass.arrays import Array
from misclass.boosting.loop import STOPS, boost
from misclass.boosting.rules import RULES, terms
from misclass.boosting.trees import TreeLearner
from misclass.costs import arithmetic
from misclass.errors import MisclassError, require_between, require_count, require_known
from misclass.features.folds import stratified_folds
from misclass.features.rows import Rows
from misclass.learners.base import Model
from misclass.learners.calibration import fit_scores
from misclass.learners.foreign import require_classifier, weight_argument
from misclass.learners.voting import ForeignLearner, Platt, Votes
from misclass.methods.base import CostClassifier, Rule, parameters
from misclass.methods.training_data import Problem
from misclass.seeds import derive, generator

NEGATIVE_COSTS = tuple(tenths / 10 for tenths in range(1, 11))


@parameters
class _Booster(CostClassifier):
    estimator: Any = None
    n_estimators: int = 20
    max_depth: int | None = None
    min_samples_leaf: int = 2
    resample: bool = True

    _two_classes_only = True

    def _boost(self, rows: Rows, positive: int, rule: str, negative_cost: float, seed: int) -> tuple[Votes, str]:
        require_count("n_estimators", self.n_estimators)
        require_count("max_depth", 1 if self.max_depth is None else self.max_depth)
        require_count("min_samples_leaf", self.min_samples_leaf)
        require_known("value of resample", [self.resample], [True, False])
        y, counted = (rows.y == positive).astype(np.uint8), bool(self.resample)
        learner: TreeLearner | ForeignLearner
        if self.estimator is None:
            learner = TreeLearner(rows, y, self.max_depth, self.min_samples_leaf, counted)
        else:
            require_classifier(self.estimator)
            if not (counted or weight_argument(self.estimator)):
                raise MisclassError(f"{self.estimator!r} takes no sample_weight. Use resample=True.")
            learner = ForeignLearner(self.estimator, rows, y, counted, seed)
        rng = generator(seed, "resample") if counted else None
        ensemble = boost(learner, y, rows.weight, terms(rule, negative_cost), self.n_estimators, rng)
        return Votes(learner.inputs, ensemble.members, ensemble.alphas, positive), ensemble.stop


@parameters
class CostBoostClassifier(_Booster):
    """Cost-sensitive boosting for two classes. The costlier class is the positive one.

    rule: `adaboost`, `adacost`, `csb1`, `csb2`, `adac1`, `adac2` or `adac3`.
    negative_cost: C_N, the cheaper mistake's cost over the dearer's. By default it is taken from `costs`;
        `"cv"` chooses the value that costs least under `costs` in a 3-fold cross-validation.
    estimator: any scikit-learn classifier, in place of the built-in tree.
    max_depth, min_samples_leaf: of the built-in tree.
    resample: train each round on a sample drawn by the weights, or else pass the weights.

    After `fit`: `estimator_weights_` (the alphas), `estimators_`, `positive_class_`, `negative_cost_`,
    `stop_reason_` (`completed`, `faultless`, `no-edge` or `no-edge-first`) and `stop_message_`.
    """

    rule: str = field(default="adac2", kw_only=False)
    negative_cost: float | str | None = None

    @property
    def _rule(self) -> Rule:  # type: ignore[override]
        return Rule.BLIND if self.rule == "adaboost" else Rule.TRAINED

    def _learn(self, problem: Problem) -> Model:
        require_known("rule", [self.rule], RULES)
        blind = self._rule is Rule.BLIND
        costs = np.ones(2) if blind else problem.class_costs(self.rule)
        positive, negative = map(int, arithmetic.preference(costs, problem.rows.priors()))
        chosen = 1.0 if blind else costs[negative] if self.negative_cost is None else self.negative_cost
        if chosen == "cv":
            chosen = self._cheapest(problem, positive, sorted({*NEGATIVE_COSTS, round(costs[negative], 12) or 1}))
        require_between('negative_cost, unless "cv" or None,', chosen, 1e-100, 1)
        self.negative_cost_ = float(f"{chosen:.12g}")
        votes, self.stop_reason_ = self._boost(problem.rows, positive, self.rule, self.negative_cost_, problem.seed)
        return votes

    def _cheapest(self, problem: Problem, positive: int, options: list[float]) -> float:
        rows, totals = problem.rows, np.zeros(len(options))
        folds = stratified_folds(rows.y, 3, generator(problem.seed, "negative cost"))
        for fold in np.unique(folds):
            train, test = rows.take(np.flatnonzero(folds != fold)), np.flatnonzero(folds == fold)
            for place, option in enumerate(options):
                votes, _ = self._boost(train, positive, self.rule, option, derive(problem.seed, fold))
                answers = arithmetic.highest(votes.probabilities(rows.x[test]), np.array([positive, 1 - positive]))
                paid = arithmetic.realised(arithmetic.of_rows(problem.table, test), rows.y[test], answers)
                totals[place] += paid @ rows.weight[test]
        return options[arithmetic.highest(-totals[None], np.arange(len(options))[::-1])[0]]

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

    def decision_function(self, X: Any) -> Array:
        """The sum of alpha times the vote. As in scikit-learn, a vote for `classes_[1]` counts +1."""
        return self._votes.score(self._query(X).x)

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round."""
        return self._votes.staged(self._query(X).x)

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        masses = self.estimator_weights_.cumsum()
        order = arithmetic.preference(arithmetic.class_costs(self.mean_costs_), self.priors_)
        for mass, score in zip(masses, self.staged_decision_function(X), strict=True):
            yield self.classes_[arithmetic.highest(np.column_stack([mass - score, mass + score]), order)]


@parameters
class AdaMECClassifier(_Booster):
    """Plain AdaBoost, Platt scaling on a held-out quarter of the rows, then minimum risk."""

    n_estimators: int = 100
    max_depth: int | None = 3
    resample: bool = False

    _rule = Rule.MINIMUM_RISK

    def _learn(self, problem: Problem) -> Model:
        rows = problem.rows
        held = stratified_folds(rows.y, min(4, len(rows)), generator(problem.seed, "platt")) == 0
        votes, _ = self._boost(rows.take(np.flatnonzero(~held)), 1, "adaboost", 1.0, problem.seed)
        scores = votes.probabilities(rows.x[held]) * 5
        slope, bias = fit_scores(scores, rows.take(np.flatnonzero(held)), pull=0.1, bias_pull=0.1)
        return Platt(votes, slope * 5, bias)
