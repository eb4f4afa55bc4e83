"""Integrate outwards from an end, by Gauss panels in u = log(distance from the end).

A peak of any width, a singular end and a heavy tail are all smooth bumps in u. The radius of a
result comes from convergence, not from proof.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import arb

from ..errors import Undecided
from .balls import MAX_BITS, current_bits, magnitude, precision
from .caching import cached_property
from .gauss import WORD, gauss_legendre
from .ladder import Diverges, precisions
from .progress import Progress

MAX_PANELS = 2500
# So many panels, each from the same count of halvings and that above DEEP, show endless waves.
MAX_ALIKE, DEEP = 100, 15
FURTHEST = 2.0**24  # in u: a tail that still matters at exp(FURTHEST) is taken to diverge
NARROWEST = 2.0**-40  # in u: a narrower peak is not resolved by doubles
TOLERATED_LOSS = 40  # bits that a value may lose, out of the guard bits of the working precision
SCALE_ERROR = 2.0**12  # a sum that is further off its expected size had the wrong tolerance
DIVERGENT = 2.0**200  # a sum that is so many times its expected size is taken to be infinite
FLAT = 2e-3  # a density that changes less near an end is taken to be smooth there
OFF_MIDDLE = 61 / 128  # a share of an interval; symmetry may put a zero at its very middle
ENDLESS_WAVES = (
    "an integral did not converge, as the density oscillates too long; shorten its support"
)
Density = Callable[[arb], arb]
Point = Callable[[], arb]  # gives its ball at the working precision; may be infinite


@dataclass(frozen=True)
class Peak:
    """Roughly where a bump is highest, how wide it is there, and how high."""

    place: float
    width: float
    height: arb

    @property
    def area(self) -> arb:
        return (self.height * self.width).mid()


@dataclass
class Ray:
    """The integrand as seen from one end, up to ``exp(reach)`` away; None is no limit."""

    density: Density
    end: Point
    direction: int
    reach: arb | None = None

    def at(self, distance: arb) -> arb:
        """Return the density so far from the end, with more bits if its formula cancels."""
        bits, end = current_bits(), self.end()
        is_far = distance > 16 * abs(end)  # more digits of the end may be dear, and change nothing

        def evaluate() -> arb:
            return self.density((end.mid() if is_far else self.end()) + self.direction * distance)

        value = evaluate()
        if not value.rel_accuracy_bits() > bits - TOLERATED_LOSS:
            lost = max(0, magnitude(end) - magnitude(distance))  # in adding the distance to the end
            for working in precisions(max(2 * bits, bits + lost + WORD), 2 * MAX_BITS):
                if value.is_finite() and working > 8 * bits + lost:
                    break  # the value is 0, or as good as 0
                with precision(WORD * math.ceil(working / WORD)):
                    value = evaluate()
                if value.rel_accuracy_bits() > bits - TOLERATED_LOSS:
                    break
        if not value.is_finite():
            raise Diverges(f"the density has no finite real value near {end.str(8, radius=False)}")
        return value.mid() if value != 0 else arb(0)

    def bump(self, u: arb | float) -> arb:
        """Return the integrand in u."""
        distance = arb(u).exp().mid()
        return (self.at(distance) * distance).mid()

    def has_died(self, u: arb | float, negligible: arb) -> bool:
        """Whether the bump is negligible at u, and a little before, in case u is a zero."""
        return all(abs(self.bump(u - back)) < negligible for back in (0, 0.3))

    @cached_property
    def peak(self) -> Peak:
        """Scan u on a geometric grid, then climb from the highest point by a compass search."""
        top = math.inf if self.reach is None else float(self.reach) - 0.25
        start = min(top, 0.0)
        grid = {start + side * (1.5**k - 1) for k in range(15) for side in (-1, 1)} | {top}
        heights = {u: abs(self.bump(u)) for u in grid if u <= top and u < math.inf}
        best = max(heights, key=heights.__getitem__)
        step = max(1.0, abs(best - start) / 2)
        while abs(best) < FURTHEST and step > NARROWEST:
            sides = {u: abs(self.bump(u)) for u in (best - step, best + step) if u <= top}
            heights |= sides
            higher = max(heights, key=heights.__getitem__)
            if higher != best:
                best, step = higher, 2 * step
            elif step <= 1 and not 20 * max(sides.values()) < heights[best]:
                break  # the step resolves the peak
            else:
                step /= 2
        return Peak(best, min(step, 1.0), heights[best])


def along_rays(rays: Sequence[Ray], bits: int) -> arb:
    """Return the sum of the integrals along some rays, to so many bits of relative accuracy."""
    scale = max((ray.peak.area for ray in rays), default=arb(0))
    for _ in range(4):
        if scale.is_zero():
            return scale
        with Progress("integral") as bar:
            panels = _Panels(scale, bits, bar)
            for ray in rays:
                panels.add_beyond_peak(ray)
                panels.add_before_peak(ray)
        if abs(panels.sum) * SCALE_ERROR > 1:
            break
        scale = (scale * abs(panels.sum)).mid()
    return panels.ball


def in_one_panel(ray: Ray, width: arb, bits: int) -> arb | None:
    """Return the integral over a finite width if one plain Gauss panel settles it."""
    shares = (2**-20, OFF_MIDDLE, 1 - 2**-20)
    top = max(abs(ray.at((width * share).mid())) for share in shares)
    with Progress("integral") as bar:
        panel = _Panels((top * width).mid(), bits, bar)
        if not top > 0 or not panel.attempt(ray.at, arb(0), width):
            return None
    return panel.ball if 1 / SCALE_ERROR < abs(panel.sum) < SCALE_ERROR else None


class _Panels:
    """A running sum of panels, in units of ``scale``."""

    def __init__(self, scale: arb, bits: int, bar: Progress) -> None:
        self.scale, self.bits, self.bar = scale, bits, bar
        self.sum, self.count = arb(0), 0
        self.negligible = scale * arb(2) ** -(bits + 8)
        self.tolerance = arb(2) ** (2 - bits)
        # Rules of 3, 6, 12, ... nodes. Past about bits/2 nodes it is quicker to halve the panel.
        self.node_counts = [3 << k for k in range(max(5, bits.bit_length() - 2))]

    @property
    def ball(self) -> arb:
        return (self.sum + arb(0, 4 * self.tolerance * abs(self.sum).max(1))) * self.scale

    def add_beyond_peak(self, ray: Ray) -> None:
        """Add panels of doubling length, until the ray ends or its bump has died away."""
        edge, length = arb(ray.peak.place), ray.peak.width
        while ray.reach is None or edge < ray.reach:
            further = edge + length if ray.reach is None else min(edge + length, ray.reach)
            self._add(ray.bump, edge, further)
            edge, length = further, _doubled(length)
            if ray.has_died(edge, self.negligible / length):
                if ray.reach is not None and edge < ray.reach:
                    self._add(ray.bump, edge, ray.reach)
                return

    def add_before_peak(self, ray: Ray) -> None:
        """Add panels of doubling length back towards the end. A smooth end takes just one."""
        edge, length = arb(ray.peak.place), 2 * ray.peak.width
        while abs(ray.bump(edge)) * length > self.negligible or length < 4 * ray.peak.width:
            self._add(ray.bump, edge - length, edge)
            edge, length = edge - length, _doubled(length)
            distance = edge.exp().mid()
            if 4 <= length <= 16:  # sooner or later than this, the attempt is seldom worth its cost
                change = ray.at(distance / 1000) - ray.at(distance / 2**40)
                if abs(change / ray.at(distance)) < FLAT and self.attempt(ray.at, arb(0), distance):
                    return

    def _add(self, function: Density, low: arb, high: arb) -> None:
        pending = [(low, high, 0)]
        settled: Counter[int] = Counter()
        while pending:
            low, high, depth = pending.pop()
            if self.attempt(function, low, high):
                settled[depth] += 1
                if depth > DEEP and settled[depth] > MAX_ALIKE:
                    raise Undecided(ENDLESS_WAVES)
            else:
                middle = ((low + high) / 2).mid()
                pending += [(low, middle, depth + 1), (middle, high, depth + 1)]

    def attempt(self, function: Density, low: arb, high: arb) -> bool:
        """Add one panel if two successive Gauss rules agree on it, and say whether they did."""
        self.count += 1
        if not abs(self.sum) < DIVERGENT:
            raise Diverges("the integral is infinite")
        if self.count > MAX_PANELS:
            raise Undecided(ENDLESS_WAVES)
        middle, half = (low + high) / 2, (high - low) / 2
        last = None
        for count in self.node_counts:
            rule = zip(*gauss_legendre(count, current_bits()))
            total = sum(weight * function((middle + half * node).mid()) for node, weight in rule)
            self.bar.advance(count)
            value = (total * half / self.scale).mid()
            if last is not None:
                # A rule of few nodes may agree by luck, so it must agree more closely.
                allowed = self.tolerance if count == self.node_counts[-1] else self.tolerance / 16
                if abs(value - last) < allowed * abs(value).max(1):
                    self.sum += value
                    return True
            last = value
        return False


def _doubled(length: float) -> float:
    if length > FURTHEST:
        raise Diverges("the integral is infinite, or converges too slowly to be found")
    return 2 * length
