"""Bound an expression all the way to an end of its interval, from its dominant terms.

Near the end, x is +-t or end +- 1/t for a large t. An expansion maps each monomial
exp(k*t) * t**p * log(t)**q, written (k, p, q), to its coefficient. Leading coefficients are exact, so
they can cancel; remainders are balls that hold for the whole range of t.
"""

import math
import operator
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy
from sympy import Expr, S

from ..certified import NAN, arb, arb_series, ball_function, enclose
from ..symbolic import quantities
from ..symbolic.quantities import ONE, ZERO, Value, from_expr, sign, to_ball, to_expr
from ..symbolic.special import Phi
from .polynomials import POWERS
from .terms import Exponent, X

Monomial = tuple[Expr, Expr, Expr]
Expansion = dict[Monomial, Any]
UNIT, T, LOG_T = (S.Zero,) * 3, (S.Zero, S.One, S.Zero), (S.Zero, S.Zero, S.One)
MAX_MONOMIALS = 200


class Unbounded(Exception):
    """The dominant terms do not settle the question on this range."""


def _ball(coefficient: Any) -> arb:
    return coefficient if type(coefficient) is arb else to_ball(coefficient)


def _alike(a: Any, b: Any) -> tuple[Any, Any]:
    return (_ball(a), _ball(b)) if arb in (type(a), type(b)) else (a, b)


def _gather(terms: Iterable[tuple[Monomial, Any]]) -> Expansion:
    total: Expansion = {}
    for monomial, coefficient in terms:
        total[monomial] = sum(_alike(total[monomial], coefficient)) if monomial in total else coefficient
    if len(total) > MAX_MONOMIALS:
        raise Unbounded
    return {monomial: c for monomial, c in total.items() if type(c) is arb or sign(c)}


def add(*parts: Expansion) -> Expansion:
    """Return the sum of expansions."""
    return _gather(term for part in parts for term in part.items())


def times(first: Expansion, second: Expansion) -> Expansion:
    """Return the product of two expansions."""
    pairs = ((m, n, *_alike(a, b)) for m, a in first.items() for n, b in second.items())
    return _gather(((m[0] + n[0], m[1] + n[1], m[2] + n[2]), a * b) for m, n, a, b in pairs)


def _scaled(expansion: Expansion, factor: Any) -> Expansion:
    if type(factor) is not arb and not sign(factor):
        return {}
    return {monomial: operator.mul(*_alike(c, factor)) for monomial, c in expansion.items()}


@lru_cache(maxsize=4096)
def _over(m: Monomial, n: Monomial) -> Monomial:
    return m[0] - n[0], m[1] - n[1], m[2] - n[2]


def log_of_ratio(m: Monomial, n: Monomial) -> Expansion:
    """Expand log(m/n). A power of log(t) adds q*log(log(t)), which lies between 0 and q*log(t)/e."""
    k, p, q = _over(m, n)
    return add({T: from_expr(k), LOG_T: from_expr(p)}, {LOG_T: enclose(q) * arb(0.19, 0.19)} if q else {})


@lru_cache(maxsize=4096)
def _outgrows(m: Monomial, n: Monomial) -> int:
    return next((1 if part > 0 else -1 for part in _over(m, n) if part != 0), 0)


class Approach:
    """The stretch near <= t <= far towards ``end``; ``side`` is 1 for an upper end and -1 for a lower.

    Towards an infinite end, x is origin + side*unit*t, so any box can be seen as a finite stretch.
    Each function keeps ``order`` terms of its Taylor series exact.
    """

    order = 1

    def __init__(
        self, end: Value, side: int, near: arb, far: arb | None = None, origin: Value = 0, unit: Value = ONE
    ) -> None:
        self.near, self.far = near, far
        self.sizes = {UNIT: arb(1)}
        inverse = _over(UNIT, T)
        x = _gather(
            [(UNIT, origin), (T, unit * side)]
            if type(end) is float
            else [(UNIT, end), (inverse, -ONE * side)]
        )
        self.known: dict[Expr, Expansion] = {X: x}

    def size(self, monomial: Monomial) -> arb:
        """Enclose a monomial on the stretch; NaN if it has no bound there."""
        if monomial not in self.sizes:
            self.sizes[monomial] = self._size(monomial)
        return self.sizes[monomial]

    def _size(self, monomial: Monomial) -> arb:
        k, p, q = map(enclose, monomial)
        t, log = self.near, self.near.log()
        slope = q if k == 0 == p else p + q.max(0) / log if k == 0 else k + (p.max(0) + q.max(0) / log) / t
        first = [k * t, p * log, q * log.log()]
        if self.far is None:
            return sum(first, arb(0)).exp().union(0) if slope < 0 else NAN
        last = [k * self.far, p * self.far.log(), q * self.far.log().log()]
        if slope < 0:
            return sum(first, arb(0)).exp().union(sum(last, arb(0)).exp())
        most, least = (sum(map(pick, first, last), arb(0)) for pick in (arb.max, arb.min))
        return most.exp().union(least.exp())

    def lead(self, expansion: Expansion) -> Monomial:
        """Return the monomial that dominates: in the limit, or at the near end of a finite stretch."""
        if not expansion:
            raise Unbounded
        if self.far is None:
            return max(expansion, key=cmp_to_key(_outgrows))
        logs = self.near, self.near.log(), self.near.log().log()

        def height(monomial: Monomial) -> arb:
            parts = sum(enclose(part) * log for part, log in zip(monomial, logs))
            return (abs(_ball(expansion[monomial])).upper().log() + parts).mid()

        return max(expansion, key=height)

    def range(self, expansion: Expansion, unit: Monomial = UNIT) -> arb:
        """Enclose an expansion, divided by a monomial."""
        return sum((_ball(c) * self.size(_over(m, unit)) for m, c in expansion.items()), arb(0))

    def sign(self, expansion: Expansion) -> int:
        """Return the sign that an expansion keeps on the whole stretch."""
        ratio = self.range(expansion, self.lead(expansion))
        if not ratio != 0:  # noqa: SIM202
            raise Unbounded
        return 1 if ratio > 0 else -1

    def least_size(self, expansion: Expansion) -> arb:
        """Return a lower bound on the absolute value."""
        lead = self.lead(expansion)
        return (self.range(expansion, lead).abs_lower() / self.size(_over(UNIT, lead)).upper()).lower()

    def exp_range(self, expansion: Expansion) -> arb:
        """Enclose exp(expansion), which may fall to 0 but must not grow without bound."""
        if (plain := self.range(expansion)).rad() < 10:
            return plain.lower().exp().union(plain.upper().exp())
        if self.sign(expansion) > 0:
            raise Unbounded
        return (-self.least_size(expansion)).exp().union(0)

    def exponent(self, exponent: Exponent) -> Expansion:
        """Expand an exponent."""
        parts = [*zip(POWERS, exponent.polynomial), *exponent.features.items()]
        return add(*(_scaled(self.expand(feature), c) for feature, c in parts))

    def term(self, exponent: Exponent, factor: Expr) -> Expansion:
        """Expand exp(exponent)*factor."""
        return times(self._exp(self.exponent(exponent)), self.expand(factor))

    def expand(self, expr: Expr) -> Expansion:
        """Expand an expression in ``X``."""
        if expr not in self.known:
            self.known[expr] = self._expand(expr)
        return self.known[expr]

    def _expand(self, expr: Expr) -> Expansion:
        if not expr.has(X):
            return _gather([(UNIT, from_expr(expr))])
        if expr.is_Add:
            return add(*map(self.expand, expr.args))
        if expr.is_Mul:
            return times(*map(self.expand, expr.as_two_terms()))
        if expr.is_Pow:
            base, power = expr.args
            if power.has(X):
                return self._exp(times(self.expand(power), self.expand(sympy.log(base))))
            if power.is_Integer and 1 < power <= 24:
                return times(self.expand(base), self.expand(base ** (power - 1)))
            return self._power(self.expand(base), to_expr(from_expr(power)))
        *others, last = expr.args
        if any(other.has(X) for other in others):
            raise Unbounded
        if isinstance(expr, sympy.log):
            return self._far_logarithm(last) or self._log(self.expand(last))
        return self._exp(self.expand(last)) if isinstance(expr, sympy.exp) else self._function(expr)

    def _split(self, expansion: Expansion) -> tuple[Monomial, Any, Expansion, arb]:
        """Write an expansion as c*m*(1 + small). Return m, c, small and a ball that holds 1 and 1 + small."""
        lead = self.lead(expansion)
        c = expansion[lead]
        small = times({m: a for m, a in expansion.items() if m != lead}, {_over(UNIT, lead): 1 / c})
        around = (1 + self.range(small)).union(1)
        if not (around > 0 and _ball(c) != 0):
            raise Unbounded
        return lead, c, small, around

    def _taylor(self, function: Expr, centre: Value, small: Expansion) -> Expansion | None:
        """Expand f(centre + small) - f(centre), with Lagrange's remainder; None at the first order."""
        if self.order == 1 or not small:
            return None
        parts, power = [], small
        for k in range(1, self.order):
            function = function.diff(X)
            coefficient = function.xreplace({X: to_expr(centre)}) / math.factorial(k)
            parts.append(_scaled(power, from_expr(coefficient)))
            power = self._truncated(times(power, small))
        span = _ball(centre) + self.range(small).union(0)
        last = ball_function(function.diff(X), [X])(span) / math.factorial(self.order)
        return add(*parts, _scaled(power, last))

    def _truncated(self, expansion: Expansion) -> Expansion:
        """Fold whatever is smaller than t**-order into a ball at that size."""
        limit = S.Zero, S(-self.order), S.Zero
        tiny = {m: c for m, c in expansion.items() if _outgrows(m, limit) <= 0}
        kept = {m: c for m, c in expansion.items() if m not in tiny}
        return kept | {limit: self.range(tiny, limit)} if tiny else kept

    def _log(self, expansion: Expansion) -> Expansion:
        lead, c, small, around = self._split(expansion)
        if not _ball(c) > 0:
            raise Unbounded
        constant = c.log() if type(c) is arb else quantities.log(c)
        rest = self._taylor(sympy.log(X), ONE, small) or _scaled(small, 1 / around)
        return add({UNIT: constant}, log_of_ratio(lead, UNIT), rest)

    def _power(self, expansion: Expansion, power: Expr) -> Expansion:
        lead, c, small, around = self._split(expansion)
        side, ball = 1 if _ball(c) > 0 else -1, enclose(power)
        if side < 0 and not power.is_Integer:
            raise Unbounded
        size = (side * c) ** ball if type(c) is arb else quantities.power(side * c, from_expr(power))
        front = {tuple(part * power for part in lead): -size if side < 0 and power.is_odd else size}
        rest = self._taylor(X**power, ONE, small) or _scaled(small, ball * around ** (ball - 1))
        return times(front, add({UNIT: ONE}, rest))

    def _exp(self, expansion: Expansion) -> Expansion:
        rest = dict(expansion)
        k, p, c = (rest.pop(m) if type(rest.get(m, NAN)) is not arb else 0 for m in (T, LOG_T, UNIT))
        front = {(to_expr(k), to_expr(p), S.Zero): quantities.exp(c)}
        if (span := self.range(rest)).rad() < 1:
            rest = self._taylor(sympy.exp(X), ZERO, rest) or _scaled(rest, span.union(0).exp())
            return times(front, add({UNIT: ONE}, rest))
        if self.order > 1:
            bound = self.exp_range(add(expansion, {LOG_T: ONE * self.order}))
            return {(S.Zero, S(-self.order), S.Zero): bound}
        return {(S.NegativeOne, S.Zero, S.Zero): self.exp_range(add(expansion, {T: ONE}))}

    def _large(self, z: Expansion) -> int:
        """Return the sign of z if it stays beyond 2 in size and is not nearly constant, and 0 otherwise."""
        return self.sign(z) if z and not self.range(z).rad() < 1 and self.least_size(z) > 2 else 0

    def _far_logarithm(self, inner: Expr) -> Expansion | None:
        """Expand the log of Phi(z) or of a modified Bessel function for large z, by classical bounds."""
        if not isinstance(inner, Phi | sympy.besseli | sympy.besselk) or any(
            part.has(X) for part in inner.args[:-1]
        ):
            return None
        z = self.expand(inner.args[-1])
        if not (side := self._large(z)):
            return None
        limit = -(2 * arb.pi()).log() / 2
        if not isinstance(inner, Phi):
            least, order = self.least_size(z).min(10**6).lower(), enclose(inner.order)
            growth = ONE if isinstance(inner, sympy.besseli) else -ONE
            scaled = (least.bessel_i if growth > 0 else least.bessel_k)(order, scaled=True)
            rest = (scaled * least.sqrt()).log().union(limit if growth > 0 else limit + arb.pi().log())
            return add(_scaled(z, growth), _scaled(self._log(z), -ONE / 2), {UNIT: rest + arb(0, 0.5)})
        if side > 0:
            return _scaled(self._power(z, S(-2)), arb(-0.5, 0.5))
        tail = add(_scaled(times(z, z), -ONE / 2), _scaled(self._log(_scaled(z, -ONE)), -ONE))
        return add(tail, {UNIT: limit + arb(-0.15, 0.15)})

    def _function(self, expr: Expr) -> Expansion:
        *others, argument = expr.args
        z, function = self.expand(argument), expr.func(*others, X)
        span, centre = self.range(z), z.get(UNIT, 0)
        if isinstance(expr, sympy.besseli) and span.rad() < 1 and UNIT not in z and expr.order != 0:
            order = to_expr(from_expr(expr.order))
            rest = (span * span / 4).hypgeom_0f1(enclose(order + 1), regularized=True)
            return _scaled(self._power(_scaled(z, ONE / 2), order), rest)
        if isinstance(expr, sympy.besselk) and span < 1 and UNIT not in z:
            order = abs(to_expr(from_expr(expr.order)))
            if order == 0:  # K0(z) + log(z) rises from 0.115 to 0.422 on (0, 1)
                return add(_scaled(self._log(z), -ONE), {UNIT: arb(0.27, 0.16)})
            n, top = enclose(order), span.upper()  # z**n * K(z) falls from its value at 0
            return _scaled(self._power(z, -order), (2 ** (n - 1) * n.gamma()).union(top**n * top.bessel_k(n)))
        if isinstance(expr, sympy.loggamma) and self._large(z) > 0:  # Stirling, with the remainder's bound
            main = add(times(add(z, {UNIT: -ONE / 2}), self._log(z)), _scaled(z, -ONE))
            rest = _scaled(self._power(z, S.NegativeOne), arb(0.05, 0.05))
            return add(main, rest, {UNIT: from_expr(sympy.log(2 * sympy.pi) / 2)})
        if isinstance(expr, sympy.asinh | sympy.acosh) and (side := self._large(z)):
            rest = _scaled(self._power(z, S(-2)), arb(0, 0.5))
            return _scaled(add(self._log(_scaled(z, 2 * side * ONE)), rest), side * ONE)
        if span.rad() < 1 and type(centre) is not arb:  # the mean value theorem
            slope = ball_function(function, [X])(arb_series([span.union(_ball(centre)), 1], prec=2))[1]
            if slope.is_finite():
                small = {monomial: c for monomial, c in z.items() if monomial != UNIT}
                rest = self._taylor(function, centre, small) or _scaled(small, slope)
                return add({UNIT: from_expr(function.xreplace({X: to_expr(centre)}))}, rest)
        if isinstance(expr, sympy.sin | sympy.cos | sympy.besselj):
            return {UNIT: arb(0, 1)}
        if isinstance(expr, sympy.atan | Phi) and (side := self._large(z)):
            limit = enclose(function.xreplace({X: side * S.Infinity}))
            return {UNIT: limit.union(ball_function(function, [X])(side * self.least_size(z)))}
        raise Unbounded
