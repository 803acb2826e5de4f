"""Tiles without their steady inputs, for training that may take the rows in any order.

An input is *steady* in a tile if all its rows have the same value. It then only shifts the first layer's biases, so the
tile can go through a narrower network. Rows that have their zeros in the same inputs are put side by side, which makes
most one-hot inputs steady in a large table.
"""

from typing import NamedTuple

import numpy as np

from misclass.arrays import Array
from misclass.compiling import kernel
from misclass.networks.backpropagation import Workspace, add_gradient
from misclass.networks.model import Examples
from misclass.networks.tiles import Tiles, aligned_zeros, tiled

_PATTERN_BITS = 63
_SAMPLE_ROWS = 2000  # from which the inputs of the pattern are chosen
_FEWEST_TILES = 4  # fewer have too few steady inputs to pay for the search
_ROWS_OF_NARROWING = 60  # narrowing the first layer takes as long as passing so many rows through it


class NarrowTiles(NamedTuple):
    """Tiles that hold their varying inputs, or all if few are steady, and then a column of ones."""

    tiles: Tiles
    varying: Array  # [tile, position]: the numbers of those inputs
    n_varying: Array  # [tile]
    steady: Array  # [tile, input]: the steady values, 0 for a varying input, and last 1 for the bias


def narrow_tiles(examples: Examples, rows_per_tile: int) -> NarrowTiles:
    """Order the examples by their patterns of zeros, and cut them into tiles."""
    x = examples.x
    if len(x) < _FEWEST_TILES * rows_per_tile:
        return _with_all_inputs(tiled(examples, rows_per_tile))

    order = np.argsort(_patterns(x, _most_telling_inputs(x)), kind="stable")
    first_rows = x[order[::rows_per_tile]]
    varies = _differs_from_first(x, order, first_rows, rows_per_tile)
    rows_saved = (~varies).mean(axis=1) * rows_per_tile
    varies[rows_saved < _ROWS_OF_NARROWING] = True
    varying = np.argsort(~varies, axis=1, kind="stable")
    n_varying = varies.sum(axis=1)
    steady = np.column_stack([np.where(varies, 0, first_rows), np.ones(len(varies))]).astype(np.float32)

    without_inputs = tiled(Examples(x[:, :0], examples.targets[order], examples.weight[order]), rows_per_tile)
    n_tiles, _, tile_size = without_inputs.x.shape
    tiles = without_inputs._replace(x=aligned_zeros(n_tiles, n_varying.max() + 1, tile_size))
    narrow = NarrowTiles(tiles, varying, n_varying, steady)
    _copy_varying(x, order, narrow)
    return narrow


def _with_all_inputs(tiles: Tiles) -> NarrowTiles:
    n_tiles, width, _ = tiles.x.shape
    unused = (n_tiles, width)
    return NarrowTiles(tiles, np.zeros(unused, np.int64), np.full(n_tiles, width - 1), np.zeros(unused, np.float32))


def _most_telling_inputs(x: Array) -> Array:
    """The inputs that are zero in nearest to half of the rows, the nearest first."""
    share_of_zeros = (x[:: 1 + len(x) // _SAMPLE_ROWS] == 0).mean(axis=0)
    return np.argsort(abs(share_of_zeros - 0.5), kind="stable")[:_PATTERN_BITS]


@kernel
def _patterns(x: Array, inputs: Array) -> Array:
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
def _copy_varying(x: Array, order: Array, narrow: NarrowTiles) -> None:
    tiles = narrow.tiles
    for position, row in enumerate(order):
        tile, row_in_tile = divmod(position, tiles.rows_per_tile)
        for column in range(narrow.n_varying[tile]):
            tiles.x[tile, column, row_in_tile] = x[row, np.uint64(narrow.varying[tile, column])]
        tiles.x[tile, narrow.n_varying[tile], row_in_tile] = 1


@kernel(fastmath=True, allocates=False)
def _dot(one: Array, other: Array) -> np.float32:
    total = np.float32(0)
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@kernel(error_model="numpy")
def add_whole_gradient(gradient: Array, weights: Array, narrow: NarrowTiles, workspace: Workspace) -> None:
    """Add the gradient of all rows' summed, weighted loss. `workspace.sizes[0]` is overwritten for each tile."""
    for tile, n_varying in enumerate(narrow.n_varying):
        workspace.sizes[0] = n_varying
        if n_varying + 1 == narrow.steady.shape[1]:
            add_gradient(gradient, weights, narrow.tiles, tile, workspace)
        else:
            _add_narrow_gradient(gradient, weights, narrow, tile, workspace)


@kernel(error_model="numpy")
def _add_narrow_gradient(gradient: Array, weights: Array, narrow: NarrowTiles, tile: int, workspace: Workspace) -> None:
    varying = narrow.varying[tile, : narrow.n_varying[tile]]
    steady = narrow.steady[tile]
    n_units = workspace.sizes[1]
    end = n_units * len(steady)  # of the first layer
    layer = weights[:end].reshape(n_units, -1)
    layer_gradient = gradient[:end].reshape(n_units, -1)

    # The narrow first layer ends where the full one does, so the later layers' weights and gradients stay in place.
    start = end - n_units * (len(varying) + 1)
    narrow_weights = weights.copy()
    narrow_gradient = np.zeros_like(gradient)
    narrow_layer = narrow_weights[start:end].reshape(n_units, -1)
    narrow_layer_gradient = narrow_gradient[start:end].reshape(n_units, -1)

    for unit in range(n_units):
        for position, column in enumerate(varying):
            narrow_layer[unit, position] = layer[unit, np.uint64(column)]
        narrow_layer[unit, -1] = _dot(layer[unit], steady)

    add_gradient(narrow_gradient[start:], narrow_weights[start:], narrow.tiles, tile, workspace)

    for unit in range(n_units):
        for position, column in enumerate(varying):
            layer_gradient[unit, np.uint64(column)] += narrow_layer_gradient[unit, position]
        bias_gradient = narrow_layer_gradient[unit, -1]
        for column in range(len(steady)):
            layer_gradient[unit, column] += bias_gradient * steady[column]
    for i in range(end, len(gradient)):
        gradient[i] += narrow_gradient[i]
