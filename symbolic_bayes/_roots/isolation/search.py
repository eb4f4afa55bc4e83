"""Search for every change of sign of a sum of terms.

The interval is cut into boxes whose ends have proved signs, until each box provably holds no root or
just one. Taylor models settle the inside, dominant terms settle the two ends, and exact derivatives
settle multiple roots. What none of them settles is left out only where it has next to no mass.
"""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import sympy

from ..._exact.forms import has_heavy_logarithm
from ..._exact.quantities import (
    INFINITY,
    Value,
    accurate_ball,
    exp,
    from_expr,
    log,
    rough_ball,
    size_bound,
    to_ball,
    to_expr,
)
from ..._exact.zero import plain
from ..._numerics import MAX_BITS, arb, arb_poly, precision, to_fraction
from ..._numerics.balls import magnitude
from ...errors import InvalidInput, Undecided
from ..tables import SignTable, alternating
from ..terms import Term, X, in_new_variable
from .asymptotics import Asymptotics
from .difference import ScaledDifference
from .exact_roots import ExactRoots, simple_numbers

ORDER = 7
FAR_WORK = 20_000
FRACTIONS = (0.4765625, 0.5546875, 0.3984375)  # off centre, since roots like round numbers


class _SignedPoint(NamedTuple):
    """An exact point, the proved sign there, and the precision that it took."""

    x: arb
    sign: int
    bits: int


class Identical(Exception):
    """The sum is 0 everywhere."""


class Search:
    """One search between two points. Any part left ``unsearched`` has a mass of about 2**-depth."""

    def __init__(
        self,
        difference: ScaledDifference,
        low: Value,
        high: Value,
        depth: int,
        work: int,
        outermost: bool = True,
    ) -> None:
        self.outermost = outermost
        self.difference, self.ends, self.depth, self.work = (
            difference,
            {-1: low, 1: high},
            depth,
            work,
        )
        self.unsearched: list[tuple[Value, Value]] = []
        self.exact = ExactRoots(difference)

    def run(self) -> SignTable:
        """Return the signs."""
        start = self._start()
        points: list[Value] = []
        for side in (-1, 1):
            last, beyond = self._last_post(start, side)
            boxes = list(
                self._changes(start, last, side) if side > 0 else self._changes(last, start, side)
            )
            found = [
                self._root(left, right) if known is None else known for left, right, known in boxes
            ]
            points += [*beyond, *found] if side < 0 else [*found, *beyond]
        return SignTable(points, alternating(len(points), last.sign * (-1) ** len(beyond)))

    def _start(self) -> _SignedPoint:
        low, high = self.ends.values()
        if type(low) is float and type(high) is float:
            return self._post(-self.difference.unit, self.difference.unit, 64)
        if float not in (type(low), type(high)):
            width = accurate_ball(high - low, 20)
            bits = 64 + max(0, magnitude(rough_ball(low)) - magnitude(width))
            with precision(bits):
                return self._post(to_ball(low).mid(), to_ball(high).mid(), bits)
        end, inward = (to_ball(high), -1) if type(low) is float else (to_ball(low), 1)
        return self._post(
            end.mid(), (end + 3 * inward * abs(end).max(self.difference.unit)).mid(), 64
        )

    def _post(self, a: arb, b: arb, bits: int) -> _SignedPoint:
        """Return a point near the middle of two others where the sign can be proved."""
        with precision(bits):
            bits = max(
                bits, 64 * (1 + max(0, magnitude(abs(a) + abs(b)) - magnitude(b - a) + 32) // 64)
            )
        for working in (bits, 2 * bits, 4 * bits, 16 * bits, 64 * bits):
            with precision(min(working, 2 * MAX_BITS)):
                for fraction in FRACTIONS:
                    with precision(bits - 16):
                        x = (a + (b - a) * fraction).mid()
                    value = self.difference.at(x)
                    if value.rel_accuracy_bits() > 24 and value != 0:
                        return _SignedPoint(x, 1 if value > 0 else -1, min(working, 2 * MAX_BITS))
        if not value.is_finite():
            raise InvalidInput(
                f"the formula is not real at x = {x.str(6, radius=False)}; give it a support"
            )
        if (
            not has_heavy_logarithm(self.difference.equation)
            and sympy.simplify(plain(self.difference.equation)) == 0
        ):
            raise Identical
        raise Undecided(
            f"{str(self.difference.equation)[:200]} cannot be told from 0 near {x.str(6)}"
        )

    def _reach(self, x: arb, side: int) -> arb:
        """Return t, which grows without bound as x nears this side's end."""
        end = self.ends[side]
        return side * x / self.difference.unit if type(end) is float else side / (to_ball(end) - x)

    def _approach(self, side: int, near: arb, far: arb | None = None) -> Asymptotics:
        return Asymptotics(self.ends[side], side, near, far, unit=to_fraction(self.difference.unit))

    def _post_at(self, reach: arb, side: int, bits: int) -> _SignedPoint:
        """Return a post where t is between ``reach`` and 1.5 times that."""
        end = self.ends[side]
        if type(end) is float:
            inner = (side * reach * self.difference.unit).mid()
            return self._post(inner, (inner * 1.5).mid(), bits)
        bits = max(bits, 96 + magnitude(rough_ball(end)) + magnitude(reach))
        with precision(bits):
            inner, outer = ((to_ball(end) - side / (reach * k)).mid() for k in (1, 1.5))
            return self._post(inner, outer, bits)

    def _last_post(self, start: _SignedPoint, side: int) -> tuple[_SignedPoint, list[Value]]:
        """Return the post at which boxes stop on one side, and the roots beyond it, ascending."""
        with precision(start.bits):
            first = self._reach(start.x, side).max(2).mid()
        end = self.ends[side]
        for doubling in range(1, 8 if type(end) is not float else 15):
            reach = (first * arb(2) ** 2**doubling).mid()
            with precision(start.bits + 64 * (doubling > 4)):
                x = (
                    side * reach * self.difference.unit
                    if type(end) is float
                    else to_ball(end) - side / reach
                )
                settled = self.difference.sign_on(self._approach(side, reach), x)
            if type(end) is not float and self.outermost and doubling in (2, 3, 5):
                settled = settled or self.exact.is_only_root(to_expr(end), x, start.bits)
            if settled:
                return self._post_at(reach, side, start.bits), []
        for bits in (8, 32, 128):
            reach = (first * arb(2) ** bits).mid()
            with precision(start.bits + 64):
                if self.difference.sign_after_cancelling(
                    self._approach(side, reach), 2 if type(end) is float else 8
                ):
                    return self._post_at(reach, side, start.bits), []
        if self.outermost and not self.difference.has_waves:
            with contextlib.suppress(Undecided, InvalidInput):
                post = self._post_at((first * arb(2) ** 128).mid(), side, start.bits)
                return post, self._far_roots(post, side)
        for step in range(1, 60):
            post = self._post_at(
                (first * arb(2) ** int(1.2**step + step - 1)).mid(), side, start.bits
            )
            stretch = (to_fraction(post.x), end)[::side]
            if all(self._negligible(term, *stretch) for term in self.difference.terms):
                self.unsearched.append(stretch)
                return post, []
        raise Undecided(
            f"the sign of {str(self.difference.equation)[:200]} towards {to_expr(end)} is not known"
        )

    def _far_roots(self, post: _SignedPoint, side: int) -> list[Value]:
        """Search beyond a post in u = log(t), where a root such as 1 - exp(-10**8) is an ordinary number."""
        end, x = self.ends[side], to_fraction(post.x)
        finite = type(end) is not float
        with precision(post.bits):
            if not finite and abs(self.difference.at(post.x)) < 2.0**-64:
                raise Undecided("the two tails are ever closer")
        change = to_expr(end) - side * sympy.exp(-X) if finite else side * sympy.exp(X)
        start = -log(side * (end - x)) if finite else log(side * x)
        terms = [in_new_variable(term, change) for term in self.difference.terms]
        search = Search(
            ScaledDifference(terms),
            start,
            INFINITY,
            self.depth,
            min(self.work // 4, FAR_WORK),
            outermost=False,
        )
        found = search.run()
        if search.unsearched:
            raise Undecided("a far root is multiple")
        return [end - side * exp(-u) if finite else side * exp(u) for u in found.points][::side]

    def _negligible(self, term: Term, low: Value, high: Value) -> bool:
        if term.kernel.mass is None:
            raise Undecided(
                f"{str(self.difference.equation)[:200]} may change sign for ever; give a finite support"
            )
        low = max(low, term.kernel.low, key=lambda end: rough_ball(end).mid())
        return (
            size_bound(term.weight * term.kernel.mass(low, high), self.depth)
            < arb(2) ** -self.depth
        )

    def _changes(
        self, left: _SignedPoint, right: _SignedPoint, side: int
    ) -> Iterator[tuple[_SignedPoint, _SignedPoint, Value]]:
        """Yield, from left to right, the boxes that hold one change of sign, with the root if it is exact."""
        pending = [(left, right)]
        while pending:
            left, right = pending.pop()
            self.work -= 10 + len(self.difference.terms) // 4
            if self.work < 0:
                raise Undecided(
                    f"the crossings of {str(self.difference.equation)[:200]} are too many or too close"
                )
            bits = max(left.bits, right.bits)
            with precision(bits):
                middle, root = self._examine(left, right, side, bits)
            if middle:
                pending += [(middle, right), (left, middle)]
            elif left.sign != right.sign:
                yield left, right, root

    def _examine(
        self, left: _SignedPoint, right: _SignedPoint, side: int, bits: int
    ) -> tuple[_SignedPoint | None, Value]:
        """Return a post to split the box at, or None if it is settled; and its root, if that is exact."""
        inner, outer = (left, right)[::side]
        near, far = self._reach(inner.x, side).lower(), self._reach(outer.x, side).upper()
        same = left.sign == right.sign
        stretch = self._approach(side, near, far) if same and near > 3 and far > 4 * near else None
        if stretch and self.difference.sign_on(stretch, inner.x):
            return None, None
        if type(self.ends[side]) is float:
            near = near.max(1)
        if near > 0 and far > 16 * near:
            return self._post_at((near * far).sqrt().mid(), side, inner.bits), None
        centre = ((left.x + right.x) / 2).mid()
        radius = (right.x - centre).max(centre - left.x).upper()
        if self._is_simple(centre, radius, same):
            return None, None
        fineness = magnitude(abs(centre).max(1)) - magnitude(radius)
        if fineness > 20 and fineness % 4 == 0:
            for guess in simple_numbers(centre, 8 * radius):
                if self.exact.is_only_root(guess, arb(centre, radius), bits):
                    return None, from_expr(guess)
        if magnitude(centre) - magnitude(radius) > self.depth + 64 or (
            fineness > 4 * self.depth and left.x * right.x < 0
        ):
            self.unsearched.append((to_fraction(left.x), to_fraction(right.x)))
            return None, None
        return self._post(left.x, right.x, bits), None

    def _is_simple(self, centre: arb, radius: arb, may_be_empty: bool) -> bool:
        """Whether the box provably holds no root, or the function is monotone on it."""
        pivot = self.difference.pivot(centre)
        wide, one_sided = self.difference.around(centre, radius, ORDER + 1, pivot)
        if one_sided or wide[1] != 0:
            return True
        narrow, _ = self.difference.around(centre, 0, ORDER, pivot)
        if (
            may_be_empty
            and self.difference.has_exponentials
            and not wide[0].rad() < 1000 * abs(narrow[0]).min(1)
        ):
            origin, unit = to_fraction(centre - 4 * radius), to_fraction(radius)
            if self.difference.sign_on(
                Asymptotics(INFINITY, 1, arb(2.99), arb(5.01), origin, unit), centre
            ):
                return True
        step = arb(0, radius)
        for order in (1, 2, ORDER):
            model = [*(narrow[k] for k in range(order)), wide[order]]
            if arb_poly(model).derivative()(step) != 0 or (
                may_be_empty and arb_poly(model)(step) != 0
            ):
                return True
        return False

    def _root(self, left: _SignedPoint, right: _SignedPoint) -> Value:
        return self.exact.between(
            to_fraction(left.x), to_fraction(right.x), right.sign > 0, right.bits
        )
