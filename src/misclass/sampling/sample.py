"""The sizes that the samplers aim at, what they return, and plain over-sampling."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from misclass.arrays import Array
from misclass.features.rows import Rows

_SLACK = 1 + Fraction(1, 10**12)  # 0.3 / 0.1 must be 3, as 30 / 10 is
_MOST = 2**53


@dataclass
class Synthetic:
    """Rows that SMOTE made."""

    x: Array
    parents: Array  # the row that each was made from
    donors: Array  # for each nominal column, the row whose category it took
    copies: Array  # how many rows each stands for; above 1 only when the cap on rows is reached


@dataclass
class Sample:
    """How many times each training row is used, and any new rows."""

    copies: Array
    synthetic: Synthetic | None = None


def target_sizes(counts: Array, costs: Array, grow: bool) -> Array:
    """N*_k = floor(Cost[k] / Cost[L] * N_L), where L is the class that keeps its size."""
    rates = [Fraction(cost) / int(count) for cost, count in zip(costs, counts, strict=True) if count]
    rate = min(rates) if grow else max(rates)
    sizes = np.array([min(max(math.floor(Fraction(cost) / rate * _SLACK), 1), _MOST) for cost in costs])
    return np.maximum(sizes, counts) * (counts > 0) if grow else np.minimum(sizes, counts)


def over_sample(rows: Rows, costs: Array, rng: np.random.Generator) -> Sample:
    """Draw each class's extra rows from it with replacement."""
    counts, copies = rows.counts(), np.ones(len(rows), np.int64)
    for k, extra in enumerate(target_sizes(counts, costs, grow=True) - counts):
        if extra:
            copies[rows.y == k] += rng.multinomial(extra, np.full(counts[k], 1 / counts[k]))
    return Sample(copies)
