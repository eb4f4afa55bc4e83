"""Sums of monomials in a large t, and bounds on them over a stretch of t.

An expansion maps each monomial exp(k*t) * t**p * log(t)**q, written (k, p, q), to its coefficient.
Leading coefficients are exact, so they can cancel. Remainders are balls that hold for all those t.
"""

import operator
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache

from sympy import Expr, S

from ..._exact.quantities import Value, from_expr, sign, to_ball
from ..._numerics import NAN, arb, enclose

Monomial = tuple[Expr, Expr, Expr]
Coefficient = Value | arb
Expansion = dict[Monomial, Coefficient]
UNIT, T, LOG_T = (S.Zero,) * 3, (S.Zero, S.One, S.Zero), (S.Zero, S.Zero, S.One)
MAX_MONOMIALS = 200


class Unbounded(Exception):
    """The dominant terms do not settle the question on this range."""


def as_ball(coefficient: Coefficient) -> arb:
    """Enclose a coefficient."""
    return coefficient if isinstance(coefficient, arb) else to_ball(coefficient)


def _alike(a: Coefficient, b: Coefficient) -> tuple[Coefficient, Coefficient]:
    return (as_ball(a), as_ball(b)) if arb in (type(a), type(b)) else (a, b)


def gathered(terms: Iterable[tuple[Monomial, Coefficient]]) -> Expansion:
    """Add up the coefficients of each monomial, and drop those that cancel exactly."""
    total: Expansion = {}
    for monomial, coefficient in terms:
        total[monomial] = (
            sum(_alike(total[monomial], coefficient)) if monomial in total else coefficient
        )
    if len(total) > MAX_MONOMIALS:
        raise Unbounded
    return {monomial: c for monomial, c in total.items() if isinstance(c, arb) or sign(c)}


def add(*parts: Expansion) -> Expansion:
    """Return the sum of expansions."""
    return gathered(term for part in parts for term in part.items())


def times(first: Expansion, second: Expansion) -> Expansion:
    """Return the product of two expansions."""
    pairs = ((m, n, *_alike(a, b)) for m, a in first.items() for n, b in second.items())
    return gathered(((m[0] + n[0], m[1] + n[1], m[2] + n[2]), a * b) for m, n, a, b in pairs)


def scaled(expansion: Expansion, factor: Coefficient) -> Expansion:
    """Multiply by a constant."""
    if not isinstance(factor, arb) and not sign(factor):
        return {}
    return {monomial: operator.mul(*_alike(c, factor)) for monomial, c in expansion.items()}


@lru_cache(maxsize=4096)
def over(m: Monomial, n: Monomial) -> Monomial:
    """Divide one monomial by another."""
    return m[0] - n[0], m[1] - n[1], m[2] - n[2]


def log_of_ratio(m: Monomial, n: Monomial) -> Expansion:
    """Expand log(m/n). A power of log(t) adds q*log(log(t)), between 0 and q*log(t)/e."""
    k, p, q = over(m, n)
    return add(
        {T: from_expr(k), LOG_T: from_expr(p)}, {LOG_T: enclose(q) * arb(0.19, 0.19)} if q else {}
    )


@lru_cache(maxsize=4096)
def outgrows(m: Monomial, n: Monomial) -> int:
    """Return 1 if m outgrows n, -1 if n outgrows m, and 0 if they are the same."""
    for part in over(m, n):
        if part != 0:
            return 1 if part > 0 else -1
    return 0


class MonomialBounds:
    """Bounds for near <= t <= far, where no ``far`` means no end."""

    def __init__(self, near: arb, far: arb | None) -> None:
        self.near, self.far = near, far
        self.sizes = {UNIT: arb(1)}

    def size(self, monomial: Monomial) -> arb:
        """Enclose a monomial on the stretch; NaN if it has no bound there."""
        if monomial not in self.sizes:
            self.sizes[monomial] = self._size(monomial)
        return self.sizes[monomial]

    def _size(self, monomial: Monomial) -> arb:
        k, p, q = map(enclose, monomial)
        t, log = self.near, self.near.log()
        # The log of the monomial falls all the way if this bound on its slope is negative.
        if not k.is_zero():
            slope = k + (p.max(0) + q.max(0) / log) / t
        elif not p.is_zero():
            slope = p + q.max(0) / log
        else:
            slope = q
        first = [k * t, p * log, q * log.log()]
        if self.far is None:
            return sum(first, arb(0)).exp().union(0) if slope < 0 else NAN
        last = [k * self.far, p * self.far.log(), q * self.far.log().log()]
        if slope < 0:
            return sum(first, arb(0)).exp().union(sum(last, arb(0)).exp())
        most, least = (sum(map(pick, first, last), arb(0)) for pick in (arb.max, arb.min))
        return most.exp().union(least.exp())

    def lead(self, expansion: Expansion) -> Monomial:
        """Return the monomial that dominates: in the limit, or at the near end if t is bounded."""
        if not expansion:
            raise Unbounded
        if self.far is None:
            return max(expansion, key=cmp_to_key(outgrows))
        logs = self.near, self.near.log(), self.near.log().log()

        def log_size(monomial: Monomial) -> arb:
            parts = sum(enclose(part) * log for part, log in zip(monomial, logs))
            return (abs(as_ball(expansion[monomial])).upper().log() + parts).mid()

        return max(expansion, key=log_size)

    def range(self, expansion: Expansion, unit: Monomial = UNIT) -> arb:
        """Enclose an expansion, divided by a monomial."""
        return sum((as_ball(c) * self.size(over(m, unit)) for m, c in expansion.items()), arb(0))

    def sign(self, expansion: Expansion) -> int:
        """Return the sign that an expansion keeps on the whole stretch."""
        ratio = self.range(expansion, self.lead(expansion))
        if not ratio != 0:  # noqa: SIM202
            raise Unbounded
        return 1 if ratio > 0 else -1

    def least_size(self, expansion: Expansion) -> arb:
        """Return a lower bound on the absolute value."""
        lead = self.lead(expansion)
        return (
            self.range(expansion, lead).abs_lower() / self.size(over(UNIT, lead)).upper()
        ).lower()

    def exp_range(self, expansion: Expansion) -> arb:
        """Enclose exp(expansion), which may fall to 0 but must not grow without bound."""
        if (plain := self.range(expansion)).rad() < 10:
            return plain.lower().exp().union(plain.upper().exp())
        if self.sign(expansion) > 0:
            raise Unbounded
        return (-self.least_size(expansion)).exp().union(0)
