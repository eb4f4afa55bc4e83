"""The modified Bessel function I at a point, by its power series where Arb's own way is slow."""

import math

from flint import acb, arb, ctx

MAX_TERMS = 3000  # beyond this, Arb's quadrature is quicker than the series


def bessel_series(order: arb, z: arb) -> arb:
    """Return I(order, z) over its first term (z/2)**order/order!, for z >= 0 and order > -1."""
    y = z * z / 4
    if 2 * z < ctx.prec or order * order < z:
        return y.hypgeom_0f1(order + 1)
    # Here Arb would try its expansion for large z, which fails at so large an order.
    if terms := _length(order, z):
        return acb(y).hypgeom([], [order + 1], n=terms).real
    return z.bessel_i(order) / _first_term(order, z)


def scaled_bessel_i(order: arb, z: arb) -> arb:
    """Return exp(-z)*I(order, z)."""
    if order > 0 and order * order > z and 2 * z > ctx.prec and _length(order, z):
        return bessel_series(order, z) * _first_term(order, z) * (-z).exp()
    return z.bessel_i(order, scaled=True)


def _first_term(order: arb, z: arb) -> arb:
    return (order * (z / 2).log() - (order + 1).lgamma()).exp()


def _length(order: arb, z: arb) -> int:
    """Return how many terms of the series matter at the working precision; 0 if too many."""
    peak = float(((order * order + z * z).sqrt() - order) / 2)
    terms = peak + math.sqrt(2 * ctx.prec * abs(peak)) + ctx.prec / 2
    return int(terms) if terms < MAX_TERMS else 0
