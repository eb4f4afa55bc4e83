"""Isolate every change of sign of a sum of terms, where no formula gives the roots.

The interval is cut into boxes whose ends have proved signs, until each box provably holds no root or
just one. Taylor models settle the inside, dominant terms settle the two ends, and exact derivatives
settle multiple roots. What none of them settles is left out only where it has next to no mass.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr

from ..certified import MAX_BITS, arb, arb_poly, converge, enclose, fmpq, precision, to_fraction
from ..certified.roots import Bracket
from ..errors import InvalidInput, Undecided
from ..symbolic.nodes import Root
from ..symbolic.quantities import (
    ZERO,
    Operation,
    Value,
    accurate_ball,
    apply,
    compare,
    from_expr,
    rough_ball,
    to_ball,
    to_expr,
)
from ..symbolic.zero import is_zero, plain
from .asymptotics import Approach
from .balance import Balance
from .terms import Term, X

ORDER = 7
MAX_WORK = 400_000  # boxes, each counted as ten plus its terms
FRACTIONS = (0.4765625, 0.5546875, 0.3984375)  # off centre, since roots like round numbers


class Isolated(NamedTuple):
    """Each of ``brackets`` holds one root of ``balance.equation``; the ``unsearched`` parts may hold more."""

    balance: Balance
    brackets: Sequence[tuple[fmpq, fmpq]]
    unsearched: Sequence[tuple[Value, Value]]
    points: Sequence[Value]
    signs: Sequence[int]


class _Post(NamedTuple):
    """An exact point, the proved sign there, and the precision that it took."""

    x: arb
    sign: int
    bits: int


class _Identical(Exception):
    """The sum is 0 everywhere."""


def isolation_rule(
    terms: Sequence[Term], low: Value, high: Value, depth: int, work: int = MAX_WORK
) -> Isolated:
    """Return the signs between two points. Any part left unsearched has a mass of about 2**-depth."""
    search = _Search(Balance(terms), low, high, depth, work)
    try:
        return search.run()
    except _Identical:
        return Isolated(search.balance, (), (), (), (0,))


def _exponent(ball: arb) -> int:
    """Return about log2 of the size of a ball's middle."""
    mantissa, exponent = ball.mid().man_exp()
    return int(exponent) + mantissa.bit_length() if mantissa else -MAX_BITS


class _Search:
    def __init__(self, balance: Balance, low: Value, high: Value, depth: int, work: int) -> None:
        self.balance, self.ends, self.depth, self.work = balance, {-1: low, 1: high}, depth, work
        self.unsearched: list[tuple[Value, Value]] = []
        self.orders: dict[Expr, int] = {}

    def run(self) -> Isolated:
        start = self._start()
        boxes = []
        for side in (-1, 1):
            last = self._last_post(start, side)
            boxes += self._changes(*(start, last)[::side], side)
        first = boxes[0][0].sign if boxes else start.sign
        brackets = [(to_fraction(left.x), to_fraction(right.x)) for left, right, _ in boxes]
        points = [
            self._root(*bracket, right) if known is None else known
            for bracket, (_, right, known) in zip(brackets, boxes)
        ]
        return Isolated(
            self.balance, brackets, self.unsearched, points, [first, *(box[1].sign for box in boxes)]
        )

    def _start(self) -> _Post:
        low, high = self.ends.values()
        if type(low) is float and type(high) is float:
            return self._post(arb(-1), arb(1), 64)
        if float not in (type(low), type(high)):
            width = accurate_ball(high - low, 20)
            bits = 64 + max(0, _exponent(rough_ball(low)) - _exponent(width))
            with precision(bits):
                return self._post(to_ball(low).mid(), to_ball(high).mid(), bits)
        end, inward = (to_ball(high), -1) if type(low) is float else (to_ball(low), 1)
        return self._post(end.mid(), (end + 3 * inward * abs(end).max(1)).mid(), 64)

    def _post(self, a: arb, b: arb, bits: int) -> _Post:
        """Return a point near the middle of two others where the sign can be proved."""
        with precision(bits):
            bits = max(bits, 64 * (1 + max(0, _exponent(abs(a) + abs(b)) - _exponent(b - a) + 32) // 64))
        for working in (bits, 2 * bits, 4 * bits, 16 * bits, 64 * bits):
            with precision(min(working, 2 * MAX_BITS)):
                for fraction in FRACTIONS:
                    with precision(bits - 16):
                        x = (a + (b - a) * fraction).mid()
                    value = self.balance.at(x)
                    if value.rel_accuracy_bits() > 24 and value != 0:
                        return _Post(x, 1 if value > 0 else -1, min(working, 2 * MAX_BITS))
        if not value.is_finite():
            raise InvalidInput(f"the formula is not real at x = {x.str(6, radius=False)}; give it a support")
        if sympy.simplify(plain(self.balance.equation)) == 0:
            raise _Identical
        raise Undecided(f"{str(self.balance.equation)[:200]} cannot be told from 0 near {x.str(6)}")

    def _reach(self, x: arb, side: int) -> arb:
        """Return t, which grows without bound as x nears this side's end."""
        end = self.ends[side]
        return side * x if type(end) is float else side / (to_ball(end) - x)

    def _post_at(self, reach: arb, side: int, bits: int) -> _Post:
        """Return a post where t is between ``reach`` and 1.5 times that."""
        end = self.ends[side]
        if type(end) is float:
            return self._post(side * reach, (side * reach * 1.5).mid(), bits)
        bits = max(bits, 96 + _exponent(rough_ball(end)) + _exponent(reach))
        with precision(bits):
            return self._post(*((to_ball(end) - side / (reach * k)).mid() for k in (1, 1.5)), bits)

    def _last_post(self, start: _Post, side: int) -> _Post:
        """Return a post beyond which the sign stays, or failing that, beyond which there is no mass to speak of."""
        with precision(start.bits):
            first = self._reach(start.x, side).max(2).mid()
        end = self.ends[side]
        for doubling in range(1, 16):
            reach = (first * arb(2) ** 2**doubling).mid()
            with precision(start.bits + 64 * (doubling > 4)):
                x = side * reach if type(end) is float else to_ball(end) - side / reach
                if self.balance.sign_on(Approach(end, side, reach), x):
                    return self._post_at(reach, side, start.bits)
            if (
                type(end) is not float
                and doubling in (2, 3, 5)
                and self._only_root(to_expr(end), x, start.bits)
            ):
                return self._post_at(reach, side, start.bits)
        for step in range(1, 26):
            post = self._post_at((first * arb(2) ** int(1.5**step + step)).mid(), side, start.bits)
            stretch = (to_fraction(post.x), end)[::side]
            if all(self._negligible(term, *stretch) for term in self.balance.terms):
                self.unsearched.append(stretch)
                return post
        raise Undecided(f"the sign of {str(self.balance.equation)[:200]} towards {to_expr(end)} is not known")

    def _negligible(self, term: Term, low: Value, high: Value) -> bool:
        if term.kernel.mass is None:
            raise Undecided(
                f"{str(self.balance.equation)[:200]} may change sign for ever; give a finite support"
            )
        low = max(low, term.kernel.low, key=lambda end: rough_ball(end).mid())
        return abs(rough_ball(term.weight * term.kernel.mass(low, high))) < arb(2) ** -self.depth

    def _changes(self, left: _Post, right: _Post, side: int) -> Iterator[tuple[_Post, _Post, Value]]:
        """Yield, from left to right, the boxes that hold one change of sign, with the root if it is exact."""
        pending = [(left, right)]
        while pending:
            left, right = pending.pop()
            self.work -= 10 + len(self.balance.terms) // 4
            if self.work < 0:
                raise Undecided(
                    f"the crossings of {str(self.balance.equation)[:200]} are too many or too close"
                )
            bits = max(left.bits, right.bits)
            with precision(bits):
                middle, root = self._examine(left, right, side, bits)
            if middle:
                pending += [(middle, right), (left, middle)]
            elif left.sign != right.sign:
                yield left, right, root

    def _examine(self, left: _Post, right: _Post, side: int, bits: int) -> tuple[_Post | None, Value]:
        """Return a post to split the box at, or None if it is settled; and its root, if that is exact."""
        inner, outer = (left, right)[::side]
        near, far = self._reach(inner.x, side).lower(), self._reach(outer.x, side).upper()
        if near > 3 and far > 4 * near and left.sign == right.sign:  # noqa: SIM102
            if self.balance.sign_on(Approach(self.ends[side], side, near, far), inner.x):
                return None, None
        if type(self.ends[side]) is float:
            near = near.max(1)
        if near > 0 and far > 16 * near:
            return self._post_at((near * far).sqrt().mid(), side, inner.bits), None
        centre = ((left.x + right.x) / 2).mid()
        radius = (right.x - centre).max(centre - left.x).upper()
        if self._is_simple(centre, radius, left.sign == right.sign):
            return None, None
        fineness = _exponent(abs(centre).max(1)) - _exponent(radius)
        if fineness > 20 and fineness % 4 == 0:
            for guess in _simple_numbers(centre, 8 * radius):
                if self._only_root(guess, arb(centre, radius), bits):
                    return None, from_expr(guess)
        if _exponent(centre) - _exponent(radius) > self.depth + 64 or (
            fineness > 4 * self.depth and left.x * right.x < 0
        ):
            self.unsearched.append((to_fraction(left.x), to_fraction(right.x)))
            return None, None
        return self._post(left.x, right.x, bits), None

    def _is_simple(self, centre: arb, radius: arb, may_be_empty: bool) -> bool:
        """Whether the box provably holds no root, or the function is monotone on it."""
        pivot = self.balance.pivot(centre)
        wide, one_sided = self.balance.around(centre, radius, ORDER + 1, pivot)
        if one_sided or wide[1] != 0:
            return True
        narrow, _ = self.balance.around(centre, 0, ORDER, pivot)
        step = arb(0, radius)
        for order in (1, 2, ORDER):
            model = [*(narrow[k] for k in range(order)), wide[order]]
            if arb_poly(model).derivative()(step) != 0 or (may_be_empty and arb_poly(model)(step) != 0):
                return True
        return False

    def _order(self, point: Expr, bits: int) -> int:
        """Return the multiplicity of an exact root, proved by its derivatives; 0 if it is not shown to be one."""
        if point not in self.orders:
            with precision(2 * bits + 128):
                centre = enclose(point)
                series, _ = self.balance.around(centre, 0, 3 * ORDER, self.balance.pivot(centre))
            order = next((k for k in range(3 * ORDER) if series[k] != 0), 0)
            equation = plain(self.balance.equation) if order else None
            proved = all(is_zero(equation.diff(X, k).xreplace({X: point})) for k in range(order))  # type: ignore[union-attr]
            self.orders[point] = order if proved else 0
        return self.orders[point]

    def _only_root(self, point: Expr, box: arb, bits: int) -> bool:
        """Whether ``point`` is a root, and no other lies between it and the box or in the box."""
        if not (order := self._order(point, bits)):
            return False
        with precision(bits):
            hull = enclose(point).union(box)
            return (
                self.balance.around(hull.mid(), hull.rad(), order + 1, self.balance.pivot(hull.mid()))[0][
                    order
                ]
                != 0
            )

    def _root(self, low: fmpq, high: fmpq, right: _Post) -> Value:
        """Return the root in a bracket: a simple number if one provably solves the equation, else a ``Root``."""
        if low < 0 < high and self._order(sympy.S.Zero, right.bits):
            return ZERO
        bracket = Bracket(self.balance.at, low, high, right.sign > 0)
        ball = converge(bracket.ball, 53)
        for guess in _simple_numbers(ball.mid(), abs(ball) * 2.0**-60):
            value = from_expr(guess)
            if self._order(guess, right.bits) and compare(low, value) < 0 < compare(high, value):
                return value
        return apply(
            Operation(bracket.ball, lambda: Root(self.balance.equation, X, to_expr(low), to_expr(high)))
        )


def _simple_numbers(centre: arb, radius: arb) -> Iterator[Expr]:
    """Yield a short fraction, and a short multiple of pi, if there is one within ``radius`` of ``centre``."""
    if abs(centre) <= radius:
        yield sympy.S.Zero
    elif abs(_exponent(centre)) < 40:
        for unit in (sympy.S.One, sympy.pi):
            exact = to_fraction(centre / enclose(unit))
            guess = Fraction(int(exact.p), int(exact.q)).limit_denominator(10**5)
            number = unit * sympy.Rational(guess.numerator, guess.denominator)
            if abs(enclose(number) - centre) <= radius:
                yield number
