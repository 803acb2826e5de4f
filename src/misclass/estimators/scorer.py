"""Judging an estimator in money, inside scikit-learn's tools."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from misclass._utils.aliases import Classifier, ColumnLike, TableLike
from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND
from misclass.data.labels import as_labels, number_by
from misclass.data.roles import Roles, as_weights
from misclass.decision.arithmetic import realised
from misclass.decision.base_rates import BaseRatesLike, as_base_rates, reweighted, true_shares
from misclass.decision.costs.matrix import CostMatrix, CostsLike, as_costs
from misclass.errors import MisclassError, listing
from misclass.io.frames import as_frame


@dataclass
class CostScorer:
    """Gives minus the mean cost of an estimator's answers."""

    costs: CostMatrix
    base_rates: dict[str, float]

    def __call__(
        self, estimator: Classifier, X: TableLike, y: ColumnLike, sample_weight: ColumnLike | None = None
    ) -> float:
        """Score a fitted estimator on labelled rows."""
        last_step = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        if getattr(last_step, "_is_uplift", False):
            raise no_score_error()
        frame = as_frame(X)
        Roles(y, weight=sample_weight).require_same_rows(X)
        labels = as_labels(y, len(frame))
        self.costs.names_of(list(dict.fromkeys(labels.tolist())))  # refuses a class that the costs lack
        actual = number_by(labels, self.costs.classes)

        answers = np.asarray(estimator.predict(X))
        actions = number_by(answers, self.costs.actions)
        if (unknown := actions == NOT_FOUND).any():
            raise MisclassError(
                f"The estimator answers {listing(dict.fromkeys(answers[unknown].tolist()))}, for which there is no "
                f"cost. Its answers must be among {listing(self.costs.actions)}."
            )
        paid = realised(self.costs.to_array(self.costs.classes, frame), actual, actions)
        return -float(np.average(paid, weights=self._true_weight(as_weights(frame, sample_weight), actual)))

    def _true_weight(self, weight: Array, actual: Array) -> Array:
        if not self.base_rates:
            return weight
        present, numbers = np.unique(actual, return_inverse=True)
        classes = np.array(self.costs.classes)[present]
        priors = np.bincount(numbers, weight) / weight.sum()
        return reweighted(weight, numbers, true_shares(self.base_rates, classes, priors, self.costs.classes))

    def _accept_sample_weight(self) -> bool:
        """Tell scikit-learn's searches to pass their row weights on."""
        return True


def no_score_error() -> MisclassError:
    """Word the refusal to score an uplift model by its rows' classes."""
    return MisclassError(
        "An uplift model cannot be scored by the classes alone, since those came from other actions than its own. "
        "Judge it with misclass.evaluate or misclass.compare, and give them taken=."
    )


def cost_scorer(costs: CostsLike, base_rates: BaseRatesLike | None = None) -> CostScorer:
    """Make a scorer by which ``GridSearchCV`` and ``cross_val_score`` choose by money instead of accuracy.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path
        ``costs[actual][answer]``. Formulas read their columns from the ``X`` that is scored.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates.

    Returns
    -------
    callable
        For ``scoring=``. It gives minus the mean cost per row, since scikit-learn takes higher for better.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from misclass import ConstantClassifier, cost_scorer
    >>> costs = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 2, "decline": 0}}
    >>> X, y = [[0]] * 10, ["good"] * 8 + ["bad"] * 2
    >>> cross_val_score(ConstantClassifier(costs=costs), X, y, cv=2, scoring=cost_scorer(costs)).tolist()
    [-0.4, -0.4]
    """
    if costs is None:
        raise MisclassError("cost_scorer needs costs. For equal costs, score by accuracy.")
    return CostScorer(as_costs(costs, classes=[]), as_base_rates(base_rates))
