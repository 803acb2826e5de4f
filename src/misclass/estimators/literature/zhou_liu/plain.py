"""The network that is trained without regard to the costs, with and without threshold-moving."""

from misclass.decision.choosing import Rule
from misclass.engines.networks.model import Job
from misclass.estimators.literature.zhou_liu.base import NetworkClassifier, Sampling
from misclass.estimators.training_data import Problem


class BPClassifier(NetworkClassifier):
    """Zhou & Liu's cost-blind network, which answers the class with the highest output.

    Parameters
    ----------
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
    multiclass : {"direct", "pairwise"}, default="direct"
        Apply the method to all classes at once, or to each pair of them under the pair's own two costs. The pairs then
        vote, and a tie goes to the costliest class. Their costs cannot be changed after training.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    The defaults are the network of [1]_: 10 logistic hidden units, and a logistic output for each class, divided by the
    sum of the outputs. It is trained on squared error by Rprop, from Nguyen-Widrow weights, as in the authors' MATLAB
    scripts.

    The paper does not say how inputs are coded. We scale numbers to [0, 1] and code categories one-hot.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import BPClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> BPClassifier(random_state=0).fit(X, y).predict(X.head(2)).tolist()
    ['live', 'live']
    """

    _direct_rule = Rule.BLIND

    def _networks(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed, Sampling())]


class ThresholdMovingClassifier(NetworkClassifier):
    """The cost-blind network, with each output multiplied by the sum of its class's row of costs.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.

    Notes
    -----
    Table III of [1]_. With the network's outputs ``O``, the answer is the class ``i`` with the largest ``O[i] * sum_j
    cost[i, j]``. We first subtract the cost of the right answer from each row of the matrix.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import ThresholdMovingClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = ThresholdMovingClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    _direct_rule = Rule.MOVED

    def _networks(self, problem: Problem) -> list[Job]:
        problem.class_costs("Threshold-moving")  # refuses costs that are not positive
        return [self._job(problem.rows, problem.seed, Sampling())]
