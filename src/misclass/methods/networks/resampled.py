"""Networks on rows that were resampled until class sizes are in proportion to class costs."""

from misclass.errors import require_count
from misclass.methods.base import parameters
from misclass.methods.networks.base import SamplingClassifier
from misclass.methods.training_data import Problem
from misclass.networks.model import Job


class OverSamplingClassifier(SamplingClassifier):
    """A network on rows that were duplicated until class sizes are in proportion to class costs.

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
    hidden_units : int or list of int, default=10
        The size of the hidden layer, or of each of several.
    activation : {"logistic", "relu"}, default="logistic"
        Of the hidden units.
    loss : {"squared", "cross-entropy"}, default="squared"
        The squared error of logistic outputs, or the cross-entropy of softmax outputs.
    optimiser : {"rprop", "adam"}, default="rprop"
        Rprop takes all rows in each step, and Adam takes batches.
    epochs : int, default=200
        The passes over the training rows.
    learning_rate : float, optional
        Rprop's first step, by default 0.07; or Adam's rate, by default 0.01.
    weight_decay : float, default=0.0
        The L2 penalty on the weights.
    scaling : {"unit", "standard", "none"}, default="unit"
        Numbers are brought to the range 0 to 1 of the training rows, or standardised, or left as they are.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.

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
    >>> from misclass import OverSamplingClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = OverSamplingClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    def _jobs(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed, self._sampling(problem, "over"))]


class UnderSamplingClassifier(SamplingClassifier):
    """A network on rows that were thinned until class sizes are in proportion to class costs.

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
    hidden_units : int or list of int, default=10
        The size of the hidden layer, or of each of several.
    activation : {"logistic", "relu"}, default="logistic"
        Of the hidden units.
    loss : {"squared", "cross-entropy"}, default="squared"
        The squared error of logistic outputs, or the cross-entropy of softmax outputs.
    optimiser : {"rprop", "adam"}, default="rprop"
        Rprop takes all rows in each step, and Adam takes batches.
    epochs : int, default=200
        The passes over the training rows.
    learning_rate : float, optional
        Rprop's first step, by default 0.07; or Adam's rate, by default 0.01.
    weight_decay : float, default=0.0
        The L2 penalty on the weights.
    scaling : {"unit", "standard", "none"}, default="unit"
        Numbers are brought to the range 0 to 1 of the training rows, or standardised, or left as they are.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.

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
    >>> from misclass import UnderSamplingClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = UnderSamplingClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    def _jobs(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed, self._sampling(problem, "under"))]


@parameters
class SMOTEClassifier(SamplingClassifier):
    """A network on rows to which SMOTE has added until class sizes are in proportion to class costs.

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
    hidden_units : int or list of int, default=10
        The size of the hidden layer, or of each of several.
    activation : {"logistic", "relu"}, default="logistic"
        Of the hidden units.
    loss : {"squared", "cross-entropy"}, default="squared"
        The squared error of logistic outputs, or the cross-entropy of softmax outputs.
    optimiser : {"rprop", "adam"}, default="rprop"
        Rprop takes all rows in each step, and Adam takes batches.
    epochs : int, default=200
        The passes over the training rows.
    learning_rate : float, optional
        Rprop's first step, by default 0.07; or Adam's rate, by default 0.01.
    weight_decay : float, default=0.0
        The L2 penalty on the weights.
    scaling : {"unit", "standard", "none"}, default="unit"
        Numbers are brought to the range 0 to 1 of the training rows, or standardised, or left as they are.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.
    k_neighbors : int, default=5
        A new row lies between a row and one of this many nearest rows of its class.
    max_new_rows : int, optional
        Past this many, each new row stands for several. By default a million, or fewer on wide tables.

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
    >>> from misclass import SMOTEClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = SMOTEClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    k_neighbors: int = 5
    max_new_rows: int | None = None

    def _jobs(self, problem: Problem) -> list[Job]:
        require_count("k_neighbors", self.k_neighbors)
        if self.max_new_rows is not None:
            require_count("max_new_rows", self.max_new_rows)
        sampling = self._sampling(problem, "smote", self.k_neighbors, self.max_new_rows)
        return [self._job(problem.rows, problem.seed, sampling)]
