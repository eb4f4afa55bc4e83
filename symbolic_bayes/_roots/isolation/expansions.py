"""Sums of monomials in a large t, and bounds on them over a range of t.

An expansion maps each monomial exp(k*t) * t**p * log(t)**q * log(log(t))**r, written (k, p, q, r),
to its coefficient. Leading coefficients are exact, so they can cancel. Remainders are balls that
hold for all those t, which lie above e.
"""

import operator
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache

from sympy import Expr, Integer, S

from ..._exact.quantities import Value, from_expr, sign, to_ball, to_expr
from ..._numerics import NAN, arb, enclose

Monomial = tuple[int | Expr, ...]  # whole powers are integers, which hash and add quickly
Coefficient = Value | arb
Expansion = dict[Monomial, Coefficient]
MAX_MONOMIALS = 200


def monomial_of(k: Value = 0, p: Value = 0, q: Value = 0, r: Value = 0) -> Monomial:
    """Return the monomial with these powers."""
    return _monomial(map(to_expr, (k, p, q, r)))


def _monomial(powers: Iterable[int | Expr]) -> Monomial:
    return tuple(int(power) if isinstance(power, Integer) else power for power in powers)


def raised(monomial: Monomial, exponent: Expr) -> Monomial:
    """Return a power of a monomial."""
    return _monomial(power * exponent for power in monomial)


def _enclosed(monomial: Monomial) -> list[arb]:
    return [arb(power) if isinstance(power, int) else enclose(power) for power in monomial]


UNIT, T, LOG_T, LOG_LOG_T = monomial_of(), monomial_of(p=1), monomial_of(q=1), monomial_of(r=1)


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
        if monomial in total:
            coefficient = operator.add(*_alike(total.pop(monomial), coefficient))
        total[monomial] = coefficient
    if len(total) > MAX_MONOMIALS:
        raise Unbounded
    return {monomial: c for monomial, c in total.items() if isinstance(c, arb) or sign(c)}


def add(*parts: Expansion) -> Expansion:
    """Return the sum of expansions."""
    return gathered(term for part in parts for term in part.items())


def times(first: Expansion, second: Expansion) -> Expansion:
    """Return the product of two expansions."""
    pairs = ((m, n, *_alike(a, b)) for m, a in first.items() for n, b in second.items())
    return gathered((_product(m, n), a * b) for m, n, a, b in pairs)


def scaled(expansion: Expansion, factor: Coefficient) -> Expansion:
    """Multiply by a constant."""
    if not isinstance(factor, arb) and not sign(factor):
        return {}
    return {monomial: operator.mul(*_alike(c, factor)) for monomial, c in expansion.items()}


@lru_cache(maxsize=4096)
def _product(m: Monomial, n: Monomial) -> Monomial:
    return _monomial(map(operator.add, m, n))


@lru_cache(maxsize=4096)
def over(m: Monomial, n: Monomial) -> Monomial:
    """Divide one monomial by another."""
    return _monomial(map(operator.sub, m, n))


def log_of_ratio(m: Monomial, n: Monomial) -> Expansion:
    """Expand log(m/n)."""
    *powers, r = over(m, n)
    if r:
        raise Unbounded
    logs = zip((T, LOG_T, LOG_LOG_T), powers)
    return {monomial: from_expr(S(power)) for monomial, power in logs if power}


@lru_cache(maxsize=4096)
def outgrows(m: Monomial, n: Monomial) -> int:
    """Return 1 if m outgrows n, -1 if n outgrows m, and 0 if they are the same."""
    for part in over(m, n):
        if part != 0:
            return 1 if part > 0 else -1
    return 0


def _logs_at(t: arb) -> list[arb]:
    """Return the logs of the four factors of a monomial."""
    log = t.log()
    log_log = log.log()
    return [t, log, log_log, log_log.log()]


class MonomialBounds:
    """Bounds for near <= t <= far, where no ``far`` means no end."""

    def __init__(self, near: arb, far: arb | None) -> None:
        self.near, self.far = near, far
        self.logs = _logs_at(near)
        self.sizes = {UNIT: arb(1)}

    def size(self, monomial: Monomial) -> arb:
        """Enclose a monomial on the range; NaN if it has no bound there."""
        if monomial not in self.sizes:
            self.sizes[monomial] = self._size(monomial)
        return self.sizes[monomial]

    def _size(self, monomial: Monomial) -> arb:
        powers = _enclosed(monomial)
        # The log of the monomial falls all the way if this bound on its slope is negative. It is
        # k + (p + (q + r/log(log(t)))/log(t))/t, taken from the first power that is not 0.
        slope = rise = arb(0)
        for power, divisor in zip(reversed(powers), [arb(1), *reversed(self.logs[:3])]):
            if not power.is_zero():
                slope = power + rise / divisor
            rise = power.max(0) + rise / divisor
        first = list(map(operator.mul, powers, self.logs))
        if self.far is None:
            return sum(first, arb(0)).exp().union(0) if slope < 0 else NAN
        last = list(map(operator.mul, powers, _logs_at(self.far)))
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

        def log_size(monomial: Monomial) -> arb:
            parts = sum(map(operator.mul, _enclosed(monomial), self.logs))
            return (abs(as_ball(expansion[monomial])).upper().log() + parts).mid()

        return max(expansion, key=log_size)

    def range(self, expansion: Expansion, unit: Monomial = UNIT) -> arb:
        """Enclose an expansion, divided by a monomial."""
        return sum((as_ball(c) * self.size(over(m, unit)) for m, c in expansion.items()), arb(0))

    def sign(self, expansion: Expansion) -> int:
        """Return the sign that an expansion keeps on the whole range."""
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
