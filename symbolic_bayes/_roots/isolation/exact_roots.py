"""Roots that are simple numbers, multiple ones among them. Digits suggest a number; algebra proves it."""

from collections.abc import Iterator
from fractions import Fraction

import sympy
from sympy import Expr

from ..._exact.nodes import Root
from ..._exact.quantities import BASE_BITS, ZERO, Operation, Value, apply, to_expr
from ..._exact.zero import is_zero, plain
from ..._numerics import arb, enclose, fmpq, precision, to_fraction
from ..._numerics.balls import magnitude
from ..._numerics.roots import Bracket
from ..terms import X
from .balance import ScaledDifference

MAX_MULTIPLICITY = 20


class ExactRoots:
    """Tests given points as roots of a balance."""

    def __init__(self, balance: ScaledDifference) -> None:
        self.balance = balance
        self.orders: dict[Expr, int] = {}

    def between(self, low: fmpq, high: fmpq, rising: bool, bits: int) -> Value:
        """Return the one root in a bracket. Its formula is a simple number if one provably is it."""
        if (
            low < 0 < high
            and self.balance.at(arb(0)).contains(0)
            and self.order(sympy.S.Zero, bits)
        ):
            return ZERO
        bracket = Bracket(self.balance.at, low, high, rising)

        def formula() -> Expr:
            with precision(BASE_BITS):
                ball, ends = bracket.ball(), (to_expr(low), to_expr(high))
                for guess in simple_numbers(ball.mid(), abs(ball) * 2.0**-60):
                    if self.order(guess, bits) and ends[0] < guess < ends[1]:
                        return guess
            return Root(self.balance.equation, X, *ends)

        return apply(Operation(bracket.ball, formula))

    def order(self, point: Expr, bits: int) -> int:
        """Return the multiplicity of an exact root, proved by its derivatives; 0 if it is not shown."""
        if point not in self.orders:
            with precision(2 * bits + 128):
                centre = enclose(point)
                series, _ = self.balance.around(
                    centre, 0, MAX_MULTIPLICITY, self.balance.pivot(centre)
                )
            order = next((k for k in range(MAX_MULTIPLICITY) if series[k] != 0), 0)
            equation = plain(self.balance.equation) if order else None
            proved = all(is_zero(equation.diff(X, k).xreplace({X: point})) for k in range(order))  # type: ignore[union-attr]
            self.orders[point] = order if proved else 0
        return self.orders[point]

    def is_only_root(self, point: Expr, box: arb, bits: int) -> bool:
        """Whether ``point`` is a root, and no other lies between it and the box or in the box."""
        if not (order := self.order(point, bits)):
            return False
        with precision(bits):
            hull = enclose(point).union(box)
            series, _ = self.balance.around(
                hull.mid(), hull.rad(), order + 1, self.balance.pivot(hull.mid())
            )
            return series[order] != 0


def simple_numbers(centre: arb, radius: arb) -> Iterator[Expr]:
    """Yield a short fraction, and a short multiple of pi, if there is one within ``radius`` of ``centre``."""
    if abs(centre) <= radius:
        yield sympy.S.Zero
    elif abs(magnitude(centre)) < 40:
        for unit in (sympy.S.One, sympy.pi):
            exact = to_fraction(centre / enclose(unit))
            guess = Fraction(int(exact.p), int(exact.q)).limit_denominator(10**5)
            number = unit * sympy.Rational(guess.numerator, guess.denominator)
            if abs(enclose(number) - centre) <= radius:
                yield number
