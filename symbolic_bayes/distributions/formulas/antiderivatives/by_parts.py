"""Polynomials and waves times an exponential or a bell, integrated by parts."""

import sympy
from sympy import Expr, S, oo
from sympy.simplify.fu import TR8

from ...._exact.forms import exponential
from ...._exact.quantities import to_expr
from ...._exact.tidying import degree_bound
from ...._roots.polynomials import MAX_DEGREE, coefficients_of
from ...._roots.terms import ExpTerm, X
from .record import Antiderivative, bell, check_clear_of, from_primitive, logarithms, sign_of


def elementary(kernel: ExpTerm) -> Antiderivative | None:
    """A polynomial times a bell, or a polynomial in x, sines and cosines times exp(b*x)."""
    powers = logarithms(kernel)
    if powers is None or not all(
        n.is_Integer and n > 0 and base.is_polynomial(X) for base, n in powers.items()
    ):
        return None
    front = sympy.Mul(*(base**n for base, n in powers.items())) * kernel.factor
    c, b, a, *higher = (*map(to_expr, kernel.exponent.polynomial), S.Zero, S.Zero)
    if any(higher) or degree_bound(front, X) > MAX_DEGREE:
        return None
    if sign_of(a) > 0:
        check_clear_of(kernel, X, oo)
        check_clear_of(kernel, X, -oo)
        return None
    if sign_of(a) and front == 1:
        return bell(c, b, a, X)
    if sign_of(a):
        return _moments(sympy.Poly(front, X), c, b, a) if front.is_polynomial(X) else None
    parts = [_by_parts(term, b) for term in sympy.Add.make_args(_linear_in_waves(front))]
    if None in parts:
        return None
    start = -oo if sign_of(b) > 0 else None
    end = oo if sign_of(b) < 0 else None
    return from_primitive(sympy.Add(*parts) * exponential(b * X + c), S.Zero, start, end)


def _linear_in_waves(expr: Expr) -> Expr:
    """Turn products and powers of sines and cosines into sums."""
    expr = sympy.expand(expr)
    while (lower := sympy.expand(TR8(expr))) != expr:
        expr = lower
    return expr


def _moments(front: sympy.Poly, c: Expr, b: Expr, a: Expr) -> Antiderivative:
    """Take exact derivatives (Q*bell)' out of front*bell until a multiple of the bell is left."""
    slope, outside = sympy.Poly(2 * a * X + b, X), sympy.Poly(0, X)
    while front.degree() > 0:
        part = sympy.Poly(front.LC() / (2 * a) * X ** (front.degree() - 1), X)
        outside, front = outside + part, front - part.diff() - part * slope
    rest = bell(c, b, a, X).times(front.as_expr())
    edge = outside.as_expr() * exponential(a * X**2 + b * X + c)
    return rest._replace(below=rest.below + edge, above=rest.above - edge)


def _by_parts(term: Expr, rate: Expr) -> Expr | None:
    """Integrate term*exp(rate*x) and drop the exp, for a power of x times at most one wave."""
    front, wave = term.as_independent(sympy.sin, sympy.cos, as_Add=False)
    if not wave.has(X):
        front, wave = term, S.One
    is_wave = (
        isinstance(wave, sympy.sin | sympy.cos) and len(coefficients_of(wave.args[0]) or ()) == 2
    )
    if not front.is_polynomial(X) or not (is_wave or wave == 1):
        return None
    if wave == 1 and not sign_of(rate):
        return sympy.Poly(front, X).integrate().as_expr()
    frequency = wave.args[0].diff(X) if is_wave else 0
    total = S.Zero
    while front != 0:
        wave = (rate * wave - wave.diff(X)) / (rate**2 + frequency**2)
        total, front = total + front * wave, -front.diff(X)
    return total
