"""The CPU engine: a network's whole training in one compiled call.

It computes what `stacked.py` states in torch, in 32-bit floats. The optimisers are here, the gradient is in
`backpropagation.py`, and the layout of the rows is in `tiles.py` and `constant_inputs.py`.
"""

import numpy as np
from numpy import float32

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.networks import model
from misclass.engines.networks.backpropagation import NetworkWorkspace, add_gradient, make_workspace
from misclass.engines.networks.constant_inputs import NarrowTiles, add_whole_gradient, make_narrow_tiles
from misclass.engines.networks.model import NetworkSettings, RpropRule, TrainingStart
from misclass.engines.networks.products import ROWS_AT_ONCE
from misclass.engines.networks.tiles import Tiles, make_tiles

_RPROP_TILE_SIZE = 15 * ROWS_AT_ONCE
_SMALLEST_GRADIENT = 1e-15  # Adam's means for dead units would otherwise fill with denormal floats, which are slow


def train(start: TrainingStart, settings: NetworkSettings) -> list[Array]:
    """Train one network, and give its layers."""
    weights = np.concatenate([layer.ravel() for layer in start.layers])
    decay = np.concatenate([_decay_of(layer, settings).ravel() for layer in start.layers])

    if settings.optimiser == "adam":
        tiles = make_tiles(start.examples, rows_per_tile=settings.batch)
        _adam(weights, decay, tiles, make_workspace(tiles, settings), start.batch_order, float(settings.step))
    else:
        narrow = make_narrow_tiles(start.examples, _RPROP_TILE_SIZE)
        workspace = make_workspace(narrow.tiles, settings)
        _rprop(weights, decay, narrow, workspace, settings.epochs, float(settings.step), settings.rprop)

    layer_ends = np.cumsum([layer.size for layer in start.layers])
    flat_layers = np.split(weights, layer_ends[:-1])
    return [flat.reshape(layer.shape) for flat, layer in zip(flat_layers, start.layers, strict=True)]


def _decay_of(layer: Array, settings: NetworkSettings) -> Array:
    """The weight decay of each of a layer's entries, which is zero for the biases."""
    decay = np.full_like(layer, settings.weight_decay)
    decay[:, -1] = 0
    return decay


@kernel(error_model="numpy")
def _rprop(
    weights: Array,
    decay: Array,
    rows: NarrowTiles,
    workspace: NetworkWorkspace,
    epochs: int,
    first_step: float,
    rule: RpropRule,
) -> None:
    """Train `weights` in place. Each epoch, each weight takes a step of its own size against its gradient's sign."""
    gradient = np.zeros_like(weights)
    last_signs = np.zeros_like(weights)
    step_sizes = np.full_like(weights, first_step)
    row_share = float32(1 / rows.tiles.n_rows)
    n_outputs = workspace.n_units[-1]

    for _ in range(epochs):
        gradient[:] = 0
        add_whole_gradient(gradient, weights, rows, workspace)
        for i in range(len(weights)):
            gradient[i] = gradient[i] * row_share + decay[i] * weights[i]
        if _is_shorter(gradient, rule.negligible_gradient * n_outputs / 2):
            return

        for i in range(len(weights)):
            sign = float32(gradient[i] > 0) - float32(gradient[i] < 0)
            agreement = sign * last_signs[i]

            step_size = step_sizes[i]
            if agreement > 0:
                step_size *= float32(model.RPROP_GROWTH)
            elif agreement < 0:
                step_size *= float32(model.RPROP_SHRINKAGE)
                if rule.rests:
                    sign = float32(0)
            step_size = min(max(step_size, float32(rule.smallest_step)), float32(model.RPROP_LARGEST_STEP))

            weights[i] -= sign * step_size
            step_sizes[i] = step_size
            last_signs[i] = sign


@kernel(inline="always")
def _is_shorter(vector: Array, length: float) -> bool:
    """Whether a vector's norm is below `length`. Its first few entries mostly show that it is not."""
    sum_of_squares = 0.0
    for entry in vector:
        sum_of_squares += np.float64(entry) ** 2
        if sum_of_squares >= length**2:
            return False
    return True


@kernel(error_model="numpy")
def _adam(
    weights: Array, decay: Array, batches: Tiles, workspace: NetworkWorkspace, batch_order: Array, first_rate: float
) -> None:
    """Train `weights` in place. Each batch moves a weight by its mean gradient over its root mean square gradient."""
    summed_gradient = np.zeros_like(weights)
    means = np.zeros_like(weights)
    mean_squares = np.zeros_like(weights)
    row_share = float32(len(batches.x) / batches.n_rows)  # the same in a short last batch, so all rows count alike
    n_steps = len(batch_order)

    for step in range(n_steps):
        summed_gradient[:] = 0
        add_gradient(summed_gradient, weights, batches, batch_order[step], workspace)

        # The running means start at zero, so they are scaled up in the early steps.
        rate = first_rate * (1 - step / n_steps)
        corrected_rate = float32(rate / (1 - model.ADAM_MEAN_DECAY ** (step + 1)))
        square_correction = float32(1 / (1 - model.ADAM_SQUARE_DECAY ** (step + 1)))

        for i in range(len(weights)):
            gradient = summed_gradient[i] * row_share + decay[i] * weights[i]
            gradient = gradient if abs(gradient) > float32(_SMALLEST_GRADIENT) else float32(_SMALLEST_GRADIENT)

            means[i] += float32(1 - model.ADAM_MEAN_DECAY) * (gradient - means[i])
            mean_squares[i] += float32(1 - model.ADAM_SQUARE_DECAY) * (gradient * gradient - mean_squares[i])
            root_mean_square = np.sqrt(mean_squares[i] * square_correction)
            weights[i] -= corrected_rate * means[i] / (root_mean_square + float32(model.ADAM_EPSILON))
