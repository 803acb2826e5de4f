"""Breiman's waveform problem: each class mixes two of three triangular waves, plus noise."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array

_POINTS = range(1, 22)  # where the waves are measured; each point is a column
_WAVE_HEIGHT = 6
# For each class, the points at which its two waves peak.
_PEAKS_BY_CLASS = [(7, 15), (7, 11), (15, 11)]


def waveform(rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """Generate fresh rows.

    Parameters
    ----------
    rows : int
        How many. The three classes are as equal in size as this allows.
    rng : Generator
        The source of randomness.

    Returns
    -------
    X : DataFrame
        The columns ``x1`` to ``x21``.
    y : Series
        The classes ``"0"``, ``"1"`` and ``"2"``.
    """
    classes = rng.permutation(np.arange(rows) % len(_PEAKS_BY_CLASS))
    first_peaks, second_peaks = np.array(_PEAKS_BY_CLASS)[classes].T

    first_share = rng.random((rows, 1))
    signal = first_share * _triangles(first_peaks) + (1 - first_share) * _triangles(second_peaks)
    noise = rng.standard_normal(signal.shape)

    X = pd.DataFrame(signal + noise, columns=[f"x{point}" for point in _POINTS])
    y = pd.Series(classes.astype(str), name="class")
    return X, y


def _triangles(peaks: Array) -> Array:
    """Give a row for each peak: a wave that falls by 1 with each point away from it, down to 0."""
    distances = np.abs(np.array(_POINTS) - peaks[:, np.newaxis])
    return np.maximum(_WAVE_HEIGHT - distances, 0)
