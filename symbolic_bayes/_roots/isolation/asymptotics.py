"""Expand any formula towards an end of its interval, where x is ±unit*t or end ± unit/t.

The remainders are bounded for all t beyond a given one, so a search learns where it may stop. A
limit alone, such as ``exp_polynomials.leading_term`` gives, could not tell it that.
"""

import math

import sympy
from sympy import Expr, S

from ..._exact import quantities
from ..._exact.quantities import ONE, ZERO, Value, from_expr, to_expr
from ..._exact.special import Phi
from ..._numerics import NAN, arb, arb_series, ball_function, enclose
from ..polynomials import MAX_DEGREE, POWERS
from ..terms import Exponent, X
from .expansions import (
    LOG_LOG_T,
    LOG_T,
    UNIT,
    Coefficient,
    Expansion,
    Monomial,
    MonomialBounds,
    T,
    Unbounded,
    add,
    as_ball,
    gathered,
    log_of_ratio,
    monomial_of,
    outgrows,
    over,
    raised,
    scaled,
    times,
)


class Asymptotics(MonomialBounds):
    """Expansions for near <= t <= far towards ``end``, whose ``side`` is 1 or -1.

    Each function keeps ``order`` terms of its Taylor series exact.
    """

    order = 1

    def __init__(
        self, end: Value, side: int, near: arb, far: arb | None = None, unit: Value = ONE
    ) -> None:
        super().__init__(near, far)
        x: Expansion = {T: side * unit}
        if type(end) is not float:
            x = gathered([(UNIT, end), (over(UNIT, T), -side * unit)])
        self.known: dict[Expr, Expansion] = {X: x}

    def exponent(self, exponent: Exponent) -> Expansion:
        """Expand an exponent."""
        parts = [*zip(POWERS, exponent.polynomial), *exponent.basis_functions.items()]
        return add(*(scaled(self.expand(basis_function), c) for basis_function, c in parts))

    def term(self, exponent: Exponent, factor: Expr) -> Expansion:
        """Expand exp(exponent)*factor. The constant is kept apart, as its sign may not be known."""
        (constant, *rest), basis_functions = exponent
        varying = self._exp(self.exponent(Exponent([ZERO, *rest], basis_functions)))
        return times(scaled(varying, quantities.exp(constant)), self.expand(factor))

    def expand(self, expr: Expr) -> Expansion:
        """Expand an expression in ``X``."""
        if expr not in self.known:
            self.known[expr] = self._expand(expr)
        return self.known[expr]

    def _expand(self, expr: Expr) -> Expansion:
        if not expr.has(X):
            return gathered([(UNIT, from_expr(expr))])
        if expr.is_Add:
            return add(*map(self.expand, expr.args))
        if expr.is_Mul:
            return times(*map(self.expand, expr.as_two_terms()))
        if expr.is_Pow:
            base, power = expr.args
            if power.has(X):
                return self._exp(times(self.expand(power), self.expand(sympy.log(base))))
            if power.is_Integer and 1 < power <= MAX_DEGREE:
                return times(self.expand(base), self.expand(base ** (power - 1)))
            return self._power(self.expand(base), to_expr(from_expr(power)))
        *others, last = expr.args
        if any(other.has(X) for other in others):
            raise Unbounded
        if isinstance(expr, sympy.log):
            return self._far_logarithm(last) or self._log(self.expand(last))
        return self._exp(self.expand(last)) if isinstance(expr, sympy.exp) else self._function(expr)

    def _split(self, expansion: Expansion) -> tuple[Monomial, Coefficient, Expansion, arb]:
        """Write it as c*m*(1 + small). Return m, c, small and a ball that holds 1 and 1 + small."""
        lead = self.lead(expansion)
        c = expansion[lead]
        others = {monomial: a for monomial, a in expansion.items() if monomial != lead}
        small = times(others, {over(UNIT, lead): ONE / c})
        around = (1 + self.range(small)).union(1)
        if not (around > 0 and as_ball(c) != 0):
            raise Unbounded
        return lead, c, small, around

    def _taylor(self, function: Expr, centre: Value, small: Expansion) -> Expansion | None:
        """Expand f(centre + small) - f(centre) with Lagrange's remainder; None at order 1."""
        if self.order == 1 or not small:
            return None
        parts, power = [], small
        for k in range(1, self.order):
            function = function.diff(X)
            coefficient = function.xreplace({X: to_expr(centre)}) / math.factorial(k)
            parts.append(scaled(power, from_expr(coefficient)))
            power = self._truncated(times(power, small))
        span = as_ball(centre) + self.range(small).union(0)
        last = ball_function(function.diff(X), [X])(span) / math.factorial(self.order)
        return add(*parts, scaled(power, last))

    def _truncated(self, expansion: Expansion) -> Expansion:
        """Fold whatever is smaller than t**-order into a ball at that size."""
        limit = monomial_of(p=-self.order)
        tiny = {m: c for m, c in expansion.items() if outgrows(m, limit) <= 0}
        kept = {m: c for m, c in expansion.items() if m not in tiny}
        return kept | {limit: self.range(tiny, limit)} if tiny else kept

    def _log(self, expansion: Expansion) -> Expansion:
        lead, c, small, around = self._split(expansion)
        if not as_ball(c) > 0:
            raise Unbounded
        constant = c.log() if isinstance(c, arb) else quantities.log(c)
        rest = self._taylor(sympy.log(X), ONE, small) or scaled(small, 1 / around)
        return add({UNIT: constant}, log_of_ratio(lead, UNIT), rest)

    def _power(self, expansion: Expansion, power: Expr) -> Expansion:
        lead, c, small, around = self._split(expansion)
        side, ball = 1 if as_ball(c) > 0 else -1, enclose(power)
        if side < 0 and not power.is_Integer:
            raise Unbounded
        size: Coefficient
        if isinstance(c, arb):
            size = (side * c) ** ball
        else:
            size = quantities.power(side * c, from_expr(power))
        front = {raised(lead, power): -size if side < 0 and power.is_odd else size}
        rest = self._taylor(X**power, ONE, small) or scaled(small, ball * around ** (ball - 1))
        return times(front, add({UNIT: ONE}, rest))

    def _exp(self, expansion: Expansion) -> Expansion:
        rest = dict(expansion)

        def exact_part(monomial: Monomial) -> Value:
            coefficient = rest.get(monomial, NAN)
            if isinstance(coefficient, arb):
                return ZERO
            del rest[monomial]
            return coefficient

        k, p, q, c = map(exact_part, (T, LOG_T, LOG_LOG_T, UNIT))
        front: Expansion = {monomial_of(k, p, q): quantities.exp(c)}
        if (span := self.range(rest)).rad() < 1:
            rest = self._taylor(sympy.exp(X), ZERO, rest) or scaled(rest, span.union(0).exp())
            return times(front, add({UNIT: ONE}, rest))
        if self.order > 1:
            bound = self.exp_range(add(expansion, {LOG_T: ONE * self.order}))
            return {monomial_of(p=-self.order): bound}
        return {monomial_of(k=-1): self.exp_range(add(expansion, {T: ONE}))}

    def _large(self, z: Expansion) -> int:
        """Return the sign of z if it stays beyond 2 in size and is not nearly constant, else 0."""
        return self.sign(z) if z and not self.range(z).rad() < 1 and self.least_size(z) > 2 else 0

    def _far_logarithm(self, inner: Expr) -> Expansion | None:
        """Expand the log of Phi(z) or of a modified Bessel function for large z."""
        is_known = isinstance(inner, Phi | sympy.besseli | sympy.besselk)
        if not is_known or any(order.has(X) for order in inner.args[:-1]):
            return None
        z = self.expand(inner.args[-1])
        if not (side := self._large(z)):
            return None
        return (
            self._log_phi(z, side) if isinstance(inner, Phi) else self._log_bessel(inner, z, side)
        )

    def _log_phi(self, z: Expansion, side: int) -> Expansion:
        if side > 0:
            return scaled(self._power(z, S(-2)), arb(-0.5, 0.5))
        tail = add(scaled(times(z, z), -ONE / 2), scaled(self._log(scaled(z, -ONE)), -ONE))
        mills = arb(-0.15, 0.15)  # the log of |z| times Mills's ratio, for |z| > 2
        return add(tail, {UNIT: mills - (2 * arb.pi()).log() / 2})

    def _log_bessel(self, call: Expr, z: Expansion, side: int) -> Expansion | None:
        """In the limit, log I is z - log(2*pi*z)/2 and log K is -z - log(2*z/pi)/2."""
        is_i = isinstance(call, sympy.besseli)
        if side < 0:  # I is even at an even order; otherwise it is not positive there
            if not (is_i and call.order.is_even):
                return None
            z = scaled(z, -ONE)
        main = add(scaled(z, ONE if is_i else -ONE), scaled(self._log(z), -ONE / 2))
        limit = -(2 * arb.pi() if is_i else 2 / arb.pi()).log() / 2
        least, order = self.least_size(z), enclose(call.order)
        shift = order * order - 0.25
        if least > 8 * (abs(shift) + 1):  # one more term, with Olver's bound on the rest
            term = scaled(self._power(z, S(-1)), shift / (-2 if is_i else 2))
            rest = scaled(self._power(z, S(-2)), (abs(shift) + 1) ** 2 * arb(0, 2))
            return add(main, {UNIT: limit}, term, rest)
        # sqrt(z)*exp(z)*K(z) is monotone, and the like of I overshoots by less than a half.
        least = least.min(10**6).lower()
        first = (least.bessel_i if is_i else least.bessel_k)(order, scaled=True) * least.sqrt()
        return add(main, {UNIT: first.log().union(limit) + arb(0, 0.5 if is_i else 0)})

    def _bessel_near_zero(self, call: Expr, z: Expansion) -> Expansion | None:
        order, span = to_expr(from_expr(call.order)), self.range(z)
        if isinstance(call, sympy.besseli):
            if order == 0 or not span.rad() < 1:
                return None
            series = (span * span / 4).hypgeom_0f1(enclose(order + 1), regularized=True)
            return scaled(self._power(scaled(z, ONE / 2), order), series)
        if not span < 1:
            return None
        if order == 0:  # K0(z) + log(z) rises from 0.115 to 0.422 on (0, 1)
            return add(scaled(self._log(z), -ONE), {UNIT: arb(0.27, 0.16)})
        n, top = enclose(abs(order)), span.upper()  # z**n * K(z) falls from its value at 0
        factor = (2 ** (n - 1) * n.gamma()).union(top**n * top.bessel_k(n))
        return scaled(self._power(z, -abs(order)), factor)

    def _bessel_j(self, order: Expr, z: Expansion) -> Expansion:
        """Bound J by 1, unless its order is negative and not whole: then it is infinite at 0."""
        if order.is_integer or order.is_nonnegative:
            return {UNIT: arb(0, 1)}
        if (span := self.range(z)).rad() < 1:
            series = (-span * span / 4).hypgeom_0f1(enclose(order + 1), regularized=True)
            return scaled(self._power(scaled(z, ONE / 2), order), series)
        if self._large(z) <= 0:
            raise Unbounded
        # J**2 + Y**2 falls, by Nicholson's integral.
        least, n = self.least_size(z).min(10**6).lower(), enclose(order)
        return {UNIT: arb(0, 1) * (abs(least.bessel_j(n)) + abs(least.bessel_y(n)))}

    def _function(self, expr: Expr) -> Expansion:
        *others, argument = expr.args
        z, function = self.expand(argument), expr.func(*others, X)
        span, centre = self.range(z), z.get(UNIT, 0)
        is_bessel = isinstance(expr, sympy.besseli | sympy.besselk)
        if is_bessel and UNIT not in z and (found := self._bessel_near_zero(expr, z)):
            return found
        if isinstance(expr, sympy.loggamma) and self._large(z) > 0:  # Stirling's series
            main = add(times(add(z, {UNIT: -ONE / 2}), self._log(z)), scaled(z, -ONE))
            rest = scaled(self._power(z, S.NegativeOne), arb(0.05, 0.05))  # below 1/(12*z)
            return add(main, rest, {UNIT: from_expr(sympy.log(2 * sympy.pi) / 2)})
        if isinstance(expr, sympy.asinh | sympy.acosh) and (side := self._large(z)):
            rest = scaled(self._power(z, S(-2)), arb(0, 0.5))
            return scaled(add(self._log(scaled(z, 2 * side * ONE)), rest), side * ONE)
        if span.rad() < 1 and not isinstance(centre, arb):  # the mean value theorem
            between = arb_series([span.union(as_ball(centre)), 1], prec=2)
            slope = ball_function(function, [X])(between)[1]
            if slope.is_finite():
                small = {monomial: c for monomial, c in z.items() if monomial != UNIT}
                rest = self._taylor(function, centre, small) or scaled(small, slope)
                return add({UNIT: from_expr(function.xreplace({X: to_expr(centre)}))}, rest)
        if isinstance(expr, sympy.asin | sympy.acos) and span.is_finite():  # steep at -1 and 1
            ends = max(span.lower(), arb(-1)), min(span.upper(), arb(1))
            return {UNIT: arb.union(*map(ball_function(function, [X]), ends))}
        if isinstance(expr, sympy.sinh | sympy.cosh):
            half = ONE / 2 if isinstance(expr, sympy.cosh) else -ONE / 2
            return add(scaled(self._exp(z), ONE / 2), scaled(self._exp(scaled(z, -ONE)), half))
        if isinstance(expr, sympy.sin | sympy.cos):
            return {UNIT: arb(0, 1)}
        if isinstance(expr, sympy.besselj):
            return self._bessel_j(expr.order, z)
        if isinstance(expr, sympy.atan) and (side := self._large(z)):
            return self.expand(side * sympy.pi / 2 - sympy.atan(1 / argument))
        if isinstance(expr, Phi) and (side := self._large(z)):
            return {UNIT: arb(side > 0).union(Phi._ball(side * self.least_size(z)))}
        raise Unbounded
