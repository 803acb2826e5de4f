"""The fused engine's layout of the training rows.

The rows are cut into tiles, which are small enough to stay in the processor's cache from the forward pass to the
gradient. A tile is indexed `[column, row]`, so that a vector holds one column of eight rows.
"""

import math
from typing import NamedTuple

import numpy as np

from misclass.arrays import Array
from misclass.compiling import kernel
from misclass.networks.model import Examples

_CACHE_LINE_BYTES = 64
_FLOAT_BYTES = 4


class Tiles(NamedTuple):
    """Examples, indexed `[tile, column, row]`. The last tile is filled up with rows of weight zero."""

    x: Array  # with a last column of ones, which the biases multiply
    targets: Array
    weight: Array
    n_rows: int  # without the filling


def tiled(examples: Examples, tile_size: int) -> Tiles:
    """Cut the examples into tiles of `tile_size` rows."""
    n_rows, n_inputs = examples.x.shape
    n_outputs = examples.targets.shape[1]
    n_tiles = math.ceil(n_rows / tile_size)

    tiles = Tiles(
        x=aligned_zeros(n_tiles, n_inputs + 1, tile_size),
        targets=aligned_zeros(n_tiles, n_outputs, tile_size),
        weight=aligned_zeros(n_tiles, 1, tile_size),
        n_rows=n_rows,
    )
    tiles.x[:, -1] = 1
    _copy_to_tiles(examples.x, tiles.x)
    _copy_to_tiles(examples.targets.astype(np.float32), tiles.targets)
    _copy_to_tiles(examples.weight[:, None], tiles.weight)
    return tiles


def aligned_zeros(*shape: int) -> Array:
    """Make an array of 32-bit zeros that starts a cache line, so that no vector straddles two lines."""
    size = math.prod(shape)
    buffer = np.zeros(size + _CACHE_LINE_BYTES // _FLOAT_BYTES, np.float32)
    bytes_to_next_line = -buffer.ctypes.data % _CACHE_LINE_BYTES
    start = bytes_to_next_line // _FLOAT_BYTES
    return buffer[start : start + size].reshape(shape)


@kernel
def _copy_to_tiles(table: Array, tiles: Array) -> None:
    """Set `tiles[tile, column, row] = table[tile * tile_size + row, column]`."""
    n_rows, n_columns = table.shape
    n_tiles, _, tile_size = tiles.shape
    for tile in range(n_tiles):
        first_row = tile * tile_size
        for row in range(min(tile_size, n_rows - first_row)):
            for column in range(n_columns):
                tiles[tile, column, row] = table[first_row + row, column]
