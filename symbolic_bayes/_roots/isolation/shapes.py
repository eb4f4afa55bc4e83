"""Sums of parts, each a polynomial times x**p, exp(polynomial) and a power of log(x).

They are closed under products and derivatives, which are exact in flint, and the part that dominates at
an end can be read off.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr

from ..._exact.quantities import ONE, ZERO, Value, from_expr, to_ball
from ..._numerics import arb, arb_poly, fmpq, fmpq_poly
from ..polynomials import rational_polynomial
from ..terms import X

NOUGHT, UNIT, LINE = fmpq_poly([]), fmpq_poly([1]), fmpq_poly([0, 1])


class Unsettled(Exception):
    """The expression is not of this shape, or the working precision cannot tell a sign."""


class Part(NamedTuple):
    """size*polynomial*x**power*exp(exponent)*log(x)**logs. A power or a logarithm implies that x > 0."""

    polynomial: fmpq_poly
    power: fmpq = ZERO
    exponent: fmpq_poly = NOUGHT
    logs: int = 0
    size: Value = ONE


Sum = Sequence[Part]


def gathered(parts: Iterable[Part]) -> Sum:
    """Add up the parts that differ only by their polynomials and by whole powers of x."""
    total: list[Part] = []
    for part in parts:
        for place, (polynomial, power, exponent, logs, size) in enumerate(total):
            gap = part.power - power
            if size is part.size and logs == part.logs and exponent == part.exponent and gap.q == 1:
                if abs(gap) > 24:
                    raise Unsettled
                if gap < 0:
                    polynomial, power, gap = polynomial.left_shift(-gap.p), part.power, ZERO
                total[place] = Part(
                    polynomial + part.polynomial.left_shift(gap.p), power, exponent, logs, size
                )
                break
        else:
            total.append(part)
    return [part for part in total if part.polynomial]


def times(first: Sum, second: Sum) -> list[Part]:
    """Return the parts of a product."""
    return [
        Part(p * q, a + b, e + f, m + n, s if t is ONE else t if s is ONE else s * t)
        for p, a, e, m, s in first
        for q, b, f, n, t in second
    ]


def constant(value: Value) -> Sum:
    """Return a number as a sum."""
    return [Part(fmpq_poly([value])) if type(value) is fmpq else Part(UNIT, size=value)]


def derivative(parts: Sum) -> Sum:
    """Return the derivative."""
    found = []
    for polynomial, power, exponent, logs, size in parts:
        plain = polynomial.derivative() + polynomial * exponent.derivative()
        if power:
            found.append(Part(plain * LINE + power * polynomial, power - 1, exponent, logs, size))
        else:
            found.append(Part(plain, power, exponent, logs, size))
        if logs:
            found.append(Part(logs * polynomial, power - 1, exponent, logs - 1, size))
    return found


@lru_cache(maxsize=1024)
def parts_of(expr: Expr) -> Sum:
    """Read an expression in ``X``."""
    if (polynomial := rational_polynomial(expr)) is not None:
        return [Part(polynomial)]
    if expr.is_Add:
        return gathered(part for term in expr.args for part in parts_of(term))
    if expr.is_Mul:
        return gathered(times(*map(parts_of, expr.as_two_terms())))
    base, n = expr.args if expr.is_Pow else (expr, sympy.S.One)
    if base == X and type(power := from_expr(n)) is fmpq:
        return [Part(UNIT, power)]
    if isinstance(base, sympy.log) and base.args[0] == X and n.is_Integer and 0 < n.p < 4:
        return [Part(UNIT, logs=n.p)]
    if isinstance(expr, sympy.exp) and (exponent := rational_polynomial(expr.args[0])) is not None:
        return [Part(UNIT, exponent=exponent)]
    if expr.is_number:
        return constant(from_expr(expr))
    raise Unsettled


def as_function(parts: Sum) -> Callable[[arb], arb]:
    """Return a function on balls with the sign of a sum, scaled so that the secant method suits it."""
    balls = [
        (
            arb_poly(p) * to_ball(size),
            arb(power) if power else None,
            arb_poly(e) if e else None,
            logs,
        )
        for p, power, e, logs, size in parts
    ]

    def at(x: arb) -> arb:
        total = sizes = 0
        for polynomial, power, exponent, logs in balls:
            value = polynomial(x)
            if power is not None:
                value *= x**power
            if exponent is not None:
                value *= exponent(x).exp()
            for _ in range(logs):
                value *= x.log()
            total, sizes = total + value, sizes + abs(value)
        return total / sizes.mid()  # type: ignore[attr-defined]

    return at


class Growth(NamedTuple):
    """exp(exponent)*t**power*log(t)**logs, for a t that grows without bound; they order as they grow."""

    exponent: fmpq_poly
    power: fmpq
    logs: int

    def versus(self, other: "Growth") -> int:
        """Return 1 if this outgrows the other, -1 if the other does, and 0 if they are the same."""
        gap = self.exponent - other.exponent
        lead = (
            (gap.degree() > 0 and gap[gap.degree()])
            or self.power - other.power
            or self.logs - other.logs
        )
        return (lead > 0) - (lead < 0)


def dominant(parts: Sum, end: Value, side: int) -> tuple[Growth, int]:
    """Return the growth and the sign of a sum at x = side*t, or at x = end - side/t if the end is finite."""
    finite = type(end) is not float
    change = fmpq_poly([end, -side]) if finite else side * LINE
    top, total = None, arb(0)
    if (end < 0 if finite else side < 0) and any(part.power or part.logs for part in parts):
        raise Unsettled
    for polynomial, power, exponent, logs, size in parts:
        coefficients, factor = polynomial(change).coeffs(), to_ball(size)
        if exponent:
            factor *= arb(exponent(end if finite else 0)).exp()
        if not finite:
            growth, lead = (
                Growth(exponent(change), power + len(coefficients) - 1, logs),
                coefficients[-1],
            )
        else:
            order = next(k for k, c in enumerate(coefficients) if c)
            lead = coefficients[order]
            if end and (power or logs):
                factor, power, logs = factor * arb(end) ** power * arb(end).log() ** logs, ZERO, 0
            growth, lead = Growth(NOUGHT, -power - order, logs), -lead if logs % 2 else lead
        rank = 1 if top is None else growth.versus(top)
        if rank >= 0:
            top, total = growth, factor * lead + (0 if rank else total)
    if top is None or not (total > 0 or total < 0):
        raise Unsettled
    return top, 1 if total > 0 else -1
