"""A network whose loss is the cost itself."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from misclass.decision import arithmetic
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, between
from misclass.estimators.training_data import Problem
from misclass.learners.models import Model
from misclass.learners.neural import fit_network, network_settings


@parameters
class CostLossNetworkClassifier(CostClassifier):
    """A softmax network, fitted by cross-entropy and then by the expected cost of its outputs.

    The first fit weights each row by what is at stake; from a cost-blind start the second often gets stuck.

    Parameters
    ----------
    penalty : float, default=3.0
        The weight decay, times the number of rows.
    device : str, default="cpu"
        Where networks train: ``"cpu"``, ``"cuda"``, or ``"torch"`` for the torch engine on the CPU.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    The idea of putting the costs into a network's loss is from [1]_. The loss itself is our choice and not theirs: with
    the outputs ``o``, a row of class ``y`` adds ``sum_j o[j] * cost[y, j]``.

    References
    ----------
    .. [1] M. Kukar and I. Kononenko, "Cost-sensitive learning with neural networks", ECAI, 1998.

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

    _constraints: ClassVar[Constraints] = {"penalty": between(0)}
    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        costs = arithmetic.extra_costs(problem.table, problem.rows.y)
        stakes = costs.max(axis=1) + 1e-9
        rows = replace(problem.rows, weight=problem.rows.weight * stakes)

        settings = network_settings(len(rows), effort=1.0, penalty=self.penalty)
        start = fit_network(rows, settings, problem.seed, self.device)
        settings = replace(settings, loss="expected-cost", step=settings.step / 3)
        return fit_network(rows, settings, problem.seed, self.device, targets=costs / stakes[:, None], start=start)
