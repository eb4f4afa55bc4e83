"""Roots that are simple numbers, even multiple ones. Digits suggest a number; algebra proves it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr

from ..._exact.constants import Root
from ..._exact.quantities import BASE_BITS, ZERO, Operation, Quantity, Value, from_expr, to_expr
from ..._exact.zero import is_zero, plain
from ..._numerics import arb, enclose, fmpq, precision
from ..._numerics.roots import Bracket
from ..guessing import simple_numbers
from ..tables import Span
from ..terms import X
from .difference import ScaledDifference

MAX_MULTIPLICITY = 20
GUESS_RADIUS = 2.0**-60  # relative; wide enough to hold a ball of the base precision
SLIVER_GUARD_BITS = 32  # enough to tell the signs at the ends of a sliver, unless the slope is tiny


class Isolated(NamedTuple):
    """The proved changes of sign of a difference. The ``unsearched`` parts may hold more."""

    points: Sequence[Value]
    signs: Sequence[int]
    unsearched: Sequence[Span] = ()
    by_rolle: bool = False  # whether the rule of signs counted the roots, and not a search


class ExactRoots:
    """Tests given points as roots of a difference of densities.

    Algebra cannot see that two integrals are equal, which may put a root on 0 or on a breakpoint,
    and then no precision tells the two apart. Given a ``depth``, such a point stands for a root
    that is within 2**-depth of it, and the gap joins the ``slivers``.
    """

    def __init__(self, difference: ScaledDifference, depth: int | None = None) -> None:
        self.difference, self.depth = difference, depth
        self.slivers: list[Span] = []
        self.orders: dict[Expr, int] = {}

    def between(self, low: fmpq, high: fmpq, rising: bool, bits: int) -> Value:
        """Return the one root in a bracket, written as a simple number if it provably is one."""
        may_be_zero = low < 0 < high and self.difference.at(arb(0)).contains(0)
        if may_be_zero and self._stands_for_root(sympy.S.Zero, bits):
            return ZERO
        bracket = Bracket(partial(self.difference.at, lag=1), low, high, rising)

        def simple_root() -> Expr | None:
            with precision(BASE_BITS):
                root = bracket.ball()
                for guess in simple_numbers(root.mid(), abs(root) * GUESS_RADIUS):
                    if to_expr(low) < guess < to_expr(high) and self._stands_for_root(guess, bits):
                        return guess
            return None

        def formula() -> Expr:
            if (guess := simple_root()) is not None:
                return guess
            node = Root(self.difference.equation, X, to_expr(low), to_expr(high))
            node.bracket = bracket  # which is narrow by now, and whose function is scaled
            return node

        # The formula is left until it is wanted, unless it could add to the slivers.
        if self.difference.needs_quadrature and (guess := simple_root()) is not None:
            return from_expr(guess)
        return Quantity(Operation(bracket.ball, formula), (), bracket.ball())

    def _stands_for_root(self, point: Expr, bits: int) -> bool:
        """Whether a point is a root, or else the sign changes in a sliver about it."""
        if self.order(point, bits):
            return True
        if self.depth is None or not self.difference.needs_quadrature:
            return False
        marks = (mark for _, kernel in self.difference.terms for mark in kernel.breakpoints())
        if point != 0 and point not in map(to_expr, marks):
            return False
        with precision(self.depth + SLIVER_GUARD_BITS):
            centre = enclose(point)
            radius = abs(centre).max(self.difference.unit) * arb(2) ** -self.depth
            low, high = (centre - radius).mid(), (centre + radius).mid()
            if not self.difference.at(low, lag=1) * self.difference.at(high, lag=1) < 0:
                return False
        self.slivers.append((low.fmpq(), high.fmpq()))
        return True

    def order(self, point: Expr, bits: int) -> int:
        """Return the multiplicity of an exact root, proved by derivatives; 0 if none is shown."""
        if point not in self.orders:
            with precision(2 * bits + 128):
                centre = enclose(point)
                series, _ = self.difference.around(
                    centre, 0, MAX_MULTIPLICITY, self.difference.pivot(centre)
                )
            order = next((k for k in range(MAX_MULTIPLICITY) if series[k] != 0), 0)
            self.orders[point] = order if order and self._vanishes(point, order) else 0
        return self.orders[point]

    def _vanishes(self, point: Expr, order: int) -> bool:
        """Whether the function and its derivatives below an order are exactly 0 at a point."""
        equation = plain(self.difference.equation)
        return all(is_zero(equation.diff(X, k).xreplace({X: point})) for k in range(order))

    def is_only_root(self, point: Expr, interval: arb, bits: int) -> bool:
        """Whether ``point`` is a root, and no other lies in an interval or between the two."""
        if not (order := self.order(point, bits)):
            return False
        with precision(bits):
            hull = enclose(point).union(interval)
            series, _ = self.difference.around(
                hull.mid(), hull.rad(), order + 1, self.difference.pivot(hull.mid())
            )
            return series[order] != 0
