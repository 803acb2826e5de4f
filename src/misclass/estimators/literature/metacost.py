"""MetaCost, which turns costs into new labels for an ordinary learner."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from misclass._utils.aliases import Classifier
from misclass._utils.arrays import stratified_bootstrap
from misclass._utils.seeds import derive, generator
from misclass.decision.choosing import Rule
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, classifier, count, optional
from misclass.estimators.training_data import Problem
from misclass.learners.models import Average, Model
from misclass.learners.user_estimators import fit_plain_model


@parameters
class MetaCostClassifier(CostClassifier):
    """Bagging estimates the probabilities, minimum risk relabels the rows, and one model learns the new labels.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier, which gets numbers as they are and categories one-hot. By default LightGBM.
    n_estimators : int, default=10
        The number of bootstrap samples, which are drawn within each class.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    As in [1]_, each training row gets the label ``argmin_j sum_i p(i|x) * cost[i, j]``, where ``p`` is the mean over
    the bagged models. We draw the bootstrap samples within each class, so that no class is lost, and use each row's own
    costs.

    References
    ----------
    .. [1] P. Domingos, "MetaCost: a general method for making classifiers cost-sensitive", KDD, 1999.

    Examples
    --------
    >>> from misclass import MetaCostClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = MetaCostClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    estimator: Classifier | None = None
    n_estimators: int = 10

    _constraints: ClassVar[Constraints] = {"estimator": optional(classifier()), "n_estimators": count()}
    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        rows = problem.rows
        members = []
        for number in range(self.n_estimators):
            seed = derive(problem.seed, "bag", number)
            bag = rows.take(stratified_bootstrap(rows.y, generator(seed)))
            members.append(fit_plain_model(self.estimator, bag, seed, rounds=40))

        probabilities = Average(members).probabilities(rows.x)
        labels = problem.policy(Rule.MINIMUM_RISK).choose(probabilities, problem.training.frame)
        return fit_plain_model(self.estimator, replace(rows, y=labels), problem.seed)
