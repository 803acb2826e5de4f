"""A network whose loss is the cost itself."""

from dataclasses import replace

import numpy as np

from misclass.costs import decisions
from misclass.errors import require_between
from misclass.learners.base import Model
from misclass.learners.neural import fit_network, network_settings
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.problem import Problem


@parameters
class CostLossNetworkClassifier(CostClassifier):
    """A softmax network, fitted by cross-entropy and then by the expected cost of its outputs.

    penalty: the weight decay, times the number of rows.
    """

    penalty: float = 3.0
    device: str = "cpu"

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_between("penalty", self.penalty, 0)
        rows, settings = problem.rows, network_settings(len(problem.rows), 1.0, self.penalty)
        start = fit_network(rows, settings, problem.seed, self.device)
        costs = decisions.given_truth(problem.table, rows.y)
        costs = decisions.unit_free(costs - costs.min(axis=1, keepdims=True))
        costs /= np.average(costs.max(axis=1), weights=rows.weight) or 1.0
        settings = replace(settings, loss="expected-cost", step=settings.step / 3)
        return fit_network(rows, settings, problem.seed, self.device, costs, start)
