"""The two matrix products that take most of a network's training.

A product is fast when it does many multiplications for each number that it loads. So both work on a block of five
units by two vectors, whose ten running sums stay in the processor's vector registers while seven loads feed
ten multiplications. The five units are written out, since an array or a loop would put the sums in memory.

Where fewer than five units are left, the last one is repeated to fill the block.
"""

from typing import NamedTuple

import numpy as np

from misclass.arrays import Array
from misclass.compiling import kernel
from misclass.simd import LANES, Vector, broadcast, load, load_broadcast, multiply_add, store, sum_lanes

ROWS_AT_ONCE = 2 * LANES
_BLOCK_UNITS = 5


class _Pair(NamedTuple):
    first: Vector
    second: Vector


@kernel(inline="always")
def _add_product(sums: _Pair, factor: Vector, values: _Pair) -> _Pair:
    """Compute sums + factor * values."""
    return _Pair(multiply_add(factor, values.first, sums.first), multiply_add(factor, values.second, sums.second))


@kernel(inline="always")
def _store_pair(array: Array, offset: int, pair: _Pair) -> None:
    store(array, offset, pair.first)
    store(array, offset + LANES, pair.second)


@kernel
def multiply(
    weights: Array, unit_stride: int | np.int64, input_stride: int | np.int64, inputs: Array, out: Array, n_rows: int
) -> None:
    """Compute `out[:, :n_rows] = W @ inputs[:, :n_rows]`, where `n_rows` is a multiple of `ROWS_AT_ONCE`.

    `W[unit, input]` is `weights[unit * unit_stride + input * input_stride]`, so swapping the strides transposes it.
    A block is five units by two vectors of rows.
    """
    n_inputs, tile_size = inputs.shape
    last_unit = len(out) - 1
    zeros = _Pair(broadcast(0.0), broadcast(0.0))

    for unit0 in range(0, len(out), _BLOCK_UNITS):
        unit1 = min(unit0 + 1, last_unit)
        unit2 = min(unit0 + 2, last_unit)
        unit3 = min(unit0 + 3, last_unit)
        unit4 = min(unit0 + 4, last_unit)

        for row in range(0, n_rows, ROWS_AT_ONCE):
            sums0 = sums1 = sums2 = sums3 = sums4 = zeros
            for input_number in range(n_inputs):
                offset = input_number * tile_size + row
                values = _Pair(load(inputs, offset), load(inputs, offset + LANES))
                column = input_number * input_stride
                sums0 = _add_product(sums0, load_broadcast(weights, unit0 * unit_stride + column), values)
                sums1 = _add_product(sums1, load_broadcast(weights, unit1 * unit_stride + column), values)
                sums2 = _add_product(sums2, load_broadcast(weights, unit2 * unit_stride + column), values)
                sums3 = _add_product(sums3, load_broadcast(weights, unit3 * unit_stride + column), values)
                sums4 = _add_product(sums4, load_broadcast(weights, unit4 * unit_stride + column), values)

            _store_pair(out, unit0 * tile_size + row, sums0)
            _store_pair(out, unit1 * tile_size + row, sums1)
            _store_pair(out, unit2 * tile_size + row, sums2)
            _store_pair(out, unit3 * tile_size + row, sums3)
            _store_pair(out, unit4 * tile_size + row, sums4)


@kernel
def add_outer_products(gradient: Array, deltas: Array, inputs: Array, n_rows: int) -> None:
    """Compute `gradient += (deltas[:, :n_rows] @ inputs[:, :n_rows].T).ravel()`, for whole vectors of rows.

    A block is five units by two inputs. Each lane sums its own rows, and the lanes are added up at the end.
    """
    n_inputs, tile_size = inputs.shape
    last_unit = len(deltas) - 1
    zeros = _Pair(broadcast(0.0), broadcast(0.0))

    for first_input in range(0, n_inputs, 2):
        second_input = min(first_input + 1, n_inputs - 1)

        for unit0 in range(0, len(deltas), _BLOCK_UNITS):
            unit1 = min(unit0 + 1, last_unit)
            unit2 = min(unit0 + 2, last_unit)
            unit3 = min(unit0 + 3, last_unit)
            unit4 = min(unit0 + 4, last_unit)

            sums0 = sums1 = sums2 = sums3 = sums4 = zeros
            for row in range(0, n_rows, LANES):
                values = _Pair(
                    load(inputs, first_input * tile_size + row), load(inputs, second_input * tile_size + row)
                )
                sums0 = _add_product(sums0, load(deltas, unit0 * tile_size + row), values)
                sums1 = _add_product(sums1, load(deltas, unit1 * tile_size + row), values)
                sums2 = _add_product(sums2, load(deltas, unit2 * tile_size + row), values)
                sums3 = _add_product(sums3, load(deltas, unit3 * tile_size + row), values)
                sums4 = _add_product(sums4, load(deltas, unit4 * tile_size + row), values)

            # The repeats of the last unit and of the last input must not be added twice.
            block = (sums0, sums1, sums2, sums3, sums4)
            for position in range(_BLOCK_UNITS):
                unit = unit0 + position
                if unit <= last_unit:
                    sums = block[position]
                    gradient[np.uint64(unit * n_inputs + first_input)] += sum_lanes(sums.first)
                    if second_input > first_input:
                        gradient[np.uint64(unit * n_inputs + second_input)] += sum_lanes(sums.second)
