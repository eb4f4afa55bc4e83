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
from .progress import Progress
from .rays import FURTHEST, LOOKAHEAD, LOOSENESS, Density, Ray

MAX_PANELS = 2500
# So many panels, each from the same count of halvings and that above DEEP, show endless waves.
MAX_ALIKE, DEEP = 100, 15
MAX_RESCALINGS = 4
NEGLIGIBLE_BITS = 8  # a mass so many bits below the last one wanted may be left out
EXTRAPOLATION_LOSS = 16  # a value extrapolated from the nodes is rougher than their integral
SCALE_ERROR = 2.0**12  # a sum that is further off its expected size had the wrong tolerance
DIVERGENT = 2.0**200  # a sum that is so many times its expected size is taken to be infinite
FLAT = 2e-3  # a density that changes less near an end is taken to be smooth there
OFF_MIDDLE = 61 / 128  # a share of an interval; symmetry may put a zero at its very middle
ENDLESS_WAVES = (
    "an integral did not converge, as the density oscillates too long; shorten its support"
)


def along_rays(rays: Sequence[Ray], bits: int) -> arb:
    """Return the sum of the integrals along some rays, to so many bits of relative accuracy."""
    scale = max((ray.peak.area for ray in rays), default=arb(0))
    for _ in range(MAX_RESCALINGS):
        if scale.is_zero():
            return scale
        with Progress("integral") as bar:
            panels = _PanelSum(scale, bits, bar)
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
        panel = _PanelSum((top * width).mid(), bits, bar)
        if not top > 0 or not panel.add_from_end(ray, width):
            return None
    return panel.ball if 1 / SCALE_ERROR < abs(panel.sum) < SCALE_ERROR else None


class _PanelSum:
    """A running sum of panels, in units of ``scale``."""

    def __init__(self, scale: arb, bits: int, bar: Progress) -> None:
        self.scale, self.bits, self.bar = scale, bits, bar
        self.sum, self.count = arb(0), 0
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
            if ray.reach is None and ray.revives(edge, self.negligible):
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
        value = self._settled(ray.at, arb(0), distance)
        edge = distance.log()
        if value is None or self._misses_mass(value, ray, edge - LOOKAHEAD, edge):
            return False
        self.sum += value
        return True

    def _misses_mass(self, value: arb, ray: Ray, low: arb, high: arb) -> bool:
        """Whether two rules have agreed on a panel only because they both saw nothing."""
        is_unseen = abs(value) < self.tolerance
        return is_unseen and ray.holds_mass(low, high, self.tolerance * self.scale)

    def _matters_before(self, ray: Ray, edge: arb, length: float) -> bool:
        if abs(ray.integrand(edge)) * length > self.negligible:
            return True
        start = arb(ray.peak.place - LOOKAHEAD)
        return start < edge and ray.holds_mass(start, edge, LOOSENESS * self.negligible)

    def _add(self, ray: Ray, low: arb, high: arb) -> None:
        """Add the integral between two values of u, halving the panels that do not settle."""
        pending = [(low, high, 0)]
        settled: Counter[int] = Counter()
        while pending:
            low, high, depth = pending.pop()
            value = self._settled(ray.integrand, low, high)
            if value is None or self._misses_mass(value, ray, low, high):
                middle = ((low + high) / 2).mid()
                pending += [(low, middle, depth + 1), (middle, high, depth + 1)]
                continue
            self.sum += value
            settled[depth] += 1
            if depth > DEEP and settled[depth] > MAX_ALIKE:
                raise Undecided(ENDLESS_WAVES)

    def _settled(self, function: Density, low: arb, high: arb) -> arb | None:
        """Return the integral over one panel if two successive Gauss rules agree on it."""
        self.count += 1
        if not abs(self.sum) < DIVERGENT:
            raise Diverges("the integral is infinite")
        if self.count > MAX_PANELS:
            raise Undecided(ENDLESS_WAVES)
        middle, half = (low + high) / 2, (high - low) / 2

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
                return value if self._is_smooth_to_the_ends(at, values, allowed) else None
            last = value
        return None

    def _is_smooth_to_the_ends(self, at: Density, values: list[arb], allowed: arb) -> bool:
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
        raise Diverges("the integral is infinite, or converges too slowly to be found")
    return 2 * length
