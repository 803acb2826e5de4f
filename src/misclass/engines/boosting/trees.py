"""A two-class entropy tree on binned rows, as a learner for the boosting loop."""

from collections.abc import Sequence

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.size_limits import require_at_most
from misclass.data.rows import Rows
from misclass.engines.boosting.bins import Bins
from misclass.engines.boosting.grower import GrowthLimits, TreeSetup, box_setup, count_histograms, grow
from misclass.engines.boosting.histograms import MOST_ROWS, BinnedRows
from misclass.engines.boosting.root_histogram import make_empty_root
from misclass.engines.boosting.splits import SplitWorkspace, make_workspace
from misclass.engines.boosting.votes import predict_votes


class TreeLearner:
    """Grows trees on one set of rows, which is binned once.

    Parameters
    ----------
    rows : Rows
        The training rows.
    y : ndarray of shape (n_rows,)
        1 for a positive row and 0 for a negative one.
    max_depth : int or None
        The most splits from the root to a leaf; None sets no limit.
    min_leaf : int
        The fewest rows in a leaf.
    counted : bool
        Whether the learner will be given how often each row was drawn, instead of weights that sum to 1.

    Attributes
    ----------
    inputs : Bins
        Turns rows into what `predict_votes` takes.
    task : tuple
        A key for sharing work: learners on these rows with equal keys grow the same trees from the same weights.
    """

    def __init__(self, rows: Rows, y: Array, max_depth: int | None, min_leaf: int, counted: bool) -> None:
        require_at_most(len(rows), MOST_ROWS, "rows for the built-in tree", "Use a sample.")
        self.inputs = rows.remember("bins", lambda: Bins.learn(rows))
        self._bins = rows.remember("binned", lambda: self.inputs.of(rows.x))

        self._counted = counted
        self._limits = GrowthLimits(int(max_depth or len(rows)), int(min_leaf))
        self.task = (type(self).__name__, self._limits, counted, y.tobytes())

        def set_up() -> tuple[BinnedRows, SplitWorkspace, Sequence[TreeSetup]]:
            training = BinnedRows(
                bins=rows.remember("binned by row", lambda: np.ascontiguousarray(self._bins.T)),
                y=y,
                tallies=np.empty(len(y), np.int64),
                n_bins=self.inputs.sizes(),
                nominal=rows.levels > 0,
            )
            workspace = make_workspace(rows.x.shape[1], count_histograms(len(rows), self._limits))
            setup = TreeSetup(training, counted, self._limits, workspace, make_empty_root(*rows.x.shape))
            return training, workspace, box_setup(setup)

        # With counts, no state is carried from tree to tree, so all ensembles on these rows can share one setup.
        self._training, self._workspace, self._setup = rows.remember(self.task, set_up) if counted else set_up()
        self._rows = rows
        self._is_first_sample = counted

    def __call__(self, weights: Array) -> tuple[Array, Array]:
        """Grow a tree for these counts or weights, and give it with its votes on all the rows."""
        if self._is_first_sample:  # all rules and costs draw the same first sample, and so share its tree
            self._is_first_sample = False
            return self._rows.remember((self.task, weights.tobytes()), lambda: self(weights))
        tree = self._tree(weights)
        return tree, predict_votes(tree, self._bins)

    def _tree(self, weights: Array) -> Array:
        return grow(self._setup, weights)
