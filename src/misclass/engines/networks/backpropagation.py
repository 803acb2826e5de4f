"""The fused engine's gradient. `stacked.compute_gradients` states the same in a few lines of torch.

A unit's *sum* is its weighted input, its *value* is the activation of that, and its *delta* is the loss's derivative by
its sum. All three are indexed `[unit, row]` within one tile. The weights of all layers lie end to end in one array.
"""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.networks.model import LOSSES, SATURATION, NetworkSettings
from misclass.engines.networks.products import add_outer_products, multiply
from misclass.engines.networks.tiles import Tiles, aligned_zeros, round_up_rows
from misclass.engines.simd import (
    LANES,
    Vector,
    broadcast,
    exp,
    load,
    logistic,
    maximum,
    minimum,
    multiply_add,
    store,
    where_greater,
)

_SQUARED = LOSSES.index("squared")
_CROSS_ENTROPY = LOSSES.index("cross-entropy")


class NetworkWorkspace(NamedTuple):
    """A network's shape in numbers that a kernel can read, and the buffers for its pass over one tile."""

    n_units: Array  # [layer]
    unit_offsets: Array  # [layer, unit]: where its weights start
    input_offsets: Array  # 0, 1, 2 and so on
    relu: bool  # else the hidden units are logistic
    loss: int  # its index in `LOSSES`
    values: Array  # [layer, unit, row]; after a layer's units comes one that stays 1, for the next layer's biases
    deltas: Array  # [layer, unit, row]


def make_workspace(tiles: Tiles, settings: NetworkSettings) -> NetworkWorkspace:
    """Make the workspace of a network that learns from these tiles."""
    _, n_outputs, tile_size = tiles.targets.shape
    n_units = np.array([*settings.hidden, n_outputs])
    weights_per_unit = np.append(tiles.inputs.max(), settings.hidden).astype(np.int64) + 1
    layer_sizes = n_units * weights_per_unit
    layer_offsets = np.cumsum(layer_sizes) - layer_sizes
    numbers = np.arange(n_units.max() + 1)

    values, deltas = aligned_zeros(2, len(n_units), len(numbers), tile_size)
    values[:] = 1
    return NetworkWorkspace(
        n_units=n_units,
        unit_offsets=layer_offsets[:, None] + np.outer(weights_per_unit, numbers),
        input_offsets=numbers,
        relu=settings.activation == "relu",
        loss=LOSSES.index(settings.loss),
        values=values,
        deltas=deltas,
    )


@kernel(error_model="numpy", allocates=False)
def add_gradient(gradient: Array, weights: Array, tiles: Tiles, tile: int, workspace: NetworkWorkspace) -> None:
    """Add the gradient of one tile's summed, weighted loss to `gradient`, which is laid out like `weights`."""
    n_units, unit_offsets, all_inputs, relu, loss, values, deltas = workspace
    output_layer = len(n_units) - 1
    n_rows = round_up_rows(min(tiles.rows_per_tile, tiles.n_rows - tile * tiles.rows_per_tile))

    def inputs_of(layer: int) -> tuple[Array, Array]:
        if layer == 0:
            return tiles.x[tile, : tiles.widths[tile]], tiles.inputs[tile]
        return values[layer - 1, : n_units[layer - 1] + 1], all_inputs

    # Forward. The output layer's sums go where their deltas will replace them.
    for layer in range(output_layer + 1):
        inputs, input_offsets = inputs_of(layer)
        sums = deltas[layer, : n_units[layer]] if layer == output_layer else values[layer, : n_units[layer]]
        multiply(weights, unit_offsets[layer], input_offsets, inputs, sums, n_rows)
        if layer < output_layer:
            _activate(sums, relu, n_rows)

    output_sums = deltas[output_layer, : n_units[output_layer]]
    if loss == _SQUARED:
        _squared_error_deltas(output_sums, tiles.targets[tile], tiles.weight[tile], n_rows)
    else:
        _softmax_deltas(output_sums, tiles.targets[tile], tiles.weight[tile], loss, n_rows)

    # Backward.
    for layer in range(output_layer, -1, -1):
        inputs, input_offsets = inputs_of(layer)
        layer_deltas = deltas[layer, : n_units[layer]]
        add_outer_products(gradient, unit_offsets[layer], input_offsets, layer_deltas, inputs, n_rows)
        if layer > 0:
            deltas_below = deltas[layer - 1, : n_units[layer - 1]]
            multiply(weights, input_offsets, unit_offsets[layer], layer_deltas, deltas_below, n_rows)
            _multiply_by_slopes(deltas_below, inputs, relu, n_rows)


@kernel(allocates=False)
def _activate(sums: Array, relu: bool | np.bool_, n_rows: int) -> None:
    """Replace each sum z with max(z, 0) or, if not `relu`, with 1 / (1 + exp(-z))."""
    n_units, tile_size = sums.shape

    for unit in range(n_units):
        for offset in range(unit * tile_size, unit * tile_size + n_rows, LANES):
            z = load(sums, offset)
            store(sums, offset, z * _relu_slope(z) if relu else _clipped_logistic(z))


@kernel(inline="always")
def _clipped_logistic(z: Vector) -> Vector:
    return logistic(minimum(maximum(z, broadcast(-SATURATION)), broadcast(SATURATION)))


@kernel(allocates=False)
def _multiply_by_slopes(deltas: Array, values: Array, relu: bool, n_rows: int) -> None:
    """Multiply each delta by the activation's slope: 1 or 0 for `relu`, and else value * (1 - value)."""
    n_units, tile_size = deltas.shape

    for unit in range(n_units):
        for offset in range(unit * tile_size, unit * tile_size + n_rows, LANES):
            value = load(values, offset)
            slope = _relu_slope(value) if relu else value - value * value
            store(deltas, offset, load(deltas, offset) * slope)


@kernel(inline="always")
def _relu_slope(z: Vector) -> Vector:
    """Give 1 or 0 to multiply by. Selecting instead would compile to a masked store, which is slow on some CPUs."""
    return where_greater(z, broadcast(0.0), broadcast(1.0), broadcast(0.0))


@kernel(allocates=False)
def _squared_error_deltas(sums: Array, targets: Array, weight: Array, n_rows: int) -> None:
    """Replace each sum with weight * (output - target) * output * (1 - output), for logistic outputs."""
    n_units, tile_size = sums.shape
    _activate(sums, relu=np.bool_(False), n_rows=n_rows)  # a bare False would compile a second copy

    for unit in range(n_units):
        for row in range(0, n_rows, LANES):
            offset = unit * tile_size + row
            output = load(sums, offset)
            error = output - load(targets, offset)
            store(sums, offset, load(weight, row) * error * (output - output * output))


@kernel(allocates=False)
def _softmax_deltas(sums: Array, targets: Array, weight: Array, loss: int, n_rows: int) -> None:
    """Replace each sum with its delta, for softmax outputs.

    That is weight * (output - target) for the cross-entropy, and weight * output * (cost - expected cost) where the
    targets are costs.
    """
    tile_size = sums.shape[1]

    for row in range(0, n_rows, LANES):
        offsets_of_units = range(row, sums.size, tile_size)

        largest_sum = load(sums, row)
        for offset in offsets_of_units:
            largest_sum = maximum(load(sums, offset), largest_sum)

        total_power = broadcast(0.0)
        total_power_by_cost = broadcast(0.0)
        for offset in offsets_of_units:
            power = exp(maximum(load(sums, offset) - largest_sum, broadcast(-SATURATION)))
            total_power = total_power + power
            total_power_by_cost = multiply_add(power, load(targets, offset), total_power_by_cost)
            store(sums, offset, power)

        row_weight = load(weight, row)
        for offset in offsets_of_units:
            output = load(sums, offset) / total_power
            target = load(targets, offset)
            if loss == _CROSS_ENTROPY:
                delta = output - target
            else:
                expected_cost = total_power_by_cost / total_power
                delta = output * (target - expected_cost)
            store(sums, offset, row_weight * delta)
