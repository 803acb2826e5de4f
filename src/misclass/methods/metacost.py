"""MetaCost, which turns costs into new labels for an ordinary learner."""

from dataclasses import replace

from misclass.aliases import Classifier
from misclass.arrays import stratified_bootstrap
from misclass.costs.policy import Rule
from misclass.errors import require_count
from misclass.learners.foreign import fit_plain_model
from misclass.learners.models import Average, Model
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.training_data import Problem
from misclass.seeds import derive, generator


@parameters
class MetaCostClassifier(CostClassifier):
    """Bagging estimates the probabilities, minimum risk relabels the rows, and one model learns the new labels.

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
        Any scikit-learn classifier, which gets numbers as they are and categories one-hot. By default LightGBM.
    n_estimators : int, default=10
        The number of bootstrap samples, which are drawn within each class.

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
    >>> from misclass import MetaCostClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = MetaCostClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    estimator: Classifier | None = None
    n_estimators: int = 10

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_count("n_estimators", self.n_estimators)
        rows = problem.rows
        members = []
        for number in range(self.n_estimators):
            seed = derive(problem.seed, "bag", number)
            bag = rows.take(stratified_bootstrap(rows.y, generator(seed)))
            members.append(fit_plain_model(self.estimator, bag, seed, rounds=40))

        probabilities = Average(members).probabilities(rows.x)
        labels = problem.policy(Rule.MINIMUM_RISK).choose(probabilities, problem.training.frame)
        return fit_plain_model(self.estimator, replace(rows, y=labels), problem.seed)
