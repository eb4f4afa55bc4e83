"""The logs of Bessel functions in a log ratio, as for Rice and noncentral chi-square laws.

Write I(a, z) as its first term times F(z), a power series in z**2 whose zeros are all imaginary.
The slope G of log F in log z is then a sum of terms 2*z**2/(z**2 + j**2). So G rises while G/z**2
falls: in the rule of signs, log F counts as a power of z between 0 and 2.
"""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, S

from ..._exact.quantities import Value, compare, from_expr, sign
from ..._numerics import fmpq
from ..terms import X


class BesselTerm(NamedTuple):
    """weight*log(I(order, scale*x**power)), for a positive scale and power."""

    weight: Value
    order: Value
    scale: Value
    power: fmpq


def is_log_bessel(basis_function: Expr) -> bool:
    """Whether a basis function is the log of a modified Bessel function I."""
    return type(basis_function) is sympy.log and type(basis_function.args[0]) is sympy.besseli


def bessel_term(basis_function: Expr, weight: Value) -> BesselTerm | None:
    """Return the parts of weight*basis_function, if it has that form with an order above -1."""
    if not is_log_bessel(basis_function):
        return None
    order, argument = basis_function.args[0].args
    scale, rest = argument.as_coeff_Mul()
    base, power = X, S.One
    if rest is not X:
        scale, rest = argument.as_independent(X, as_Add=False)
        base, power = rest.as_base_exp()
    if not (base == X and order.is_Rational and power.is_Rational and scale.is_number):
        return None
    term = BesselTerm(weight, from_expr(order), from_expr(scale), fmpq(power.p, power.q))
    return term if order.p > -order.q and power.p > 0 and sign(term.scale) > 0 else None


def slope_signs(
    terms: Sequence[BesselTerm], slope: Value, powers: Sequence[tuple[fmpq, Value]]
) -> list[int] | None:
    """Return the signs that Bessel terms add to the rule of signs, just after that of ``slope``.

    ``slope`` is that in log(x) at 0, and ``powers`` are the other terms. None if no rule is known.
    """
    first, *others = terms
    square = 2 * first.power
    if any(0 < power < square for power, _ in powers):
        return None
    if not others:
        return [sign(first.weight)]
    second = others[0]
    if others[1:] or second.power != first.power or sign(first.weight + second.weight):
        return None
    faster = sign(first.weight) * compare(first.scale, second.scale)
    if not compare(first.order, second.order) and not sign(slope):
        # Two Rice laws. The coefficients of exp(q*z**2)*F(z) over those of F are the moments of a
        # noncentral chi-square, which are log-convex. By Descartes's rule a level is met twice at
        # most, so the ratio turns once at most, whatever the signs.
        if [power for power, _ in powers] == [square]:
            return [-sign(powers[0][1])]
        return [faster] if faster and not powers else None
    # Two noncentral chi-squares. V = G + 2*a solves z*V' = z**2 + 2*a*V - V**2, and V/z**2 falls.
    # So the way in which two such curves can cross switches once, and they cross once at most.
    gap = first.weight * square * (first.order - second.order)
    is_pair = not powers and not compare(slope, gap)
    return [faster] if is_pair and faster and min(sign(term.order) for term in terms) >= 0 else None
