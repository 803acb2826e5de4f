"""The compiled step of the neighbour search."""

from numba import njit

from misclass.arrays import Array


@njit(cache=True, nogil=True)
def keep_least(products: Array, lengths: Array, first: int, best: Array, found: Array) -> None:
    """Merge a block of `products + lengths` into each row's sorted list of the least so far."""
    last = best.shape[1] - 1
    for row in range(len(products)):
        worst = best[row, last]
        for column in range(len(lengths)):
            value = products[row, column] + lengths[column]
            if value < worst:
                slot = last
                while slot and value < best[row, slot - 1]:
                    best[row, slot], found[row, slot] = best[row, slot - 1], found[row, slot - 1]
                    slot -= 1
                best[row, slot], found[row, slot] = value, first + column
                worst = best[row, last]
