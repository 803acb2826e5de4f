"""What every other method must beat."""

from dataclasses import replace

import numpy as np
from sklearn.utils import Tags

from misclass._utils.arrays import Array
from misclass.decision.arithmetic import class_means
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import action_labels
from misclass.decision.rules.enforcement import forbidden_actions
from misclass.decision.rules.hard_rule import as_hard_rules
from misclass.estimators.base import CostClassifier
from misclass.estimators.monotone import MonotoneClassifier
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.training_data import Problem, TrainingData
from misclass.learners.models import Constant, Model
from misclass.learners.user_estimators import fit_plain_model


class ConstantClassifier(CostClassifier):
    """The one answer that costs least over the training rows.

    Where a hard rule forbids that answer, a row gets the next cheapest. Rows that the rules leave only one answer take
    no part in the choice. If no single answer meets the requirements, they are ignored, with a warning.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Examples
    --------
    One row in five is fraud, but a missed fraud costs ten false alarms:

    >>> from misclass import ConstantClassifier
    >>> costs = {"fraud": {"legit": 10}, "legit": {"fraud": 1}}
    >>> model = ConstantClassifier(costs=costs).fit([[0]] * 5, ["fraud"] + ["legit"] * 4)
    >>> model.predict([[0]]).tolist()
    ['fraud']
    """

    _rule = Rule.MEAN_RISK

    def _start_fit(self, training: TrainingData) -> Problem:
        problem = super()._start_fit(training)
        if not self.never:
            return problem
        return replace(problem, mean_costs=class_means(problem.table, problem.rows.y, self._deciding_weight(problem)))

    def _learn(self, problem: Problem) -> Model:
        return Constant(replace(problem.rows, weight=self._deciding_weight(problem)).priors())

    def _deciding_weight(self, problem: Problem) -> Array:
        """Weigh the rows that have no choice next to nothing. With a weight of 0, a class could vanish."""
        actions = action_labels(problem.costs, problem.training.classes)
        is_allowed = ~forbidden_actions(as_hard_rules(self.never), problem.training.frame, actions)
        return problem.rows.weight * np.where(is_allowed.sum(axis=1) > 1, 1, 1e-9)

    def _out_of_fold(self, problem: Problem) -> OutOfFold:
        return OutOfFold(np.arange(len(problem.rows)), self.model_.probabilities(problem.rows.x))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class CostBlindClassifier(MonotoneClassifier):
    """Gradient boosting that answers the likeliest class.

    Parameters
    ----------
    monotone : dict, str or list of str, optional
        ``{"late": "bad"}`` or ``"late:bad"``: more of that number or date never makes that class less likely. It takes
        two classes.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Examples
    --------
    >>> from misclass import CostBlindClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> CostBlindClassifier(random_state=0).fit(X, y).predict(X.head(2)).tolist()
    ['live', 'live']
    """

    _rule = Rule.BLIND

    def _learn(self, problem: Problem) -> Model:
        return fit_plain_model(None, problem.rows, problem.seed)
