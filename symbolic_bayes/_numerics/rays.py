"""A density as seen from one end of an interval, in u = log(distance from that end).

A peak of any width, a singular end and a heavy tail are all smooth in u.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from flint import arb

from .balls import MAX_BITS, current_bits, magnitude, precision
from .caching import cached_property
from .gauss import WORD
from .ladder import Diverges, precisions
from .ranges import RangeFunction

FURTHEST = 2.0**24  # in u: a tail that still matters at exp(FURTHEST) is taken to diverge
NARROWEST = 2.0**-40  # in u: a narrower peak is not resolved by doubles
TOLERATED_LOSS = 40  # bits that a value may lose, out of the guard bits of the working precision
MAX_CANCELLED_BITS = 20_000  # as in (exp(-x) - exp(-2*x))/x**1.95 near 0; more take minutes
TOO_SLOW = "the integral is infinite, or converges too slowly to be found"
SCAN = [1.5**k - 1 for k in range(15)]  # in u: distances from about 1e-126 to 1e126
RESOLVED = 20  # a peak so many times as high as both neighbours is narrower than the step
BallFunction = Callable[[arb], arb]
Point = Callable[[], arb]  # gives its ball at the working precision; may be infinite


@dataclass(frozen=True)
class Peak:
    """Roughly where the integrand in u is highest, how wide it is there, and how high."""

    place: float
    width: float
    height: arb

    @property
    def area(self) -> arb:
        return (self.height * self.width).mid()


@dataclass
class Ray:
    """The integrand from one end, up to ``exp(reach)`` away; None is no limit.

    ``ranges`` bounds the density on intervals, if it has a formula.
    """

    density: BallFunction
    ranges: RangeFunction | None
    end: Point
    direction: int
    reach: arb | None = None

    def at(self, distance: arb) -> arb:
        """Return the density so far from the end, with more bits if its formula cancels."""
        bits, end, distance = current_bits(), self.end(), distance.mid()
        is_far = distance > 16 * abs(end)  # more digits of the end may be dear, and change nothing

        def evaluate() -> arb:
            return self.density((end.mid() if is_far else self.end()) + self.direction * distance)

        value = evaluate()
        if not value.rel_accuracy_bits() > bits - TOLERATED_LOSS:
            # So many bits are lost in adding the distance to the end.
            lost = 0 if end.is_zero() else max(0, magnitude(end) - magnitude(distance))
            for working in precisions(max(2 * bits, bits + lost + WORD), 2 * MAX_BITS):
                if value.is_finite() and working > 8 * bits + lost:
                    if self.ranges is None or value.rad() * distance < arb(2) ** (-2 * bits):
                        break  # no formula cancels, or the value is as good as 0
                    if working > 8 * bits + lost + MAX_CANCELLED_BITS:
                        raise Diverges(TOO_SLOW)
                with precision(WORD * math.ceil(working / WORD)):
                    value = evaluate()
                if value.rel_accuracy_bits() > bits - TOLERATED_LOSS:
                    break
        if not value.is_finite():
            raise Diverges(f"the density has no finite real value near {end.str(8, radius=False)}")
        return value.mid() if value != 0 else arb(0)

    def integrand(self, u: arb | float) -> arb:
        """Return the integrand in u."""
        distance = arb(u).exp().mid()
        return (self.at(distance) * distance).mid()

    def has_died(self, u: arb | float, negligible: arb) -> bool:
        """Whether the integrand is negligible at u, and a little before, in case u is a zero."""
        return all(abs(self.integrand(u - back)) < negligible for back in (0, 0.3))

    @property
    def _top(self) -> float:
        """The highest u at which a peak is looked for."""
        return math.inf if self.reach is None else float(self.reach) - 0.25

    @cached_property
    def peak(self) -> Peak:
        """Scan u on a geometric grid, and climb from the highest point."""
        start = min(self._top, 0.0)
        grid = {start + side * offset for offset in SCAN for side in (-1, 1)} | {self._top}
        places = (u for u in grid if u <= self._top and u < math.inf)
        best = max(places, key=lambda u: abs(self.integrand(u)))
        return self.climb(best, max(1.0, abs(best - start) / 2))

    def climb(self, best: float, step: float) -> Peak:
        """Find the peak above a value of u by a compass search."""
        top, heights = max(best, self._top), {best: abs(self.integrand(best))}
        while abs(best) < FURTHEST and step > NARROWEST:
            sides = {u: abs(self.integrand(u)) for u in (best - step, best + step) if u <= top}
            heights |= sides
            higher = max(heights, key=heights.__getitem__)
            if higher != best:
                best, step = higher, 2 * step
            elif step <= 1 and not RESOLVED * max(sides.values()) < heights[best]:
                break  # the step resolves the peak
            else:
                step /= 2
        if abs(best) >= FURTHEST and heights[best] > 1:
            raise Diverges("the integral is infinite")
        return Peak(best, min(step, 1.0), heights[best])
