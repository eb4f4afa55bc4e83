"""The modified Bessel function I at a point, by its power series where Arb's own way is slow."""

import math
from functools import lru_cache
from itertools import accumulate
from operator import truediv
from typing import TypeVar

from flint import acb, arb, arb_poly, ctx

from .balls import precision

Real = TypeVar("Real", float, arb)
MAX_TERMS = 3000  # beyond this, Arb's quadrature is quicker than the series
# Up to this z and at any order from 0, ``_short_series`` leaves out less than 2**-bits of the
# series and of its derivative. Flint evaluates a polynomial five times as quickly as a series.
SHORT_REACH, SHORT_BITS = 60, 90
_SHORT_ERROR = arb(1, 2.0**-SHORT_BITS)
DOUBLE_TERMS = 10  # these and z more leave out less than 1e-14 of the series


def _series(order: arb, z: arb) -> arb:
    """Return I(order, z) over its first term (z/2)**order/order!, for z >= 0 and order > -1."""
    y = z * z / 4
    if 2 * z < ctx.prec or order * order < z:
        return y.hypgeom_0f1(order + 1)
    # Here Arb would try its expansion for large z, which fails at so large an order.
    if terms := _length(order, z):
        return acb(y).hypgeom([], [order + 1], n=terms).real
    return z.bessel_i(order) / log_first_term(order, z).exp()


def series_and_slope(order: arb, z: arb) -> tuple[arb, arb]:
    """Return I over its first term and its derivative in log(z)."""
    rough_order = float(order)
    if order == rough_order >= 0 and abs(z) < SHORT_REACH and ctx.prec <= SHORT_BITS:
        series, slope = _short_series(rough_order, math.ceil(float(z.abs_upper())))
        square = z * z
        return series(square) * _SHORT_ERROR, slope(square) * _SHORT_ERROR
    return _series(order, z), z * z * _series(order + 1, z) / (2 * order + 2)


def log_series_in_doubles(order: float, z: float) -> tuple[float, float]:
    """Return the log of I over its first term and its derivative in log(z), to about 13 digits."""
    if z > SHORT_REACH:
        series, slope = series_and_slope(arb(order), arb(z))
        return float(series.log()), float(slope / series)
    square, total, derivative = z * z, 0.0, 0.0
    for coefficient in _doubles(order)[DOUBLE_TERMS + int(z) :: -1]:
        derivative = derivative * square + total
        total = total * square + coefficient
    return math.log(total), 2 * square * derivative / total


def _coefficients(order: Real, count: int) -> list[Real]:
    """Return the first coefficients of the series, in powers of z**2."""
    divisors = (4 * k * (order + k) for k in range(1, count))
    return list(accumulate(divisors, truediv, initial=type(order)(1)))


@lru_cache(maxsize=64)
def _doubles(order: float) -> list[float]:
    return _coefficients(order, DOUBLE_TERMS + SHORT_REACH + 1)


@lru_cache(maxsize=256)
def _short_series(order: float, reach: int) -> tuple[arb_poly, arb_poly]:
    """Return the terms that matter up to z = reach, in z**2, and their derivative in log(z)."""
    with precision(SHORT_BITS + 32):
        series = arb_poly(_coefficients(arb(order), 21 + 13 * reach // 10))
        return series, series.derivative() * arb_poly([0, 2])


def scaled_bessel_i(order: arb, z: arb) -> arb:
    """Return exp(-z)*I(order, z)."""
    if order > 0 and order * order > z and 2 * z > ctx.prec and _length(order, z):
        return _series(order, z) * (log_first_term(order, z) - z).exp()
    return z.bessel_i(order, scaled=True)


def log_first_term(order: arb, z: arb) -> arb:
    """Return the log of (z/2)**order/order!."""
    return order * (z / 2).log() - (order + 1).lgamma()


def _length(order: arb, z: arb) -> int:
    """Return how many terms of the series matter at the working precision; 0 if too many."""
    peak = float(((order * order + z * z).sqrt() - order) / 2)
    terms = peak + math.sqrt(2 * ctx.prec * abs(peak)) + ctx.prec / 2
    return int(terms) if terms < MAX_TERMS else 0
