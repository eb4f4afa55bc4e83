"""Arithmetic on pairs of doubles, to about 104 bits (Dekker 1971; Hida, Li and Bailey 2001)."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from flint import arb

from ..balls import precision
from ..doubles import Doubles

Pair = tuple[Doubles, Doubles]  # the nearest double to each number, and what is left over
PAIR_BITS = 128  # balls of this precision round to the nearest pair
# Keeps the leading 26 bits of a double. Unlike Dekker's splitting, it cannot overflow.
_LEADING_BITS = np.int64(-1 << 27)


def of_doubles(numbers: Doubles | float) -> Pair:
    """Return doubles as pairs."""
    return np.asarray(numbers, np.float64), np.zeros(())


def of_balls(balls: Iterable[arb]) -> Pair:
    """Return the pairs nearest to the middles of some balls."""
    high, low = [], []
    with precision(PAIR_BITS):
        for ball in balls:
            high.append(float(ball))
            low.append(float(ball - high[-1]) if math.isfinite(high[-1]) else 0.0)
    return np.array(high), np.array(low)


def normalised(high: Doubles, low: Doubles) -> Pair:
    """Return the pair for a double and a small correction, which is dropped if it is not finite."""
    total = high + low
    rest = low - (total - high)
    if math.isfinite(rest.sum()):
        return total, rest
    is_finite = np.isfinite(rest)
    return np.where(is_finite, total, high), np.where(is_finite, rest, 0.0)


def negative(a: Pair) -> Pair:
    return -a[0], -a[1]


def absolute(a: Pair) -> Pair:
    return np.abs(a[0]), a[1] * np.sign(a[0])


def add(a: Pair, b: Pair) -> Pair:
    total = a[0] + b[0]
    from_b = total - a[0]
    error = a[0] - (total - from_b)
    error += b[0] - from_b
    error += a[1] + b[1]
    return normalised(total, error)


def subtract(a: Pair, b: Pair) -> Pair:
    return add(a, negative(b))


def _split(a: Doubles) -> Pair:
    leading = (a.view(np.int64) & _LEADING_BITS).view(np.float64)
    return leading, a - leading


def multiply(a: Pair, b: Pair) -> Pair:
    (a_top, a_rest), (b_top, b_rest) = _split(a[0]), _split(b[0])
    product = a[0] * b[0]
    error = a_top * b_top - product
    error += a_top * b_rest
    error += a_rest * b_top
    error += a_rest * b_rest
    error += a[0] * b[1]
    error += a[1] * b[0]
    return normalised(product, error)


def divide(a: Pair, b: Pair) -> Pair:
    quotient = a[0] / b[0]
    product = multiply(of_doubles(quotient), b)
    return normalised(quotient, (a[0] - product[0] + (a[1] - product[1])) / b[0])


def sqrt(a: Pair) -> Pair:
    root = of_doubles(np.sqrt(a[0]))
    square = multiply(root, root)
    return normalised(root[0], (a[0] - square[0] + (a[1] - square[1])) / (2 * root[0]))


def floor(a: Pair) -> Pair:
    whole = np.floor(a[0])
    return normalised(whole, np.where(whole == a[0], np.floor(a[1]), 0.0))


def total(a: Pair, sizes: Doubles, add_up: Callable[[Doubles], Doubles]) -> Pair:
    """Return ``add_up(a)``, given for each term the sum of the absolute values in its own sum.

    Leading parts are rounded to a grid on which their sum is exact (Rump, Ogita and Oishi 2008).
    """
    shift = np.where(np.isfinite(sizes), np.ldexp(4.0, np.frexp(sizes)[1]), 0.0)
    leading = (a[0] + shift) - shift
    return add(of_doubles(add_up(leading)), of_doubles(add_up(a[0] - leading + a[1])))
