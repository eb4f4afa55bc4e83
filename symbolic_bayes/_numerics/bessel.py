"""The modified Bessel function I at a point, by its power series where Arb's own way is slow."""

import math
from functools import lru_cache
from itertools import accumulate
from operator import truediv

from flint import acb, arb, arb_poly, ctx

from .balls import precision

MAX_TERMS = 3000  # beyond this, Arb's quadrature is quicker than the series
# Up to this z and at any order from 0, ``_short_length`` terms leave out less than 2**-bits of the
# series and of its derivative. Flint evaluates a polynomial five times as quickly as a series.
SHORT_REACH, SHORT_BITS = 60, 90
_SHORT_ERROR = arb(1, 2.0**-SHORT_BITS)


def bessel_series(order: arb, z: arb) -> arb:
    """Return I(order, z) over its first term (z/2)**order/order!, for z >= 0 and order > -1."""
    y = z * z / 4
    if 2 * z < ctx.prec or order * order < z:
        return y.hypgeom_0f1(order + 1)
    # Here Arb would try its expansion for large z, which fails at so large an order.
    if terms := _length(order, z):
        return acb(y).hypgeom([], [order + 1], n=terms).real
    return z.bessel_i(order) / log_first_term(order, z).exp()


def series_and_slope(order: arb, z: arb) -> tuple[arb, arb]:
    """Return ``bessel_series`` and its derivative in log(z)."""
    if order == float(order) >= 0 and abs(z) < SHORT_REACH and ctx.prec <= SHORT_BITS:
        y, (series, derivative) = z * z / 4, _short_series(float(order))
        count = _short_length(math.ceil(float(z.abs_upper())))
        series, derivative = series.truncate(count), derivative.truncate(count)
        return series(y) * _SHORT_ERROR, 2 * y * derivative(y) * _SHORT_ERROR
    return bessel_series(order, z), z * z * bessel_series(order + 1, z) / (2 * order + 2)


def _short_length(z: int) -> int:
    return 20 + 13 * z // 10


@lru_cache(maxsize=64)
def _short_series(order: float) -> tuple[arb_poly, arb_poly]:
    """Return the first terms as a polynomial in z**2/4, and its derivative."""
    with precision(2 * SHORT_BITS):
        divisors = (k * (arb(order) + k) for k in range(1, _short_length(SHORT_REACH) + 1))
        series = arb_poly(list(accumulate(divisors, truediv, initial=arb(1))))
        return series, series.derivative()


def scaled_bessel_i(order: arb, z: arb) -> arb:
    """Return exp(-z)*I(order, z)."""
    if order > 0 and order * order > z and 2 * z > ctx.prec and _length(order, z):
        return bessel_series(order, z) * (log_first_term(order, z) - z).exp()
    return z.bessel_i(order, scaled=True)


def log_first_term(order: arb, z: arb) -> arb:
    """Return the log of (z/2)**order/order!."""
    return order * (z / 2).log() - (order + 1).lgamma()


def _length(order: arb, z: arb) -> int:
    """Return how many terms of the series matter at the working precision; 0 if too many."""
    peak = float(((order * order + z * z).sqrt() - order) / 2)
    terms = peak + math.sqrt(2 * ctx.prec * abs(peak)) + ctx.prec / 2
    return int(terms) if terms < MAX_TERMS else 0
