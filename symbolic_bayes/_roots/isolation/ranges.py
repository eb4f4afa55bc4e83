"""Bound a formula on a wide interval, with the lower and the upper bound kept apart.

A ball round exp(x) for 100 <= x <= 200 reaches below 0, as its radius has few digits. Two bounds
keep the e**100 that shows the term to be large. Proofs rest on these bounds, so unlike
``_numerics/ranges.py`` this takes only the functions in ``RISING`` to be monotone.
"""

from collections.abc import Callable
from functools import reduce

import sympy
from sympy import Expr

from ..._exact.special import Phi
from ..._numerics import NAN, arb, arb_poly, ball_function, enclose
from ..terms import X

Range = tuple[arb, arb]  # exact, or NaN if nothing is known
RISING = sympy.exp, sympy.log, sympy.asinh, sympy.atan, Phi


class Ranges:
    """The ranges of formulas in ``X`` between two exact points."""

    def __init__(self, low: arb, high: arb) -> None:
        self.ball = low.union(high)
        self.known: dict[Expr, Range] = {X: (low, high)}

    def of(self, expr: Expr) -> Range:
        """Return a lower and an upper bound."""
        if expr not in self.known:
            self.known[expr] = self._bounds(expr)
        return self.known[expr]

    def of_polynomial(self, polynomial: arb_poly) -> Range:
        """Bound a polynomial, in the distance from the end that is nearer 0."""
        near, far = sorted(self.known[X], key=abs)
        steps, total = hull(arb(0), far - near), hull(arb(0))
        for coefficient in reversed(polynomial(arb_poly([near, 1])).coeffs()):
            total = plus(times(total, steps), hull(coefficient))
        return total

    def _bounds(self, expr: Expr) -> Range:
        if not expr.args or not expr.has(X):
            return hull(enclose(expr))
        if expr.is_Add or expr.is_Mul:
            return reduce(plus if expr.is_Add else times, map(self.of, expr.args))
        if isinstance(expr, RISING):
            return self._at_ends(ball_function(expr.func(X), [X]), expr.args[0])
        if expr.is_Pow and not expr.exp.has(X):
            low, high = self.of(expr.base)
            if low > 0 or high < 0:
                exponent = enclose(expr.exp)
                return self._at_ends(lambda base: base**exponent, expr.base)
        return hull(ball_function(expr, [X])(self.ball))

    def _at_ends(self, monotone: Callable[[arb], arb], argument: Expr) -> Range:
        return hull(*map(monotone, self.of(argument)))


def hull(*balls: arb) -> Range:
    """Return the least and the greatest number in some balls."""
    if not all(map(arb.is_finite, balls)):
        return NAN, NAN
    return min(map(arb.lower, balls)), max(map(arb.upper, balls))


def plus(first: Range, second: Range) -> Range:
    """Return the range of a sum."""
    return (first[0] + second[0]).lower(), (first[1] + second[1]).upper()


def times(first: Range, second: Range) -> Range:
    """Return the range of a product."""
    (a, b), (c, d) = first, second
    return hull(a * c, a * d, b * c, b * d)
