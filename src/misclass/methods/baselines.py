"""What every other method must beat."""

import numpy as np
from sklearn.utils import Tags

from misclass.costs.policy import Rule
from misclass.learners.foreign import fit_plain_model
from misclass.learners.models import Constant, Model
from misclass.methods.base import CostClassifier
from misclass.methods.pricing import Validated
from misclass.methods.training_data import Problem


class ConstantClassifier(CostClassifier):
    """The one answer that costs least over the training rows.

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

    def _validated(self, problem: Problem) -> Validated:
        return Validated(np.arange(len(problem.rows)), self.model_.probabilities(problem.rows.x))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class CostBlindClassifier(CostClassifier):
    """Gradient boosting that answers the likeliest class.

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
    >>> from misclass import CostBlindClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> CostBlindClassifier(random_state=0).fit(X, y).predict(X.head(2)).tolist()
    ['live', 'live']
    """

    _rule = Rule.BLIND

    def _learn(self, problem: Problem) -> Model:
        return fit_plain_model(None, problem.rows, problem.seed)
