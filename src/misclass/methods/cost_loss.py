"""A network whose loss is the cost itself."""

from dataclasses import replace

from misclass.costs import arithmetic
from misclass.errors import require_between
from misclass.learners.models import Model
from misclass.learners.neural import fit_network, network_settings
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.training_data import Problem


@parameters
class CostLossNetworkClassifier(CostClassifier):
    """A softmax network, fitted by cross-entropy and then by the expected cost of its outputs.

    The first fit weights each row by what is at stake; from a cost-blind start the second often gets stuck.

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
    penalty : float, default=3.0
        The weight decay, times the number of rows.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.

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
    >>> from misclass import CostLossNetworkClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = CostLossNetworkClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    penalty: float = 3.0
    device: str = "cpu"

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_between("penalty", self.penalty, 0)
        costs = arithmetic.extra_costs(problem.table, problem.rows.y)
        stakes = costs.max(axis=1) + 1e-9
        rows = replace(problem.rows, weight=problem.rows.weight * stakes)

        settings = network_settings(len(rows), effort=1.0, penalty=self.penalty)
        start = fit_network(rows, settings, problem.seed, self.device)
        settings = replace(settings, loss="expected-cost", step=settings.step / 3)
        return fit_network(rows, settings, problem.seed, self.device, targets=costs / stakes[:, None], start=start)
