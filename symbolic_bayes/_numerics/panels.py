"""Integrate along rays by Gauss panels. A result's radius comes from convergence, not proof."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import mul

from flint import arb

from ..errors import Undecided
from .balls import NAN, current_bits
from .gauss import gauss_legendre
from .ladder import Diverges
from .peak_search import revives, unresolved, unresolved_gaps
from .progress import Progress
from .rays import FURTHEST, TOO_SLOW, BallFunction, Ray

MAX_PANELS = 2500
# So many panels, each from the same count of halvings and that above DEEP, show endless waves.
MAX_ALIKE, DEEP = 100, 15
MAX_RESCALINGS = 8
NEGLIGIBLE_BITS = 8  # a mass so many bits below the last one wanted may be left out
EXTRAPOLATION_LOSS = 16  # a value extrapolated from the nodes is rougher than their integral
SCALE_ERROR = 2.0**12  # a sum that is further off its expected size had the wrong tolerance
DIVERGENT = 2.0**200  # a sum that is so many times its expected size is taken to be infinite
FLAT = 2e-3  # a density that changes less near an end is taken to be smooth there
OFF_MIDDLE = 61 / 128  # a share of an interval; symmetry may put a zero at its very middle
ENDLESS_WAVES = (
    "an integral did not converge, as the density oscillates too long; shorten its support"
)


class _HigherPeak(Exception):
    """The panels have met a peak that dwarfs their scale. The argument is about its area."""


def along_rays(rays: Sequence[Ray], bits: int) -> arb:
    """Return the sum of the integrals along some rays, to so many bits of relative accuracy."""
    scale = max((ray.peak.area for ray in rays), default=arb(0))
    for remaining in reversed(range(MAX_RESCALINGS)):
        if scale.is_zero():
            return scale
        with Progress("integral") as bar:
            panels = _PanelSum(scale, bits, bar)
            try:
                for ray in rays:
                    panels.add_beyond_peak(ray)
                    panels.add_before_peak(ray)
            except _HigherPeak as higher:
                scale = higher.args[0]
                continue
        if abs(panels.sum) * SCALE_ERROR > 1 or not remaining:
            return panels.ball
        scale = (scale * abs(panels.sum)).mid()
    raise Diverges("the integral is infinite")


def in_one_panel(ray: Ray, width: arb, bits: int) -> arb | None:
    """Return the integral over a finite width if one plain Gauss panel settles it."""
    shares = (2**-20, OFF_MIDDLE, 1 - 2**-20)
    top = max(abs(ray.at((width * share).mid())) for share in shares)
    with Progress("integral") as bar:
        panel = _PanelSum((top * width).mid(), bits, bar)
        if not top > 0 or not panel.add_from_end(ray, width):
            return None
    return panel.ball if 1 / SCALE_ERROR < abs(panel.sum) < SCALE_ERROR else None


class _PanelSum:
    """A running sum of panels, in units of ``scale``."""

    def __init__(self, scale: arb, bits: int, bar: Progress) -> None:
        self.scale, self.bits, self.bar = scale, bits, bar
        self.sum, self.count, self.doubts = arb(0), 0, 0
        self.negligible = scale * arb(2) ** -(bits + NEGLIGIBLE_BITS)
        self.tolerance = arb(2) ** (2 - bits)
        # Rules of 3, 6, 12, ... nodes. Past about bits/2 nodes it is quicker to halve the panel.
        self.node_counts = [3 << k for k in range(max(5, bits.bit_length() - 2))]

    @property
    def ball(self) -> arb:
        return (self.sum + arb(0, 4 * self.tolerance * abs(self.sum).max(1))) * self.scale

    def add_beyond_peak(self, ray: Ray) -> None:
        """Add panels of doubling length, until the ray ends or its integrand has died away."""
        edge, length = arb(ray.peak.place), ray.peak.width
        while ray.reach is None or edge < ray.reach:
            further = edge + length if ray.reach is None else min(edge + length, ray.reach)
            self._add(ray, edge, further)
            edge, length = further, _doubled(length)
            if not ray.has_died(edge, self.negligible / length):
                continue
            if ray.reach is None and revives(ray, edge, 1, self.negligible):
                continue
            if ray.reach is not None and edge < ray.reach:
                self._add(ray, edge, ray.reach)
            return

    def add_before_peak(self, ray: Ray) -> None:
        """Add panels of doubling length back towards the end. A smooth end takes just one."""
        edge, length = arb(ray.peak.place), 2 * ray.peak.width
        while length < 4 * ray.peak.width or self._matters_before(ray, edge, length):
            self._add(ray, edge - length, edge)
            edge, length = edge - length, _doubled(length)
            distance = edge.exp().mid()
            if 4 <= length <= 16:  # sooner or later than this, the attempt is seldom worth its cost
                change = ray.at(distance / 1000) - ray.at(distance / 2**40)
                if abs(change / ray.at(distance)) < FLAT and self.add_from_end(ray, distance):
                    return

    def add_from_end(self, ray: Ray, distance: arb) -> bool:
        """Add one panel in the distance itself, rather than in u, and say whether it settled."""
        value = self._settled(ray, arb(0), distance, in_logs=False)
        if value is not None:
            self.sum += value
        return value is not None

    def _matters_before(self, ray: Ray, edge: arb, length: float) -> bool:
        is_alive = abs(ray.integrand(edge)) * length > self.negligible
        return is_alive or revives(ray, edge, -1, self.negligible)

    def _add(self, ray: Ray, low: arb, high: arb) -> None:
        """Add the integral between two values of u, halving the panels that do not settle."""
        pending = [(low, high, 0)]
        settled: Counter[int] = Counter()
        while pending:
            low, high, depth = pending.pop()
            value = self._settled(ray, low, high, in_logs=True)
            if value is None:
                middle = ((low + high) / 2).mid()
                pending += [(low, middle, depth + 1), (middle, high, depth + 1)]
                continue
            self.sum += value
            if not abs(self.sum) < DIVERGENT:
                area = ray.climb(float(low), float(high - low)).area
                if area > self.scale * DIVERGENT**0.5:
                    raise _HigherPeak(area)
                raise Diverges("the integral is infinite")
            settled[depth] += 1
            if depth > DEEP and settled[depth] > MAX_ALIKE:
                raise self._failure(ray, high.exp())

    def _failure(self, ray: Ray, distance: arb) -> Undecided:
        """Say why the panels have no end: for what they might hide, or as they never settle."""
        is_in_doubt = self.doubts > MAX_ALIKE / 2
        return unresolved(ray, distance) if is_in_doubt else Undecided(ENDLESS_WAVES)

    def _settled(self, ray: Ray, low: arb, high: arb, in_logs: bool) -> arb | None:
        """Return the integral over a panel if two Gauss rules agree, and they can miss nothing."""
        middle, half = (low + high) / 2, (high - low) / 2
        function, distance = (ray.integrand, arb.exp) if in_logs else (ray.at, arb)
        self.count += 1
        if self.count > MAX_PANELS:
            raise self._failure(ray, distance(high))

        def at(node: arb) -> arb:
            return function((middle + half * node).mid()) * half / self.scale

        last = NAN
        for count in self.node_counts:
            nodes, weights = gauss_legendre(count, current_bits())
            values = list(map(at, nodes))
            self.bar.advance(count)
            value = sum(map(mul, weights, values), arb(0)).mid()
            allowed = self.tolerance * abs(value).max(1)
            if count < self.node_counts[-1]:
                allowed /= 16  # a rule of few nodes may agree by luck
            if abs(value - last) < allowed:
                if not self._is_smooth_to_the_ends(at, values, allowed):
                    return None
                unseen = allowed * self.scale
                if not any(unresolved_gaps(ray, distance, low, high, count, unseen)):
                    return value
                self.doubts += 1
                return None
            last = value
        return None

    def _is_smooth_to_the_ends(self, at: BallFunction, values: list[arb], allowed: arb) -> bool:
        """Extrapolate from the nodes, as no Gauss rule sees a cliff beyond its outermost one."""
        weights = _extrapolation_weights(len(values), current_bits())
        edge = 1 - self.tolerance / 16  # the very end may be singular
        gaps = (
            at(edge) - sum(map(mul, weights, values)),
            at(-edge) - sum(map(mul, weights, reversed(values))),
        )
        # The stretch beyond the outermost node is about 1/count**2 long.
        return all(abs(gap) < EXTRAPOLATION_LOSS * allowed * len(values) ** 2 for gap in gaps)


@lru_cache(maxsize=64)
def _extrapolation_weights(count: int, bits: int) -> list[arb]:
    """Return the value at 1 of the Lagrange polynomial of each Gauss node."""
    rule = enumerate(zip(*gauss_legendre(count, bits)))
    return [(-1) ** k * (weight * (1 + x) / (2 - 2 * x)).sqrt() for k, (x, weight) in rule]


def _doubled(length: float) -> float:
    if length > FURTHEST:
        raise Diverges(TOO_SLOW)
    return 2 * length
