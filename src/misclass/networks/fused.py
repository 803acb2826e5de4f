"""The CPU engine: a network's whole training in one compiled call.

It computes what `stacked.py` states in torch, in 32-bit floats. The optimisers are here, the gradient is in
`backpropagation.py`, and the layout of the rows is in `tiles.py` and `steady_inputs.py`.
"""

import numpy as np
from numpy import float32

from misclass.arrays import Array
from misclass.compiling import kernel
from misclass.networks import model
from misclass.networks.backpropagation import Workspace, add_gradient, workspace_for
from misclass.networks.model import RpropRule, Settings, Start
from misclass.networks.products import ROWS_AT_ONCE
from misclass.networks.steady_inputs import NarrowTiles, add_whole_gradient, narrow_tiles
from misclass.networks.tiles import Tiles, tiled

_RPROP_TILE_SIZE = 15 * ROWS_AT_ONCE
_SMALLEST_GRADIENT = 1e-15  # Adam's means for dead units would else fill with denormal floats, which are slow


def train(start: Start, settings: Settings) -> list[Array]:
    """Train one network, and give its layers."""
    weights = np.concatenate([layer.ravel() for layer in start.layers])
    decay = np.concatenate([_decay_of(layer, settings).ravel() for layer in start.layers])

    if settings.optimiser == "adam":
        tiles = tiled(start.examples, rows_per_tile=settings.batch)
        _adam(weights, decay, tiles, workspace_for(tiles, settings), start.batch_order, float(settings.step))
    else:
        narrow = narrow_tiles(start.examples, _RPROP_TILE_SIZE)
        workspace = workspace_for(narrow.tiles, settings)
        _rprop(weights, decay, narrow, workspace, settings.epochs, float(settings.step), settings.rprop)

    layer_ends = np.cumsum([layer.size for layer in start.layers])
    flat_layers = np.split(weights, layer_ends[:-1])
    return [flat.reshape(layer.shape) for flat, layer in zip(flat_layers, start.layers, strict=True)]


def _decay_of(layer: Array, settings: Settings) -> Array:
    """The weight decay of each of a layer's entries, which is zero for the biases."""
    decay = np.full_like(layer, settings.weight_decay)
    decay[:, -1] = 0
    return decay


@kernel(error_model="numpy")
def _rprop(
    weights: Array,
    decay: Array,
    rows: NarrowTiles,
    workspace: Workspace,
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
    weights: Array, decay: Array, batches: Tiles, workspace: Workspace, batch_order: Array, first_rate: float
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
