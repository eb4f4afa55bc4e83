"""The shortest decimals of a whole array of doubles, as whole numbers over one denominator."""

import math

import numpy as np

TENS = np.array([float(10**k) for k in range(23)])  # all that doubles hold exactly
POWERS = np.array([10**k for k in range(700)], dtype=object)


def shortest_decimals(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Return an array of Python integers and their denominator: just what ``repr`` writes, but sooner.

    >>> shortest_decimals(np.array([0.1, -2.25, 0]))
    (array([2, -45, 0], dtype=object), 20)
    """
    usual = (abs(values) >= 1e-5) & (abs(values) < 1e15)
    x = np.where(usual, values, 1)
    places = 16 - np.floor(np.log10(abs(x))).astype(int)
    product, error = _exact_product(x, TENS[places])
    nearest, rest = (
        product.astype(np.int64) + np.rint(error).astype(np.int64),
        error - np.rint(error),
    )
    reach = abs(np.spacing(x)) / 2 * TENS[places]  # any decimal this near is read as x
    digits, doubtful = nearest, abs(rest) == 0.5
    for step in (10, 100):  # 16 digits, or else 15 and fewer, are better than 17
        last = nearest % step
        move = step * np.rint((last + rest) / step) - last
        gap = abs(move - rest)
        digits = np.where(gap < reach, nearest + move.astype(np.int64), digits)
        doubtful |= (abs(gap - reach) < 1e-9) | (abs(gap - 5) < 1e-9)
    digits[~usual] = 0
    for row in np.flatnonzero(np.where(usual, doubtful, values != 0)):
        mantissa, _, exponent = repr(float(values[row])).partition("e")
        before, _, after = mantissa.partition(".")
        digits[row], places[row] = int(before + after), len(after) - int(exponent or 0)
    most = places.max(initial=0)
    whole = digits.astype(object) * POWERS[most - places]
    common = math.gcd(POWERS[most], *whole)
    return whole // common if common > 1 else whole, POWERS[most] // common


def _exact_product(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rounded product and what the rounding lost (Dekker 1971)."""
    a_high, b_high = (scaled - (scaled - x) for x in (a, b) for scaled in [x * (2.0**27 + 1)])
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
