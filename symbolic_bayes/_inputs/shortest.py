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
    digits, places, _ = _decimals(values)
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


def _decimals(values: Doubles) -> _Decimals:
    """Scale each double to 17 digits, and round to 16 or 15 if that is still read as the double."""
    usual = (abs(values) > USUAL_SIZES[0]) & (abs(values) < USUAL_SIZES[1])
    usual &= abs(np.frexp(values)[0]) != 0.5  # below a power of two, doubles are twice as dense
    x = np.where(usual, values, 3.0)
    places = 16 - np.floor(np.log10(abs(x))).astype(np.int64)
    scale, scale_error = _powers_of_ten(places)
    product, error = pairs.multiply(pairs.of_doubles(x), (scale, scale_error))
    nearest = product.astype(np.int64) + np.rint(error).astype(np.int64)
    fraction = error - np.rint(error)
    reach = abs(np.spacing(x)) / 2 * scale  # any decimal this near is read as x
    shift, doubtful = np.zeros(len(x)), ~usual | (abs(fraction) > 0.5 - NEAR_TIE)
    for step in (10, 100):
        last = nearest % step
        move = step * np.rint((last + fraction) / step) - last
        gap = abs(move - fraction)
        shift = np.where(gap < reach, move, shift)
        doubtful |= (abs(gap - reach) < NEAR_TIE) | (abs(gap - step / 2) < NEAR_TIE)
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
    return nearest[exponents - least], lost[exponents - least]


@cache
def _power_of_ten(exponent: int) -> tuple[float, float]:
    power = Fraction(10) ** exponent
    return float(power), float(power - Fraction(float(power)))
