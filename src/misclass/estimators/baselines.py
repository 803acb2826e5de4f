"""What every other method must beat."""

import numpy as np
from sklearn.utils import Tags

from misclass.decision.policy import Rule
from misclass.estimators.base import CostClassifier
from misclass.estimators.monotone import MonotoneClassifier
from misclass.estimators.out_of_fold import OutOfFold
from misclass.estimators.training_data import Problem
from misclass.learners.models import Constant, Model
from misclass.learners.user_estimators import fit_plain_model


class ConstantClassifier(CostClassifier):
    """The one answer that costs least over the training rows.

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

    def _learn(self, problem: Problem) -> Model:
        return Constant(problem.rows.priors())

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
