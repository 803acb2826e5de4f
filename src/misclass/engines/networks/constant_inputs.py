"""Tiles without their constant inputs, for training that may take the rows in any order.

An input that has the same value in all rows of a tile only shifts the first layer's biases, so the tile can leave it
out. Rows that have their zeros in the same inputs are put side by side. In a large table, that makes most one-hot
inputs constant within a tile.
"""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.networks.backpropagation import NetworkWorkspace, add_gradient
from misclass.engines.networks.model import Examples
from misclass.engines.networks.tiles import Tiles, aligned_zeros, make_tiles

_PATTERN_BITS = 63
_SAMPLE_ROWS = 2000  # from which the inputs of the pattern are chosen
_FEWEST_TILES = 2  # fewer have too few constant inputs to pay for the search


class NarrowTiles(NamedTuple):
    """Tiles that hold only their varying inputs, and then a column of ones."""

    tiles: Tiles
    constant: Array  # [tile, input]: the constant values, 0 for a varying input, and last 1 for the bias


def make_narrow_tiles(examples: Examples, rows_per_tile: int) -> NarrowTiles:
    """Order the examples by their patterns of zeros, and cut them into tiles."""
    x = examples.x
    if len(x) < _FEWEST_TILES * rows_per_tile:
        tiles = make_tiles(examples, rows_per_tile)
        return NarrowTiles(tiles, np.zeros(tiles.inputs.shape, np.float32))

    order = np.argsort(_encode_zero_patterns(x, _choose_pattern_inputs(x)), kind="stable")
    first_rows = x[order[::rows_per_tile]]
    varies = _differs_from_first(x, order, first_rows, rows_per_tile)
    bias = np.ones(len(varies), bool)
    constant = np.column_stack([np.where(varies, 0, first_rows), bias]).astype(np.float32)
    is_held = np.column_stack([varies, bias])
    widths = is_held.sum(axis=1)

    without_inputs = make_tiles(Examples(x[:, :0], examples.targets[order], examples.weight[order]), rows_per_tile)
    n_tiles, _, tile_size = without_inputs.x.shape
    tiles = without_inputs._replace(
        x=aligned_zeros(n_tiles, widths.max(), tile_size),
        inputs=np.argsort(~is_held, axis=1, kind="stable"),
        widths=widths,
    )
    _copy_varying(x, order, tiles)
    return NarrowTiles(tiles, constant)


def _choose_pattern_inputs(x: Array) -> Array:
    """The inputs that are zero in nearest to half of the rows, the nearest first."""
    share_of_zeros = (x[:: 1 + len(x) // _SAMPLE_ROWS] == 0).mean(axis=0)
    return np.argsort(abs(share_of_zeros - 0.5), kind="stable")[:_PATTERN_BITS]


@kernel
def _encode_zero_patterns(x: Array, inputs: Array) -> Array:
    """A number for each row, with a bit for each of these inputs that is set where it is zero."""
    patterns = np.empty(len(x), np.int64)
    for row in range(len(x)):
        pattern = 0
        for column in inputs:
            pattern = 2 * pattern + (x[row, np.uint64(column)] == 0)
        patterns[row] = pattern
    return patterns


@kernel
def _differs_from_first(x: Array, order: Array, first_rows: Array, rows_per_tile: int) -> Array:
    """Say for each tile and input whether any row differs there from the tile's first."""
    differs = np.zeros(first_rows.shape, np.bool_)
    for position, row in enumerate(order):
        tile = position // rows_per_tile
        for column in range(x.shape[1]):
            differs[tile, column] |= x[row, column] != first_rows[tile, column]
    return differs


@kernel
def _copy_varying(x: Array, order: Array, tiles: Tiles) -> None:
    for tile, width in enumerate(tiles.widths):
        first_row = tile * tiles.rows_per_tile
        for row_in_tile, row in enumerate(order[first_row : first_row + tiles.rows_per_tile]):
            for column in range(width - 1):
                tiles.x[tile, column, row_in_tile] = x[row, np.uint64(tiles.inputs[tile, column])]
        tiles.x[tile, width - 1] = 1


@kernel(fastmath=True, allocates=False)
def _dot(one: Array, other: Array) -> np.float32:
    total = np.float32(0)
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@kernel(error_model="numpy")
def add_whole_gradient(gradient: Array, weights: Array, narrow: NarrowTiles, workspace: NetworkWorkspace) -> None:
    """Add the gradient of all rows' summed, weighted loss."""
    tiles = narrow.tiles
    n_units = workspace.n_units[0]
    full_width = narrow.constant.shape[1]
    shifted_weights = weights.copy()
    first_layer = weights[: n_units * full_width].reshape(n_units, full_width)
    shifted_layer = shifted_weights[: first_layer.size].reshape(first_layer.shape)
    layer_gradient = gradient[: first_layer.size].reshape(first_layer.shape)
    earlier_gradient = np.empty(n_units, np.float32)  # of the biases

    for tile, width in enumerate(tiles.widths):
        if width == full_width:
            add_gradient(gradient, weights, tiles, tile, workspace)
            continue

        constant = narrow.constant[tile]
        for unit in range(n_units):
            shifted_layer[unit, -1] = _dot(first_layer[unit], constant)
            earlier_gradient[unit] = layer_gradient[unit, -1]
            layer_gradient[unit, -1] = 0
        add_gradient(gradient, shifted_weights, tiles, tile, workspace)

        # A constant input's gradient is its value times that of the bias.
        for unit in range(n_units):
            bias_gradient = layer_gradient[unit, -1]
            layer_gradient[unit, -1] = earlier_gradient[unit]
            for column in range(full_width):
                layer_gradient[unit, column] += bias_gradient * constant[column]
