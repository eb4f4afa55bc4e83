"""Taylor series on an interval, enclosed more tightly than by plain ball arithmetic."""

from collections.abc import Callable

import sympy
from sympy import Expr

from ..._numerics import arb, arb_poly, arb_series, ball_function
from ..._numerics.series import Ball, undefined
from ..polynomials import rational_polynomial
from ..terms import X


def on_balls(basis_function: Expr) -> Callable[[Ball], Ball]:
    """Compile a basis function. A long polynomial is moved to the middle, or else it cancels."""
    is_log = isinstance(basis_function, sympy.log)
    polynomial = rational_polynomial(basis_function.args[0]) if is_log else None
    if polynomial is None or polynomial.degree() <= 2:  # a parabola has its square completed
        return ball_function(basis_function, [X])

    def logarithm(x: Ball) -> Ball:
        if isinstance(x, arb):
            return arb_poly(polynomial)(x).log()
        moved = arb_poly(polynomial)(arb_poly([x[0].mid(), 1]))
        series = arb_series(moved(arb_poly((x - x[0].mid()).coeffs())), prec=x.prec)
        return series.log() if series[0] > 0 else undefined(series)

    return logarithm


def tightened(series: arb_series, at_centre: arb, radius: arb | int) -> arb_series:
    """Bound the value by the mean value theorem if that is closer, as where large parts cancel."""
    value = at_centre + series[1] * arb(0, radius)
    if not (series.prec > 1 and value.rad() < series[0].rad()):
        return series
    return arb_series([value, *series.coeffs()[1:]], prec=series.prec)


def exp_below(power: arb_series, most: arb) -> arb_series:
    """Return exp(power), given a bound on its value, as the ball of -exp(x) reaches far above 0."""
    if not most < power[0].upper():
        return power.exp()
    varying = arb_series([0, *power.coeffs()[1:]], prec=power.prec)
    return varying.exp() * most.upper().exp().union(0)
