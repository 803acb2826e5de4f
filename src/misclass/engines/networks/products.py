"""The two matrix products that take most of a network's training.

A product is fast when it does many multiplications for each number that it loads. So both work on a block of five
units by two vectors, whose ten running sums stay in the processor's vector registers while seven loads feed
ten multiplications. The five units are written out, since an array or a loop would put the sums in memory.

Where fewer than five units are left, the last one is repeated to fill the block.

Both address a matrix in a flat array: `W[unit, input]` is at `unit_offsets[unit] + input_offsets[input]`. Swapping
the two lists of offsets transposes the matrix, and leaving some offsets out selects a part of it. Neither copies it.
"""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.simd import LANES, Vector, broadcast, load, load_broadcast, multiply_add, store, sum_lanes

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


@kernel(allocates=False)
def multiply(weights: Array, unit_offsets: Array, input_offsets: Array, inputs: Array, out: Array, n_rows: int) -> None:
    """Compute `out[:, :n_rows] = W @ inputs[:, :n_rows]`, where `n_rows` is a multiple of `ROWS_AT_ONCE`.

    A block is five units by two vectors of rows.
    """
    n_inputs, tile_size = inputs.shape
    zeros = _Pair(broadcast(0.0), broadcast(0.0))

    for first_unit in range(0, len(out), _BLOCK_UNITS):
        unit0, unit1, unit2, unit3, unit4 = _block_from(first_unit, len(out))
        weights0, weights1 = weights[unit_offsets[unit0] :], weights[unit_offsets[unit1] :]
        weights2, weights3 = weights[unit_offsets[unit2] :], weights[unit_offsets[unit3] :]
        weights4 = weights[unit_offsets[unit4] :]

        for row in range(0, n_rows, ROWS_AT_ONCE):
            sums0 = sums1 = sums2 = sums3 = sums4 = zeros
            for input_number in range(n_inputs):
                offset = input_number * tile_size + row
                values = _Pair(load(inputs, offset), load(inputs, offset + LANES))
                column = input_offsets[input_number]
                sums0 = _add_product(sums0, load_broadcast(weights0, column), values)
                sums1 = _add_product(sums1, load_broadcast(weights1, column), values)
                sums2 = _add_product(sums2, load_broadcast(weights2, column), values)
                sums3 = _add_product(sums3, load_broadcast(weights3, column), values)
                sums4 = _add_product(sums4, load_broadcast(weights4, column), values)

            _store_pair(out, unit0 * tile_size + row, sums0)
            _store_pair(out, unit1 * tile_size + row, sums1)
            _store_pair(out, unit2 * tile_size + row, sums2)
            _store_pair(out, unit3 * tile_size + row, sums3)
            _store_pair(out, unit4 * tile_size + row, sums4)


@kernel(allocates=False)
def add_outer_products(
    gradient: Array, unit_offsets: Array, input_offsets: Array, deltas: Array, inputs: Array, n_rows: int
) -> None:
    """Compute `W += deltas[:, :n_rows] @ inputs[:, :n_rows].T` in `gradient`, for whole vectors of rows.

    A block is five units by two inputs. Each lane sums its own rows, and the lanes are added up at the end.
    """
    if _n_blocks(len(inputs), len(deltas)) < _n_blocks(len(deltas), len(inputs)):  # the transpose fills them better
        unit_offsets, input_offsets = input_offsets, unit_offsets
        deltas, inputs = inputs, deltas

    n_inputs, tile_size = inputs.shape
    zeros = _Pair(broadcast(0.0), broadcast(0.0))

    for first_input in range(0, n_inputs, 2):
        second_input = min(first_input + 1, n_inputs - 1)

        for first_unit in range(0, len(deltas), _BLOCK_UNITS):
            unit0, unit1, unit2, unit3, unit4 = _block_from(first_unit, len(deltas))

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
                if first_unit + position < len(deltas):
                    sums = block[position]
                    start = unit_offsets[np.uint64(first_unit + position)]
                    gradient[np.uint64(start + input_offsets[first_input])] += sum_lanes(sums.first)
                    if second_input > first_input:
                        gradient[np.uint64(start + input_offsets[second_input])] += sum_lanes(sums.second)


@kernel(inline="always")
def _block_from(first_unit: int, n_units: int) -> tuple[int, int, int, int, int]:
    last = n_units - 1
    return (
        first_unit,
        min(first_unit + 1, last),
        min(first_unit + 2, last),
        min(first_unit + 3, last),
        min(first_unit + 4, last),
    )


@kernel(inline="always")
def _n_blocks(n_units: int, n_inputs: int) -> int:
    return -(-n_units // _BLOCK_UNITS) * -(-n_inputs // 2)
