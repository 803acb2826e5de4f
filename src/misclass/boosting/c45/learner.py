"""The C4.5 tree as a learner for the boosting loop."""

from misclass.arrays import Array
from misclass.boosting.c45.draft import empty_draft, finished
from misclass.boosting.c45.growing import grow
from misclass.boosting.c45.pruning import collapse, prune
from misclass.boosting.c45.selection import Cases, columns_in_average
from misclass.boosting.histograms import WEIGHT_SCALE
from misclass.boosting.trees import TreeLearner
from misclass.features.rows import Rows


class C45Learner(TreeLearner):
    """A `TreeLearner` whose trees are C4.5's. `min_leaf` is the fewest cases in two of each test's branches."""

    def __init__(self, rows: Rows, y: Array, max_depth: int | None, min_leaf: int, counted: bool) -> None:
        super().__init__(rows, y, max_depth, min_leaf, counted)
        self._cases = Cases(weight_of_one=1.0 if counted else WEIGHT_SCALE / len(rows), fewest=int(min_leaf))
        self._in_average = columns_in_average(self._training.n_bins, self._training.nominal, len(rows))
        self._draft = empty_draft(len(rows))

    def _tree(self, weights: Array) -> Array:
        draft = self._draft
        n_nodes = grow(
            draft,
            self._training,
            weights,
            self._counted,
            self._cases,
            self._limits.max_depth,
            self._in_average,
            self._workspace,
        )
        collapse(draft, n_nodes, self._cases.weight_of_one)
        prune(draft, self._training, n_nodes, self._cases.weight_of_one)
        return finished(draft, n_nodes)
