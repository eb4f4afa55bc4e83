"""Exponential polynomials: sums of polynomials times x**p, exp(polynomial) and powers of log(x).

They are closed under products and derivatives, which are exact in flint, as ``rolle`` needs. It
also needs their signs in the limit at each end, which ``leading_term`` reads off the coefficients.
It never asks from what point on a sign holds; that is the far dearer job of ``asymptotics``.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr

from ..._exact.quantities import ONE, ZERO, Value, as_fraction, from_expr, to_ball
from ..._numerics import arb, arb_poly, fmpq, fmpq_poly
from ..polynomials import MAX_DEGREE, rational_polynomial
from ..terms import X

NOUGHT, UNIT, LINE = fmpq_poly([]), fmpq_poly([1]), fmpq_poly([0, 1])


class Unsettled(Exception):
    """The expression is not of this shape, or the working precision cannot tell a sign."""


class Summand(NamedTuple):
    """size*polynomial*x**power*exp(exponent)*log(x)**logs. A power or a log implies that x > 0."""

    polynomial: fmpq_poly
    power: fmpq = ZERO
    exponent: fmpq_poly = NOUGHT
    logs: int = 0
    size: Value = ONE


Sum = Sequence[Summand]


def collected(parts: Iterable[Summand]) -> Sum:
    """Add up the parts that differ only by their polynomials and by whole powers of x."""
    total: list[Summand] = []
    for part in parts:
        for index, (polynomial, power, exponent, logs, size) in enumerate(total):
            gap = part.power - power
            if size is part.size and logs == part.logs and exponent == part.exponent and gap.q == 1:
                if abs(gap) > MAX_DEGREE:
                    raise Unsettled
                if gap < 0:
                    polynomial, power, gap = polynomial.left_shift(-int(gap)), part.power, ZERO
                polynomial = polynomial + part.polynomial.left_shift(int(gap))
                total[index] = Summand(polynomial, power, exponent, logs, size)
                break
        else:
            total.append(part)
    return [part for part in total if part.polynomial]


def product(first: Sum, second: Sum) -> list[Summand]:
    """Return the parts of a product."""
    return [
        Summand(p * q, a + b, e + f, m + n, _sizes(s, t))
        for p, a, e, m, s in first
        for q, b, f, n, t in second
    ]


def _sizes(first: Value, second: Value) -> Value:
    """Multiply two sizes. A 1 keeps the other's identity, by which like parts are known."""
    if first is ONE:
        return second
    return first if second is ONE else first * second


def constant(value: Value) -> Sum:
    """Return a number as a sum."""
    return [Summand(fmpq_poly([value])) if type(value) is fmpq else Summand(UNIT, size=value)]


def derivative(parts: Sum) -> Sum:
    """Return the derivative."""
    found = []
    for polynomial, power, exponent, logs, size in parts:
        plain = polynomial.derivative() + polynomial * exponent.derivative()
        if power:
            lowered = plain * LINE + power * polynomial
            found.append(Summand(lowered, power - 1, exponent, logs, size))
        else:
            found.append(Summand(plain, power, exponent, logs, size))
        if logs:
            found.append(Summand(logs * polynomial, power - 1, exponent, logs - 1, size))
    return found


@lru_cache(maxsize=1024)
def parts_of(expr: Expr) -> Sum:
    """Read an expression in ``X``."""
    if (polynomial := rational_polynomial(expr)) is not None:
        return [Summand(polynomial)]
    if expr.is_Add:
        return collected(part for term in expr.args for part in parts_of(term))
    if expr.is_Mul:
        return collected(product(*map(parts_of, expr.as_two_terms())))
    base, n = expr.args if expr.is_Pow else (expr, sympy.S.One)
    if base == X and type(power := from_expr(n)) is fmpq:
        return [Summand(UNIT, power)]
    if isinstance(base, sympy.log) and base.args[0] == X and n.is_Integer and 0 < n.p < 4:
        return [Summand(UNIT, logs=n.p)]
    if isinstance(expr, sympy.exp) and (exponent := rational_polynomial(expr.args[0])) is not None:
        return [Summand(UNIT, exponent=exponent)]
    if expr.is_number:
        return constant(from_expr(expr))
    raise Unsettled


def as_function(parts: Sum) -> Callable[[arb], arb]:
    """Return a function on balls with the sign of a sum, scaled to suit the secant method."""
    balls = [
        (arb_poly(polynomial) * to_ball(size), power, arb_poly(exponent), logs)
        for polynomial, power, exponent, logs, size in parts
    ]

    def at(x: arb) -> arb:
        total = sizes = arb(0)
        for polynomial, power, exponent, logs in balls:
            value = polynomial(x)
            if power:
                value *= x**power
            if exponent.length():
                value *= exponent(x).exp()
            for _ in range(logs):
                value *= x.log()
            total, sizes = total + value, sizes + abs(value)
        return total / sizes.mid()

    return at


class Growth(NamedTuple):
    """The order of growth exp(exponent)*t**power*log(t)**logs, as t tends to infinity."""

    exponent: fmpq_poly
    power: fmpq
    logs: int

    def versus(self, other: "Growth") -> int:
        """Return 1 if this outgrows the other, -1 if the other does, and 0 if they are the same."""
        gap = self.exponent - other.exponent
        if gap.degree() > 0:
            lead = gap[gap.degree()]
        else:
            lead = self.power - other.power or fmpq(self.logs - other.logs)
        return (lead > 0) - (lead < 0)


def leading_term(parts: Sum, end: Value, side: int) -> tuple[Growth, int]:
    """Return the growth and sign of a sum as t -> oo, where x = side*t, or end - side/t."""
    finite = type(end) is not float
    origin = as_fraction(end) if finite else ZERO
    change = fmpq_poly([origin, -side]) if finite else side * LINE
    top, total = None, arb(0)
    if (origin < 0 if finite else side < 0) and any(part.power or part.logs for part in parts):
        raise Unsettled
    for polynomial, power, exponent, logs, size in parts:
        coefficients, factor = polynomial(change).coeffs(), to_ball(size)
        if exponent:
            factor *= arb(exponent(origin)).exp()
        if not finite:
            growth = Growth(exponent(change), power + len(coefficients) - 1, logs)
            lead = coefficients[-1]
        else:
            order = next(k for k, c in enumerate(coefficients) if c)
            if origin and (power or logs):  # away from 0, those are only numbers
                factor *= arb(origin) ** power * arb(origin).log() ** logs
                power, logs = ZERO, 0
            growth, lead = Growth(NOUGHT, -power - order, logs), (-1) ** logs * coefficients[order]
        rank = 1 if top is None else growth.versus(top)
        if rank >= 0:
            top, total = growth, factor * lead + (0 if rank else total)
    if top is None or not (total > 0 or total < 0):
        raise Unsettled
    return top, 1 if total > 0 else -1
