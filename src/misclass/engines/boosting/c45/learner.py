"""The C4.5 tree as a learner for the boosting loop."""

from misclass._utils.arrays import Array
from misclass.data.rows import Rows
from misclass.engines.boosting.c45.draft import finish_tree, make_draft
from misclass.engines.boosting.c45.grower import grow
from misclass.engines.boosting.c45.pruning import collapse, prune
from misclass.engines.boosting.c45.selection import CaseCounting, mark_averaged_columns
from misclass.engines.boosting.histograms import WEIGHT_SCALE
from misclass.engines.boosting.trees import TreeLearner


class C45Learner(TreeLearner):
    """A `TreeLearner` whose trees are C4.5's. `min_leaf` is the fewest cases in two of each test's branches."""

    def __init__(self, rows: Rows, y: Array, max_depth: int | None, min_leaf: int, counted: bool) -> None:
        super().__init__(rows, y, max_depth, min_leaf, counted)
        self._cases = CaseCounting(weight_of_one=1.0 if counted else WEIGHT_SCALE / len(rows), fewest=int(min_leaf))
        self._in_average = mark_averaged_columns(self._training.n_bins, self._training.nominal, len(rows))
        self._draft = make_draft(len(rows))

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
        return finish_tree(draft, n_nodes)
