"""The random weights that training starts from. A layer has a row for each unit, whose last entry is the bias."""

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel

_OVERLAP = 0.7  # Nguyen and Widrow's factor, by which neighbouring units share part of their ranges
_ACTIVE_SUMS = 4  # a logistic unit responds to sums within plus or minus this
_NARROWEST_RANGE = 1e-15  # an input with less counts as constant, since its weights could overflow 32 bits


def draw_uniform_layer(n_units: int, n_inputs: int, rng: np.random.Generator) -> Array:
    """Draw uniform weights and biases, which are smaller for a unit with more inputs."""
    return rng.uniform(-1, 1, (n_units, n_inputs + 1)) / n_inputs**0.5


@kernel
def find_ranges(x: Array) -> tuple[Array, Array]:
    """Give each column's lowest and highest value. NumPy is slow at that for many short rows."""
    lowest = x[0].copy()
    highest = x[0].copy()
    for row in range(len(x)):
        for column in range(x.shape[1]):
            lowest[column] = min(lowest[column], x[row, column])
            highest[column] = max(highest[column], x[row, column])
    return lowest.astype(np.float64), highest.astype(np.float64)


def draw_nguyen_widrow_layer(n_units: int, lowest: Array, highest: Array, rng: np.random.Generator) -> Array:
    """Draw a layer of logistic units whose active regions are spread over the inputs' ranges, as MATLAB's `initnw`.

    Parameters
    ----------
    n_units : int
        The size of the layer.
    lowest, highest : ndarray of shape (n_inputs,)
        The range of each input. A constant input gets no weight.
    rng : numpy.random.Generator
        The source of the directions.

    Returns
    -------
    ndarray of shape (n_units, n_inputs + 1)
        The layer.
    """
    layer = np.zeros((n_units, len(lowest) + 1))
    varying = np.flatnonzero(highest - lowest > _NARROWEST_RANGE)
    if not len(varying):
        return layer

    # For inputs from -1 to 1: weights of one length in random directions, and evenly spaced biases.
    length = _ACTIVE_SUMS * _OVERLAP * n_units ** (1 / len(varying))
    directions = rng.uniform(-1, 1, (n_units, len(varying)))
    weights = length * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    spacing = np.linspace(-1, 1, n_units) if n_units > 1 else np.zeros(1)
    biases = length * spacing * np.sign(weights[:, 0])

    # The same sums from inputs in their real ranges.
    half_widths = (highest - lowest)[varying] / 2
    middles = (highest + lowest)[varying] / 2
    layer[:, varying] = weights / half_widths
    layer[:, -1] = biases - (weights / half_widths) @ middles
    return layer
