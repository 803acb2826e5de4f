"""Networks on rows that were resampled until class sizes are in proportion to class costs."""

from __future__ import annotations

from typing import ClassVar

from misclass.engines.networks.model import Job
from misclass.estimators.base import parameters
from misclass.estimators.constraints import Constraints, count, optional
from misclass.estimators.literature.zhou_liu.base import SamplingClassifier
from misclass.estimators.training_data import Problem


class OverSamplingClassifier(SamplingClassifier):
    """A network on rows that were duplicated until class sizes are in proportion to class costs.

    Parameters
    ----------
    class_costs : dict, optional
        ``{class: cost}`` for the sampling, in place of the sums of the rows of `costs`.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.

    Notes
    -----
    Table I of [1]_. Class ``k`` grows to ``floor(Cost[k] / Cost[L] * N[L])`` rows, where ``L`` is the class with the
    least ``Cost / N``. The extra rows are drawn with replacement. We count them as weights, which takes no memory.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import OverSamplingClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = OverSamplingClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    def _networks(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed, self._sampling(problem, "over"))]


class UnderSamplingClassifier(SamplingClassifier):
    """A network on rows that were thinned until class sizes are in proportion to class costs.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.
    OverSamplingClassifier : The parameter `class_costs`.

    Notes
    -----
    Table II of [1]_. Class ``k`` shrinks to ``floor(Cost[k] / Cost[L] * N[L])`` rows, where ``L`` is the class with the
    most ``Cost / N``. It loses first the rows that 1-NN classifies correctly, then those in Tomek links, then random
    ones.

    Distances are the value difference metric (VDM) on categories and Euclidean on numbers. We scale numbers to [0, 1]
    first, and leave each class at least one row.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.

    Examples
    --------
    >>> from misclass import UnderSamplingClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = UnderSamplingClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    def _networks(self, problem: Problem) -> list[Job]:
        return [self._job(problem.rows, problem.seed, self._sampling(problem, "under"))]


@parameters
class SMOTEClassifier(SamplingClassifier):
    """A network on rows to which SMOTE has added until class sizes are in proportion to class costs.

    Parameters
    ----------
    k_neighbors : int, default=5
        A new row lies between a row and one of this many nearest rows of its class.
    max_new_rows : int, optional
        Past this many, each new row stands for several. By default a million, or fewer on wide tables.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.
    BPClassifier : The network's parameters, such as `hidden_units` and `epochs`.
    OverSamplingClassifier : The parameter `class_costs`.

    Notes
    -----
    SMOTE [2]_ as [1]_ uses it. Class ``k`` grows to ``floor(Cost[k] / Cost[L] * N[L])`` rows, where ``L`` is the class
    with the least ``Cost / N``. Each number of a new row lies at its own random point between a row and a neighbour.
    Each category is the commonest among the row and its drawn neighbours.

    We find neighbours by the distance of under-sampling, and take fewer of them in a small class.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "Training cost-sensitive neural networks with methods addressing the class
       imbalance problem", IEEE Transactions on Knowledge and Data Engineering, 2006.
    .. [2] N. V. Chawla, K. W. Bowyer, L. O. Hall and W. P. Kegelmeyer, "SMOTE: synthetic minority over-sampling
       technique", Journal of Artificial Intelligence Research, 2002.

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

    _constraints: ClassVar[Constraints] = {"k_neighbors": count(), "max_new_rows": optional(count())}

    def _networks(self, problem: Problem) -> list[Job]:
        sampling = self._sampling(problem, "smote", self.k_neighbors, self.max_new_rows)
        return [self._job(problem.rows, problem.seed, sampling)]
