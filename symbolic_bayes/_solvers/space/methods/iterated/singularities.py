"""Read from a formula the curves along which quadrature must cut it."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol

MAX_SHIFTED_POLES = 2  # on one axis; so many can be brought to 0 together


class AxisPole(NamedTuple):
    """A factor ``abs(x - place)**-order``, with an order between -1 and 1. Below 0 it is a cusp."""

    place: Expr
    order: float


def break_curves(density: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return expressions that change sign wherever a density is not smooth, or has a thin ridge.

    A straight ridge of constant width is left out, as the grid of the search follows it.
    """
    parts = sympy.preorder_traversal(density)
    curves = (curve for part in parts for curve in _curves_of(part, variables))
    return list(dict.fromkeys(_normalised(curve) for curve in curves if curve.has(*variables)))


def _curves_of(part: Basic, variables: Sequence[Symbol]) -> list[Expr]:
    if part.is_Relational:
        return _without_fractions(part.lhs - part.rhs, variables)
    if isinstance(part, sympy.Abs):
        return [part.args[0]]
    if isinstance(part, sympy.Max | sympy.Min):
        return [a - b for a, b in itertools.combinations(part.args, 2)]
    if part.is_Pow and part.exp == 2 and _may_vanish_on_a_curve(part.base, variables):
        return [part.base]
    if isinstance(part, sympy.exp):
        return _ridges_of_varying_width(part.exp, variables)
    if isinstance(part, sympy.log) or (part.is_Pow and not part.exp.is_Integer):
        base = part.args[0]
        if base.is_polynomial(*variables) and not is_positive(base):
            return [base, *_lines_through_minimum(base, variables)]
    return []


def _without_fractions(gap: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return the curves on which a formula changes sign, by a zero or by a pole.

    A search along y would miss a zero that lies close beside a pole, as in x/y - 1 for a small x.
    """
    divisors = [
        power.base
        for power in sympy.ordered(gap.atoms(sympy.Pow))
        if power.exp.is_negative and power.base.has(variables[-1]) and not is_positive(power.base)
    ]
    return [gap.as_numer_denom()[0], *divisors] if divisors else [gap]


def poles(density: Expr, x: Symbol) -> list[AxisPole]:
    """Return the poles in x alone, such as that of order 1/2 in 1/sqrt(1 - x)."""
    found = []
    for power in density.atoms(sympy.Pow):
        base, exponent = power.args
        is_steep = exponent.is_number and -1 < exponent < 1
        if is_steep and base.free_symbols == {x} and base.diff(x).is_number:
            found.append(AxisPole(-base.xreplace({x: 0}) / base.diff(x), -float(exponent)))
    return found


def has_slanted_pole(density: Expr) -> bool:
    """Whether a factor in both variables may be infinite, which no shift of an axis helps."""
    return any(
        power.exp.is_Rational
        and -1 < power.exp < 0
        and len(power.base.free_symbols) > 1
        and not is_positive(power.base)
        for power in density.atoms(sympy.Pow)
    )


def has_stray_pole(densities: Sequence[Expr], variables: Sequence[Symbol]) -> bool:
    """Whether a density may be infinite at a place that no shift of the axes brings to 0."""
    for x in variables:
        places = {pole.place for f in densities for pole in poles(f, x) if pole.order > 0}
        if len(places) > MAX_SHIFTED_POLES:
            return True
    for part in set().union(*(f.atoms(sympy.Pow, sympy.log) for f in densities)):
        base = part.args[0]
        if part.is_Pow:
            is_pole = part.exp.is_number and -1 < part.exp < 0
            is_stray = is_pole and not any(poles(part, x) for x in variables)
        else:
            is_stray = base.as_coeff_Mul()[1] not in variables
        if is_stray and base.has(*variables) and not is_positive(base):
            return True
    return False


def _ridges_of_varying_width(exponent: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return each squared factor whose coefficient varies, such as y in -y**2 * exp(x)."""
    return [
        factor.base
        for term in exponent.atoms(sympy.Mul)
        for factor in term.args
        if factor.is_Pow
        and factor.exp == 2
        and factor.has(*variables)
        and (term / factor).has(*variables)
    ]


def _may_vanish_on_a_curve(expr: Expr, variables: Sequence[Symbol]) -> bool:
    """Whether a sum in both variables may be 0 along a curve that is not a line."""
    if not expr.is_Add or not all(map(expr.has, variables)):
        return False
    return any(expr.diff(x).has(*variables) for x in variables) and not is_positive(expr)


def is_positive(expr: Expr) -> bool:
    """Whether a formula is plainly positive at all real points."""
    if expr.is_Add and len(expr.free_symbols) == 2 and _is_positive_quadratic(expr):
        return True
    real = {symbol: sympy.Dummy(real=True) for symbol in expr.free_symbols}
    return bool(expr.xreplace(real).is_positive)


def _is_positive_quadratic(expr: Expr) -> bool:
    """Whether a sum is a quadratic in two variables whose matrix passes Sylvester's test."""
    polynomial = expr.as_poly(*expr.free_symbols)
    if polynomial is None or polynomial.total_degree() != 2:
        return False
    xx, xy, yy, x, y, one = map(
        polynomial.coeff_monomial, [(2, 0), (1, 1), (0, 2), (1, 0), (0, 1), (0, 0)]
    )
    minor = 4 * xx * yy - xy * xy
    determinant = minor * one + xy * x * y - xx * y * y - yy * x * x
    return all(number.is_positive for number in (xx, minor, determinant))


def _lines_through_minimum(base: Expr, variables: Sequence[Symbol]) -> list[Expr]:
    """Return two curves through the stationary point of a quadratic in y.

    There it may touch 0 without changing sign, as the square of a cone does at the tip.
    """
    x, y = variables
    slope = base.diff(y)
    curvature = slope.diff(y)
    if not curvature.is_number or curvature == 0:
        return []
    valley = sympy.expand(y - slope / curvature)
    return [slope, sympy.expand(base.diff(x).xreplace({y: valley}))]


def _normalised(curve: Expr) -> Expr:
    curve = curve.as_content_primitive()[1]
    return -curve if curve.could_extract_minus_sign() else curve
