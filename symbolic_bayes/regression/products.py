"""The exact sums of products of every two columns, which make the normal equations."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._inputs.shortest import POWERS, decimal_digits
from .._inputs.tables.cells import FractionColumn
from .._numerics import fmpz_mat
from .._numerics.doubles import Doubles
from .solution import Numbers, as_array

# A long whole number is cut into limbs, so short that doubles add up their products exactly.
LIMB_BITS, BLOCK_ROWS = 20, 2**13
MAX_ROWS = 2**20  # int64 then holds the sum over the blocks
LOW_LIMBS = 3  # that int64 holds; a double, which has the leading bits, gives any higher ones
LOW_BITS = LOW_LIMBS * LIMB_BITS
LARGEST_WHOLE = 2.0**107  # a double is then off by less than an eighth of 2**LOW_BITS
WRAPPED_POWERS = (POWERS % 2**LOW_BITS).astype(np.int64)


def products_of_fractions(columns: Sequence[FractionColumn]) -> Numbers:
    """Return the sums for columns of any length of number, each over one denominator."""
    numerators = fmpz_mat([column.above.tolist() for column in columns])
    denominators = np.array([column.below for column in columns], object)
    return _divided(as_array(numerators * numerators.transpose()), denominators)


def products_of_decimals(columns: Doubles) -> Numbers | None:
    """Return the sums for the shortest decimals of doubles, with one column in each row.

    No cell becomes a Python number, so this is many times quicker. It returns None if the cells
    of some column differ vastly in size, or there are over a million rows.
    """
    digits, places = decimal_digits(columns)
    most = places.max(axis=1, keepdims=True).clip(0)
    with np.errstate(all="ignore"):
        rough = columns * 10.0**most
    if not np.abs(rough).max() < LARGEST_WHOLE or columns.shape[1] > MAX_ROWS:
        return None
    low = (digits * WRAPPED_POWERS.take(most - places)) & (2**LOW_BITS - 1)  # overflow keeps these
    high = np.rint((rough - low) / 2.0**LOW_BITS).astype(np.int64)
    return _divided(_products_by_limbs(low, high), POWERS[most.ravel()])


def _products_by_limbs(low: NDArray[np.int64], high: NDArray[np.int64]) -> np.ndarray:
    """Return the sums, as Python integers, for the numbers low + high * 2**LOW_BITS."""
    size, rows = low.shape
    count = LOW_LIMBS + int(np.abs(high).max()).bit_length() // LIMB_BITS + 1
    by_power = np.zeros((size, size, 2 * count - 1), np.int64)
    for start in range(0, rows, BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        limbs = np.empty((count, size, min(BLOCK_ROWS, rows - start)))
        for k in range(count):
            part = (low if k < LOW_LIMBS else high)[:, block] >> (k % LOW_LIMBS * LIMB_BITS)
            is_last = k == count - 1  # it carries the sign
            limbs[k] = part if is_last else part & (2**LIMB_BITS - 1)
        stacked = limbs.reshape(count * size, -1)
        products = (stacked @ stacked.T).astype(np.int64).reshape(count, size, count, size)
        for k in range(count):
            by_power[:, :, k : k + count] += products[k].transpose(0, 2, 1)
    return by_power @ np.array([1 << (LIMB_BITS * k) for k in range(2 * count - 1)], object)


def _divided(sums: np.ndarray, denominators: np.ndarray) -> Numbers:
    return FractionColumn(sums, denominators * denominators[:, None]).each()
