"""The root's histogram, carried from one round of boosting to the next.

A round multiplies the weights of most rows by one factor, and a tree does not depend on the scale of its weights.
So the weights are rescaled until those rows have their old tallies again, and only the other rows are read.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.histograms import ADD, WEIGHT_SCALE, BinnedRows, add_rows, make_histograms

_N_PROBES = 31

# The scale mostly grows from round to round. It is reset before it overflows a tally or loses too many digits.
_FRESH_SCALE = WEIGHT_SCALE / 16
_LEAST_SCALE = WEIGHT_SCALE / 64


class CarriedRoot(NamedTuple):
    """What is kept of the last tree's root."""

    histogram: Array
    tallies: Array  # of each row, as the histogram has it
    probes: Array  # the scaled weights of a few rows, evenly spaced


def make_empty_root(n_rows: int, n_columns: int) -> CarriedRoot:
    """Make the root that comes before the first tree."""
    [histogram] = make_histograms(1, n_columns)
    return CarriedRoot(histogram, np.zeros(n_rows, np.int64), np.zeros(_N_PROBES))


@kernel(error_model="numpy")
def choose_scale(root: CarriedRoot, weights: Array) -> float:
    """Choose the factor that turns weights into tallies, so that most rows keep the ones that they have."""
    probed = weights[np.arange(_N_PROBES) * len(weights) // _N_PROBES]
    scale = float(np.median(root.probes / probed))
    if not _LEAST_SCALE <= scale <= WEIGHT_SCALE:
        scale = _FRESH_SCALE
    root.probes[:] = probed * scale
    return scale


@kernel
def carry_over(root: CarriedRoot, training: BinnedRows, histogram: Array) -> None:
    """Bring the root up to date with the rows' tallies, and copy its histogram."""
    changes = np.empty_like(root.tallies)
    changed_rows = np.empty(len(changes), np.uint32)
    n_changed = 0
    for row, tally in enumerate(training.tallies):
        changes[row] = tally - root.tallies[row]
        root.tallies[row] = tally
        changed_rows[uint64(n_changed)] = row
        n_changed += changes[row] != 0

    as_rows = BinnedRows(training.bins, training.y, changes, training.n_bins, training.nominal)
    add_rows(root.histogram, as_rows, changed_rows[:n_changed], ADD)

    source, target = root.histogram.reshape(-1), histogram.reshape(-1)
    for cell in range(len(source)):  # numba copies a slice far more slowly
        target[cell] = source[cell]
