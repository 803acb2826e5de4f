"""A network whose loss is the cost itself."""

from dataclasses import replace

from misclass.costs import arithmetic
from misclass.errors import require_between
from misclass.features.rows import Rows
from misclass.learners.base import Model
from misclass.learners.neural import fit_network, network_settings
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.training_data import Problem


@parameters
class CostLossNetworkClassifier(CostClassifier):
    """A softmax network, fitted by cross-entropy and then by the expected cost of its outputs.

    The first fit weights each row by what is at stake; from a cost-blind start the second often gets stuck.

    penalty: the weight decay, times the number of rows.
    """

    penalty: float = 3.0
    device: str = "cpu"

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_between("penalty", self.penalty, 0)
        rows, settings = problem.rows, network_settings(len(problem.rows), 1.0, self.penalty)
        costs = arithmetic.extra_costs(problem.table, rows.y)
        stakes = costs.max(axis=1) + 1e-9
        weighted = Rows(rows.x, rows.y, rows.weight * stakes, rows.levels, rows.n_classes)
        start = fit_network(weighted, settings, problem.seed, self.device)
        settings = replace(settings, loss="expected-cost", step=settings.step / 3)
        return fit_network(weighted, settings, problem.seed, self.device, costs / stakes[:, None], start)
