"""Polynomial equations: lines and parabolas by formula, higher degrees by exact factoring."""

import math
import operator
from collections.abc import Iterable, Sequence
from functools import cmp_to_key, lru_cache, reduce
from typing import NamedTuple, TypeVar, cast

import sympy
from sympy import Expr

from .._exact.constants import Root
from .._exact.quantities import (
    BASE_BITS,
    INFINITY,
    ONE,
    ZERO,
    Operation,
    Quantity,
    Value,
    apply,
    as_fraction,
    compare,
    from_expr,
    power,
    rough_ball,
    settle,
    sign,
    sqrt,
    tidied,
    to_expr,
)
from .._exact.tidying import degree_bound, quadratic_root, quotient
from .._numerics import acb, arb, fmpq_poly, precision, to_fraction
from .._numerics.series import square_root
from .tables import Signs, alternating, restrict
from .terms import X, divided, like_terms_added

MAX_DEGREE = 24
POWERS = {X**k: k for k in range(MAX_DEGREE + 1)}
MAX_HEIGHT = 10**6  # longer coefficients can stall SymPy's CRootOf, so their roots are a Root
Number = TypeVar("Number", arb, Expr)


class ConstantSign(NamedTuple):
    """The expression is a constant, or plainly of one sign."""

    value: Value
    signs: Sequence[int]
    points: Sequence[Value] = ()


class Linear(NamedTuple):
    """slope*u + offset."""

    slope: Value
    offset: Value
    points: Sequence[Value]
    signs: Sequence[int]


class Quadratic(NamedTuple):
    """a*u**2 + b*u + c, with two points if the discriminant is positive and none otherwise."""

    a: Value
    b: Value
    c: Value
    discriminant: Value
    points: Sequence[Value]
    signs: Sequence[int]


class Algebraic(NamedTuple):
    """A polynomial of degree three or more; its coefficients ascend."""

    coefficients: Sequence[Value]
    points: Sequence[Value]
    signs: Sequence[int]


def quadratic_rule(coefficients: Sequence[Value]) -> ConstantSign | Linear | Quadratic:
    """Return the signs of a polynomial of degree two at most, from its ascending coefficients."""
    if len(coefficients) == 3 and (lead := sign(coefficients[2])):
        c, b, a = coefficients
        return _quadratic(a, b, c, lead)
    if len(coefficients) > 1 and (lead := sign(coefficients[1])):
        offset, slope = coefficients[:2]
        return Linear(slope, offset, (tidied(_over(-offset, slope)),), (-lead, lead))
    return ConstantSign(coefficients[0], (sign(coefficients[0]),))


def polynomial_rule(coefficients: Sequence[Value]) -> Signs | None:
    """Return the signs of a polynomial on the whole line, or None if its roots have no formula."""
    degree = len(coefficients) - 1
    while degree > 2 and not (lead := sign(coefficients[degree])):
        degree -= 1
    if degree <= 2:
        return quadratic_rule(coefficients[:3])
    coefficients = coefficients[: degree + 1]
    points = _sparse_roots(coefficients) if degree == 4 else None
    if points is None and degree <= MAX_DEGREE:
        points = _higher_roots(coefficients)
    if points is None:
        return None
    return Algebraic(coefficients, points, alternating(len(points), lead))


def _higher_roots(coefficients: Sequence[Value]) -> list[Value] | None:
    """Return the roots by factoring, or else those of a polynomial in (u - centre)**k."""
    lead, degree = coefficients[-1], len(coefficients) - 1
    centre = divided(-settle(_over(coefficients[-2], lead)), degree)
    if type(centre) is Quantity:  # first, as the formula of each coefficient may be long
        return None
    monic = [settle(_over(c, lead)) for c in coefficients]
    if (points := _rational_roots(monic)) is not None:
        return points
    offsets = _sparse_roots(shifted(monic, centre) if centre else monic)
    return None if offsets is None else [centre + offset for offset in offsets]


def _over(top: Value, bottom: Value) -> Value:
    """Divide, and shorten the quotient of two formulas."""
    are_formulas = type(top) is type(bottom) is Quantity
    return apply(_QUOTIENT, top, bottom) if are_formulas else divided(top, bottom)


def _discriminant(a: Number, b: Number, c: Number) -> Number:
    return b * b - 4 * a * c


def _root_balls(a: arb, b: arb, c: arb, discriminant: arb) -> tuple[arb, arb]:
    """Return the lower and the upper root for a > 0, each from the form that does not cancel."""
    radical = square_root(discriminant)
    if b > 0:
        half_sum = (b + radical) / -2
        return half_sum / a, c / half_sum
    half_sum = (radical - b) / 2
    return (c / half_sum if b < 0 else (-radical - b) / (2 * a)), half_sum / a


def _root_ball(a: arb, b: arb, c: arb, side: arb) -> arb:
    lower, upper = _root_balls(a, b, c, _discriminant(a, b, c))
    return upper if side > 0 else lower


_QUADRATIC_ROOT = Operation(_root_ball, quadratic_root)
_DISCRIMINANT = Operation(_discriminant, _discriminant)
_QUOTIENT = Operation(operator.truediv, quotient)


def _quadratic(a: Value, b: Value, c: Value, lead: int) -> Quadratic:
    """This is the hot path of normal classes, so each coefficient becomes a ball only once."""
    upward = (a, b, c) if lead > 0 else (-a, -b, -c)
    a_ball, b_ball, c_ball = map(rough_ball, upward)
    ball = _discriminant(a_ball, b_ball, c_ball)
    is_rational = Quantity not in (type(a), type(b), type(c))
    discriminant = b * b - 4 * a * c if is_rational else Quantity(_DISCRIMINANT, (a, b, c), ball)
    if sign(discriminant, False) <= 0:
        return Quadratic(a, b, c, discriminant, (), (lead,))
    points: list[Value]
    if is_rational and not isinstance(radical := sqrt(discriminant), Quantity):
        points = [(side * radical - upward[1]) / (2 * as_fraction(upward[0])) for side in (-1, 1)]
    else:
        lower, upper = _root_balls(a_ball, b_ball, c_ball, ball)
        points = [
            Quantity(_QUADRATIC_ROOT, (*upward, -1), lower),
            Quantity(_QUADRATIC_ROOT, (*upward, 1), upper),
        ]
    return Quadratic(a, b, c, discriminant, points, (lead, -lead, lead))


def _sparse_roots(coefficients: Sequence[Value]) -> list[Value] | None:
    """Return the roots of a line or a parabola in u**k."""
    degree = len(coefficients) - 1
    k = degree if degree % 2 else degree // 2
    if any(sign(c) for n, c in enumerate(coefficients) if n % k):
        return None
    table = quadratic_rule(coefficients[::k])
    if k % 2:
        return [sign(u) * power(sign(u) * u, ONE / k) if sign(u) else ZERO for u in table.points]
    roots = [
        sqrt(u) if k == 2 else power(u, ONE / k) for u in restrict(table, ZERO, INFINITY).points
    ]
    return [*(-root for root in reversed(roots)), *roots]


def _rational_roots(coefficients: Sequence[Value]) -> list[Value] | None:
    """Return the real roots of odd multiplicity, if the coefficients are fractions."""
    if Quantity in map(type, coefficients):
        return None
    points: list[Value] = []
    for factor, multiplicity in fmpq_poly(list(map(as_fraction, coefficients))).numer().factor()[1]:
        if multiplicity % 2 == 0:
            continue
        if factor.degree() <= 2:
            points += quadratic_rule(fmpq_poly(factor).coeffs()).points
        else:
            count = len(_real_roots(fmpq_poly(factor)))
            points += [apply(_indexed_root(fmpq_poly(factor), index)) for index in range(count)]
    return sorted(points, key=cmp_to_key(compare))


def _real_roots(factor: fmpq_poly) -> list[arb]:
    """Return the real roots in ascending order. flint's stub omits the multiplicities."""
    roots = cast(list[tuple[acb, int]], factor.complex_roots())
    return [root.real for root, _ in roots if root.imag.is_zero()]


def _indexed_root(factor: fmpq_poly, index: int) -> Operation:
    def formula() -> Expr:
        polynomial = sympy.Poly([int(c) for c in reversed(factor.coeffs())], X)
        if polynomial.max_norm() <= MAX_HEIGHT:
            return sympy.rootof(polynomial, index)
        with precision(BASE_BITS):  # so that one root always gets one bracket
            roots = list(map(to_fraction, _real_roots(factor)))
        marks = [roots[0] - abs(roots[0]), *roots, roots[-1] + abs(roots[-1])]
        ends = ((roots[index] + marks[k]) / 2 for k in (index, index + 2))
        return Root(polynomial.as_expr(), X, *map(to_expr, ends))

    return Operation(lambda: _real_roots(factor)[index], formula)


@lru_cache(maxsize=1024)
def coefficients_of(expr: Expr) -> tuple[Value, ...] | None:
    """Return the ascending coefficients of a polynomial in ``X``; None for anything else."""
    if (quick := rational_polynomial(expr)) is not None:
        return tuple(quick.coeffs()) or (ZERO,)
    if not expr.is_polynomial(X) or degree_bound(expr, X) > 4 * MAX_DEGREE:
        return None
    return tuple(map(from_expr, reversed(sympy.Poly(expr, X).all_coeffs())))


def rational_polynomial(expr: Expr) -> fmpq_poly | None:
    """Expand in flint, a hundred times quicker than ``Poly``, if every number is a fraction."""
    if expr.is_Rational or expr == X:
        return fmpq_poly([as_fraction(from_expr(expr))] if expr.is_Rational else [0, 1])
    is_power = expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp.p <= MAX_DEGREE
    if not (expr.is_Add or expr.is_Mul or is_power):
        return None
    parts = []
    for argument in [expr.base] if is_power else expr.args:
        part = rational_polynomial(argument)
        if part is None or part.degree() > MAX_DEGREE:
            return None
        parts.append(part)
    if is_power:
        return parts[0] ** expr.exp.p
    return reduce(operator.add if expr.is_Add else operator.mul, parts)


def multiply(first: Sequence[Value], second: Sequence[Value]) -> list[Value]:
    """Return the product of two polynomials."""
    product: list[Value] = [ZERO] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            product[i + j] += a * b
    return product


def by_degree(terms: Iterable[tuple[int, Value]]) -> tuple[list[Value], int]:
    """Return the coefficients of a sum of (degree, coefficient) terms, and its lowest degree."""
    sums = like_terms_added(terms)
    lowest = min(sums)
    return [sums.get(degree, ZERO) for degree in range(lowest, max(sums) + 1)], lowest


def shifted(coefficients: Sequence[Value], shift: Value) -> list[Value]:
    """Return the coefficients of p(u + shift)."""
    moved: list[Value] = []
    for k in range(len(coefficients)):
        later = enumerate(coefficients[k:], k)
        moved.append(sum(math.prod([shift] * (n - k), start=c * math.comb(n, k)) for n, c in later))
    return moved


def whole_multiples(values: Sequence[Value]) -> tuple[Value, list[int]] | None:
    """Return the largest positive unit of which all these are whole multiples, and the multiples.

    None if there is no such unit, or if the multiples are too large to be degrees.
    """
    ratios = [settle(tidied(divided(value, values[0]))) for value in values]
    if Quantity in map(type, ratios):
        return None
    common = sign(values[0]) * math.lcm(*(int(as_fraction(ratio).q) for ratio in ratios))
    multiples = [int(as_fraction(ratio) * common) for ratio in ratios]
    is_short = max(map(abs, multiples)) <= MAX_DEGREE
    return (divided(values[0], common), multiples) if is_short else None
