"""The fused engine's layout of the training rows.

The rows are cut into tiles, which are small enough to stay in the processor's cache from the forward pass to the
gradient. A tile is indexed `[column, row]`, so that a vector holds one column of several rows.
"""

import math
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.networks.model import Examples
from misclass.engines.networks.products import ROWS_AT_ONCE

_CACHE_LINE_BYTES = 64
_FLOAT_BYTES = 4


class Tiles(NamedTuple):
    """Examples, indexed `[tile, column, row]`. Tiles are filled up with rows of weight zero."""

    x: Array  # with a last column of ones, which the biases multiply
    inputs: Array  # [tile, column]: which of the network's inputs that is; a tile may leave some out
    widths: Array  # [tile]: how many columns it uses
    targets: Array
    weight: Array
    n_rows: int  # without the filling
    rows_per_tile: int  # likewise; the last may have fewer


def make_tiles(examples: Examples, rows_per_tile: int) -> Tiles:
    """Cut the examples into tiles."""
    n_rows, n_inputs = examples.x.shape
    n_outputs = examples.targets.shape[1]
    n_tiles = math.ceil(n_rows / rows_per_tile)
    tile_size = round_up_rows(rows_per_tile)

    tiles = Tiles(
        x=aligned_zeros(n_tiles, n_inputs + 1, tile_size),
        inputs=np.tile(np.arange(n_inputs + 1), (n_tiles, 1)),
        widths=np.full(n_tiles, n_inputs + 1),
        targets=aligned_zeros(n_tiles, n_outputs, tile_size),
        weight=aligned_zeros(n_tiles, 1, tile_size),
        n_rows=n_rows,
        rows_per_tile=rows_per_tile,
    )
    tiles.x[:, -1] = 1
    _copy_to_tiles(examples.x, tiles.x, rows_per_tile)
    _copy_to_tiles(examples.targets.astype(np.float32), tiles.targets, rows_per_tile)
    _copy_to_tiles(examples.weight[:, None], tiles.weight, rows_per_tile)
    return tiles


@kernel
def round_up_rows(n_rows: int) -> int:
    """Round a number of rows up to what the products take at once."""
    return (n_rows + ROWS_AT_ONCE - 1) // ROWS_AT_ONCE * ROWS_AT_ONCE


def aligned_zeros(*shape: int) -> Array:
    """Make an array of 32-bit zeros that starts a cache line, so that no vector straddles two lines."""
    size = math.prod(shape)
    buffer = np.zeros(size + _CACHE_LINE_BYTES // _FLOAT_BYTES, np.float32)
    bytes_to_next_line = -buffer.ctypes.data % _CACHE_LINE_BYTES
    start = bytes_to_next_line // _FLOAT_BYTES
    return buffer[start : start + size].reshape(shape)


@kernel
def _copy_to_tiles(table: Array, tiles: Array, rows_per_tile: int) -> None:
    """Set `tiles[tile, column, row] = table[tile * rows_per_tile + row, column]`."""
    n_rows, n_columns = table.shape
    for tile in range(len(tiles)):
        first_row = tile * rows_per_tile
        for row in range(min(rows_per_tile, n_rows - first_row)):
            for column in range(n_columns):
                tiles[tile, column, row] = table[first_row + row, column]
