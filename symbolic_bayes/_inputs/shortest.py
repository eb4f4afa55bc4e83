"""The shortest decimals of a whole array of doubles: just what ``repr`` writes, but sooner."""

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._numerics.double_double import pairs
from .._numerics.doubles import Doubles

USUAL_SIZES = 1e-200, 1e200  # within these, no product below overflows or underflows
NEAR_TIE = 1e-9  # in units of the 17th digit: far above the rounding of the products below
POWERS = np.array([10**k for k in range(700)], dtype=object)  # spans all the doubles
SHORT_DIGITS = 15  # no two decimals of so many digits are read as one double
EXACT_POWERS = POWERS[:23].astype(float)  # the powers of ten that are doubles
SHORT_SIZES = 2e-8, 2e14  # between these, one of them scales a number to SHORT_DIGITS


class _Decimals(NamedTuple):
    """Each decimal is digits / 10**places, and exceeds its double by the remainder."""

    digits: NDArray[np.int64]
    places: NDArray[np.int64]
    remainders: Doubles


def shortest_decimals(values: Doubles) -> tuple[np.ndarray, int]:
    """Return the decimals as an array of Python integers over one denominator.

    >>> shortest_decimals(np.array([0.1, -2.25, 0]))
    (array([2, -45, 0], dtype=object), 20)
    """
    (digits,), (places,) = decimal_digits(values[None])
    most = places.max(initial=0)
    numerators = digits.astype(object) * POWERS[most - places]
    common = math.gcd(POWERS[most], *numerators)
    return numerators // common if common > 1 else numerators, POWERS[most] // common


def decimal_remainders(values: Doubles) -> Doubles:
    """Return each double's shortest decimal less the double itself, in an array of any shape.

    >>> print(f"{decimal_remainders(np.array([0.1]))[0]:.6g}")
    -5.55112e-18
    """
    return _decimals(values.ravel()).remainders.reshape(values.shape)


def decimal_digits(columns: Doubles) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return whole numbers and their decimal places, for an array with one column in each row.

    >>> digits, places = decimal_digits(np.array([[0.1, -2.25]]))
    >>> (digits / 10.0**places).tolist()
    [[0.1, -2.25]]
    """
    sizes = np.abs(columns).max(axis=1, keepdims=True, initial=0).clip(*SHORT_SIZES)
    short_places = SHORT_DIGITS - 1 - np.floor(np.log10(sizes)).astype(np.int64)
    scales = EXACT_POWERS[short_places]
    whole = np.rint(columns.clip(-sizes, sizes) * scales)
    digits, places = whole.astype(np.int64), short_places.repeat(columns.shape[1], axis=1)
    is_long = (whole / scales != columns).any(axis=1)
    if is_long.any():
        long = _decimals(columns[is_long].ravel())
        digits[is_long] = long.digits.reshape(-1, columns.shape[1])
        places[is_long] = long.places.reshape(-1, columns.shape[1])
    return digits, places


def _decimals(values: Doubles) -> _Decimals:
    """Scale each double to 17 digits, and round to 16 or 15 if that is still read as the double."""
    sizes = np.abs(values)
    mantissas, _ = np.frexp(sizes)
    # Below a power of two, doubles are twice as dense.
    doubtful = ~((sizes > USUAL_SIZES[0]) & (sizes < USUAL_SIZES[1]) & (mantissas != 0.5))
    x = values.copy()
    x[doubtful], sizes[doubtful], mantissas[doubtful] = 0.75, 0.75, 0.75
    places = 16 - np.floor(np.log10(sizes)).astype(np.int64)
    scale, scale_error = _powers_of_ten(places)
    product, error = pairs.multiply(pairs.of_doubles(x), (scale, scale_error))
    whole_error = np.rint(error)
    nearest, fraction = product.astype(np.int64) + whole_error.astype(np.int64), error - whole_error
    doubtful |= np.abs(fraction) > 0.5 - NEAR_TIE
    reach = np.abs(product) / mantissas * 2.0**-54  # any decimal this near is read as x
    last, shift = (nearest - nearest // 100 * 100).astype(float), np.zeros(len(x))
    for step in (10, 100):
        move = step * np.rint((last + fraction) / step) - last
        gap = np.abs(move - fraction)
        shift = np.where(gap < reach, move, shift)
        doubtful |= np.abs(gap - np.minimum(reach, step / 2)) < NEAR_TIE
    found = _Decimals(nearest + shift.astype(np.int64), places, (shift - fraction) / scale)
    if doubtful.any():
        distinct, index = np.unique(values[doubtful], return_inverse=True)
        for array, column in zip(found, zip(*map(_by_repr, distinct.tolist()))):
            array[doubtful] = np.array(column)[index]
    return found


def _by_repr(value: float) -> tuple[int, int, float]:
    mantissa, _, exponent = repr(value).partition("e")
    before, _, after = mantissa.partition(".")
    remainder = float(Fraction(repr(value)) - Fraction(value))
    return int(before + after), len(after) - int(exponent or 0), remainder


def _powers_of_ten(exponents: NDArray[np.int64]) -> tuple[Doubles, Doubles]:
    """Return the nearest doubles, and what rounding to them lost."""
    least, most = int(exponents.min(initial=16)), int(exponents.max(initial=16))
    nearest, lost = np.array([_power_of_ten(k) for k in range(least, most + 1)]).T
    index = exponents - least
    return nearest.take(index), lost.take(index)


@cache
def _power_of_ten(exponent: int) -> tuple[float, float]:
    power = Fraction(10) ** exponent
    return float(power), float(power - Fraction(float(power)))
