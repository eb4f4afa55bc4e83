"""Prove the sign of a polynomial by writing each bounded symbol through its slack.

If 0 < a < b and 1/2 < q < 1, then b = a + u and q = (2 + v)/(2 + 2*v) for positive u and v. In
those, q*(a + b) - a has positive coefficients throughout, and so is positive.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from sympy import Expr, Symbol
from sympy.polys.rings import PolyElement

from ..tidying import length, polynomial_ring
from .signs import ANY, NEGATIVE, POSITIVE, ZERO, Fact, Signs, as_declared, of_sum

MAX_LENGTH = 24  # operations; a longer polynomial seldom has one sign, and is slow to multiply out
MAX_DEGREE = 8


class Change(NamedTuple):
    """Put top/bottom for a symbol, whose name then stands for its slack. ``bottom`` is positive."""

    axis: int  # of the symbol, in the ring
    top: PolyElement
    bottom: PolyElement

    def __call__(self, polynomial: PolyElement) -> PolyElement:
        """Return a polynomial with the same sign, in the slack."""
        degree = max(polynomial.degree(self.axis), 0)
        changed = polynomial.ring.zero
        for k in range(degree + 1):
            coefficient = polynomial.coeff_wrt(self.axis, k)
            changed += coefficient * self.top**k * self.bottom ** (degree - k)
        return changed


def signs_by_slack(expr: Expr, facts: Mapping[Expr, Signs]) -> Signs:
    """Return the signs that the facts leave a polynomial; all of them for any other expression."""
    if not _is_small_polynomial(expr):
        return ANY
    usable = frozenset(fact for fact in facts.items() if _is_small_polynomial(fact[0]))
    if not any(fact.free_symbols & expr.free_symbols for fact, _ in usable):
        return ANY
    symbols = expr.free_symbols.union(*(fact.free_symbols for fact, _ in usable))
    return _slacks(usable, frozenset(symbols)).signs_of(expr)


@lru_cache(maxsize=4096)
def _is_small_polynomial(expr: Expr) -> bool:
    if expr.is_Pow:
        return expr.exp in range(MAX_DEGREE) and _is_small_polynomial(expr.base)
    if expr.is_Add or expr.is_Mul:
        return length(expr) <= MAX_LENGTH and all(map(_is_small_polynomial, expr.args))
    return bool(expr.is_Rational or expr.is_Symbol)


@lru_cache(maxsize=4096)
def _shortest_first(fact: Fact) -> tuple[int, str]:
    return length(fact[0]), str(fact[0])


@lru_cache(maxsize=1024)
def _slacks(facts: frozenset[Fact], symbols: frozenset[Symbol]) -> "_Slacks":
    slacks = _Slacks(symbols)
    for expr, signs in sorted(facts, key=_shortest_first):
        if signs - ZERO in (POSITIVE, NEGATIVE):
            slacks.assume(max(signs - ZERO) * expr, ZERO & signs | POSITIVE)
    return slacks


class _Slacks:
    """The changes of variable so far, and the signs that each present variable may have."""

    def __init__(self, symbols: frozenset[Symbol]) -> None:
        self.ring = polynomial_ring(symbols)
        self.signs = [as_declared(symbol) for symbol in self.ring.symbols]
        self.changes: list[Change] = []

    def signs_of(self, expr: Expr) -> Signs:
        """Return the signs of a polynomial in the original symbols."""
        return self._by_terms(self._changed(expr))

    def _changed(self, expr: Expr) -> PolyElement:
        polynomial = self.ring(expr.as_numer_denom()[0])
        for change in self.changes:
            polynomial = change(polynomial)
        return polynomial

    def _by_terms(self, polynomial: PolyElement) -> Signs:
        terms = []
        for powers, coefficient in polynomial.items():
            signs = POSITIVE if coefficient > 0 else NEGATIVE
            for own, power in zip(self.signs, powers):
                signs = frozenset(side * other**power for side in signs for other in own)
            terms.append(signs)
        return of_sum(terms)

    def assume(self, expr: Expr, signs: Signs) -> None:
        """Use that a polynomial is positive, or not negative, if it bounds one of the variables."""
        polynomial = self._changed(expr)
        if self._by_terms(polynomial) <= signs:
            return
        linear = [index for index in range(self.ring.ngens) if polynomial.degree(index) == 1]
        for is_lower in (True, False):  # a bound from below keeps the polynomials shorter
            for index in linear:
                if change := self._bound(polynomial, index, is_lower):
                    self.changes.append(change)
                    self.signs[index] = signs
                    return

    def _bound(self, polynomial: PolyElement, index: int, is_lower: bool) -> Change | None:
        """Return the change for slope*v + offset > 0, which must keep v's own sign."""
        slope, offset = polynomial.coeff_wrt(index, 1), polynomial.coeff_wrt(index, 0)
        slack, own = self.ring.gens[index], self.signs[index]
        if is_lower and self._by_terms(slope) == POSITIVE:
            if own == ANY or 1 not in self._by_terms(offset):
                return Change(index, slack - offset, slope)
        elif not is_lower and self._by_terms(slope) == NEGATIVE:
            if own == ANY:
                return Change(index, offset - slack, -slope)
            if own == POSITIVE and self._by_terms(offset) == POSITIVE:
                return Change(index, offset, -slope * (1 + slack))
        return None
