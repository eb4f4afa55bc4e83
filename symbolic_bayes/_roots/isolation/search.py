"""Search for every change of sign of a sum of terms.

The interval is split at points with proved signs, until each part provably holds one root or none.
Taylor models settle the inside, dominant terms settle the two ends, and exact derivatives settle
multiple roots. What none of them settles is left out only where it has next to no mass.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import sympy

from ..._exact.printing import in_brief
from ..._exact.quantities import (
    INFINITY,
    Value,
    accurate_ball,
    exp,
    from_expr,
    log,
    rough_ball,
    to_ball,
    to_expr,
)
from ..._numerics import arb, precision, to_fraction
from ..._numerics.balls import magnitude
from ...errors import InvalidInput, Undecided
from ..bisection import sign_changes
from ..guessing import simple_numbers
from ..heights import height_bound, heights
from ..tables import SearchRange, SignTable, Span, alternating
from ..terms import X, is_negligible
from .difference import ScaledDifference
from .ends import WORD, End, SignedPoint, signed_point
from .exact_roots import ExactRoots
from .taylor import TaylorModel

LEAST_T = 3  # expansions hold only above e
FAR_BITS = 128  # beyond t = 2**FAR_BITS, the search goes on in log(t)
FAR_WORK = 20_000  # the budget of that search
FLAT_TAIL = 2.0**-64  # a scaled difference below this so far out is tending to 0
NARROW_BITS = 20  # an interval this narrow that is not settled may hold a multiple root
EXACT_TEST_STEP = 4  # halvings from one test for such a root to the next, as it is dear
MANY_INTERVALS_BITS = 8  # so that hundreds of intervals left out weigh no more than one may
MAX_LIGHT_SPLITS = 60  # enough to part a few pairs of close roots
MAX_TAIL_STEPS = 60  # the last reaches 2**47000
CUT_HALVINGS = 4  # bring a cut back towards the mass, as each wave short of it is searched


class _TailIsLight(Exception):
    """The waves towards one end cross again and again where there is no mass."""


class RootSearch:
    """One search between two points. Any part left ``unsearched`` has a mass of about 2**-depth."""

    def __init__(
        self, difference: ScaledDifference, where: SearchRange, outermost: bool = True
    ) -> None:
        self.difference, self.outermost = difference, outermost
        self.low, self.high, self.depth, self.work, _ = where
        self.no_mass = arb(2) ** -(self.depth + MANY_INTERVALS_BITS)
        self.unsearched: list[Span] = []
        self.has_masses = all(kernel.mass for _, kernel in difference.terms)
        self.cut_sides: set[int] = set()  # those whose whole tail is left unsearched
        self.light_splits = {-1: 0, 1: 0}  # on each side, of intervals with next to no mass
        self.exact = ExactRoots(difference, self.depth)
        self.multiple_roots: dict[arb, Value] = {}  # by the left end of the interval that holds it

    def run(self) -> SignTable:
        """Return the signs. Each side may have the search start again once, without its tail."""
        while True:
            with suppress(_TailIsLight):
                return self._signs()
            self.unsearched, self.exact.slivers, self.multiple_roots = [], [], {}

    def _signs(self) -> SignTable:
        start = self._start()
        lower, upper = End(self.difference, self.low, -1), End(self.difference, self.high, 1)
        first, before = self._last_point(start, lower)
        last, beyond = self._last_point(start, upper)
        between = *self._roots(first, start, lower), *self._roots(start, last, upper)
        points = [*before, *between, *beyond]
        self.unsearched += self.exact.slivers
        return SignTable(points, alternating(len(points), last.sign * (-1) ** len(beyond)))

    def _start(self) -> SignedPoint:
        low, high, unit = self.low, self.high, self.difference.unit
        if type(low) is float and type(high) is float:
            return signed_point(self.difference, -unit, unit, WORD)
        if type(low) is float or type(high) is float:
            end, inward = (high, -1) if type(low) is float else (low, 1)
            end = accurate_ball(end, WORD)  # it may come from a cancellation
            inside = end + 3 * inward * abs(end).max(unit)
            return signed_point(self.difference, end.mid(), inside.mid(), WORD)
        shared_bits = magnitude(rough_ball(low)) - magnitude(accurate_ball(high - low, 20))
        bits = WORD + max(0, shared_bits)
        with precision(bits):
            return signed_point(self.difference, to_ball(low).mid(), to_ball(high).mid(), bits)

    def _last_point(self, start: SignedPoint, end: End) -> tuple[SignedPoint, list[Value]]:
        """Return the point at which splitting stops on one side, and the roots beyond it."""
        with precision(start.bits):
            first = end.t_at(start.x).max(2).mid()
        t = None if end.side in self.cut_sides else self._settled_from(first, end, start.bits)
        if t is not None:
            return end.signed_point(t, start.bits), []
        if self.outermost and not self.difference.has_waves:
            with suppress(Undecided, InvalidInput):
                point = end.signed_point((first * arb(2) ** FAR_BITS).mid(), start.bits)
                return point, self._far_roots(point, end)
        if not self.has_masses:
            raise Undecided(f"{self._named()} may change sign for ever; give a finite support")
        for t in self._faint_places(first, end, start.bits):
            point = end.signed_point(t, start.bits)
            x = to_fraction(point.x)
            low, high = (x, end.value) if end.side > 0 else (end.value, x)
            if all(is_negligible(term, low, high, self.depth) for term in self.difference.terms):
                self.unsearched.append((low, high))
                self.cut_sides.add(end.side)
                return point, []
        raise Undecided(f"the sign of {self._named()} towards {to_expr(end.value)} is not known")

    def _faint_places(self, first: arb, end: End, bits: int) -> Iterator[arb]:
        """Yield ever larger t at which the terms are so low that their tails may have no mass."""
        near = first
        for step in range(1, MAX_TAIL_STEPS):
            far = first * arb(2) ** int(1.2**step + step - 1)  # by doublings, then ever faster
            if self._is_faint(far, end, bits):
                t = far
                for _ in range(CUT_HALVINGS):
                    middle = (near * t).sqrt().mid()
                    near, t = (near, middle) if self._is_faint(middle, end, bits) else (middle, t)
                yield t.mid()
            near = far

    def _is_faint(self, t: arb, end: End, bits: int) -> bool:
        """Whether height times distance, a guess at the mass beyond t, is not plainly too much."""
        with precision(end.bits_at(t, bits)):
            distance = end.unit / t if end.is_finite else end.unit * t
            height = abs(sum(heights(self.difference.terms, end.x_at(t)), arb(0)))
            return not height * distance > self.no_mass

    def _settled_from(self, first: arb, end: End, bits: int) -> arb | None:
        """Return a t from which the sign provably stays the same, trying ever further out."""
        # More bits tell a point from a finite end. Elsewhere they would only repeat quadratures.
        far_bits = bits + WORD if end.is_finite else bits
        for squaring in range(1, 8 if end.is_finite else 15):
            t = (first * arb(2) ** 2**squaring).mid()
            with precision(far_bits if squaring > 4 else bits):
                x = end.x_at(t)
                if end.keeps_sign(x, t):
                    return t
            # The end itself may be a root. That test is dear, so it is tried only now and then.
            tries_root = end.is_finite and self.outermost and squaring in (2, 3, 5)
            if tries_root and self.exact.is_only_root(to_expr(end.value), x, bits):
                return t
        for exponent in (8, 32, FAR_BITS):
            t = (first * arb(2) ** exponent).mid()
            with precision(far_bits):
                if end.keeps_sign_after_cancelling(t):
                    return t
        return None

    def _far_roots(self, point: SignedPoint, end: End) -> list[Value]:
        """Search on in u = log(t), where a root such as 1 - exp(-10**8) is an ordinary number."""
        x, side = to_fraction(point.x), end.side
        if end.is_finite:
            change, start = to_expr(end.value) - side * sympy.exp(-X), -log(side * (end.value - x))
        else:
            with precision(point.bits):
                if abs(self.difference.at(point.x)) < FLAT_TAIL:
                    raise Undecided("the two tails are ever closer")
            change, start = side * sympy.exp(X), log(side * x)
        in_u = self.difference.in_new_variable(change)
        work = min(self.work // 4, FAR_WORK)
        search = RootSearch(in_u, SearchRange(start, INFINITY, self.depth, work), outermost=False)
        found = search.run().points
        if search.unsearched:
            raise Undecided("a far root is multiple")
        roots = [end.value - side * exp(-u) if end.is_finite else side * exp(u) for u in found]
        return roots if side > 0 else roots[::-1]

    def _named(self) -> str:
        return in_brief(self.difference.equation)

    def _roots(self, first: SignedPoint, last: SignedPoint, end: End) -> list[Value]:
        """Return the changes of sign between two points, which lie towards one end."""
        roots = []
        for left, right in sign_changes(first, last, partial(self._split, end)):
            root = self.multiple_roots.get(left.x)
            if root is None:
                low, high = to_fraction(left.x), to_fraction(right.x)
                root = self.exact.between(low, high, right.sign > 0, right.bits)
            roots.append(root)
        return roots

    def _split(self, end: End, left: SignedPoint, right: SignedPoint) -> SignedPoint | None:
        """Return a point at which to split an interval, or None if the interval is settled."""
        self.work -= 10 + len(self.difference.terms) // 4
        if self.work < 0:
            raise Undecided(f"the crossings of {self._named()} are too many or too close")
        inner, outer = (left, right) if end.side > 0 else (right, left)
        bits = max(left.bits, right.bits)
        with precision(bits):
            near, far = end.t_at(inner.x).lower(), end.t_at(outer.x).upper()
            model = TaylorModel(self.difference, left, right)
            if left.sign == right.sign:
                if self.difference.is_dominated(left.x, right.x, model.pivot):
                    return None
                # The logs of two Bessel functions cancel far out, which no Taylor model sees.
                is_worth_expanding = far > 4 * near or self.difference.has_two_bessels
                if near > LEAST_T and is_worth_expanding and end.keeps_sign(inner.x, near, far):
                    return None
            if not end.is_finite:
                near = near.max(1)
            if near > 0 and far > 16 * near:  # across several scales, split at the geometric mean
                return end.signed_point((near * far).sqrt().mid(), inner.bits)
            if model.is_simple() or self._is_settled_by_narrowness(end, model):
                return None
            low, high = model.beside_turn or (left.x, right.x)
            return signed_point(self.difference, low, high, bits)

    def _is_settled_by_narrowness(self, end: End, model: TaylorModel) -> bool:
        """Whether an interval holds one exact root, or is so thin as to be left out."""
        left, right, centre, radius = model.left, model.right, model.centre, model.radius
        narrowness = magnitude(abs(centre).max(self.difference.unit)) - magnitude(radius)
        is_due = narrowness % EXACT_TEST_STEP == 0 or model.beside_turn is not None
        if narrowness > NARROW_BITS and is_due:
            for guess in simple_numbers(centre, 8 * radius):
                if self.exact.is_only_root(guess, arb(centre, radius), model.bits):
                    self.multiple_roots[left.x] = from_expr(guess)
                    return True
        is_thin = magnitude(centre) - magnitude(radius) > self.depth + WORD
        is_thin_about_zero = narrowness > 4 * self.depth and left.x * right.x < 0
        is_light = narrowness > NARROW_BITS // 2 and self._is_light(centre, radius)
        if is_light and end.side not in self.cut_sides:
            self.light_splits[end.side] += 1
            if is_thin or self.light_splits[end.side] > MAX_LIGHT_SPLITS:
                self.cut_sides.add(end.side)
                raise _TailIsLight
        # Once the list is known to be incomplete, roots that bound no mass are not worth parting.
        if is_thin or is_thin_about_zero or (is_light and self.cut_sides):
            self.unsearched.append((to_fraction(left.x), to_fraction(right.x)))
            return True
        return False

    def _is_light(self, centre: arb, radius: arb) -> bool:
        """Whether there are waves, and the height of each term leaves an interval no mass."""
        if not (self.difference.has_waves and self.has_masses):
            return False
        return height_bound(self.difference.terms, arb(centre, radius)) * radius < self.no_mass
