"""Breiman's waveform problem: each class mixes two of three triangular waves, plus noise."""

import numpy as np
import pandas as pd

_WAVES = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
_PAIRS = np.array([[0, 1], [0, 2], [1, 2]])


def waveform(rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """Fresh rows, with classes as equal in size as `rows` allows."""
    classes = rng.permutation(np.arange(rows) % 3)
    mix = rng.random((rows, 1))
    first, second = _WAVES[_PAIRS[classes].T]
    values = mix * first + (1 - mix) * second + rng.standard_normal((rows, 21))
    return pd.DataFrame(values, columns=[f"x{i}" for i in range(1, 22)]), pd.Series(classes.astype(str), name="class")
