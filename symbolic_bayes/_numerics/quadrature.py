"""Integrate a density with mpmath, to relative accuracy, without missing its peaks.

The range is cut at landmarks (its modes), and each stretch is integrated outwards from its two ends
in u = log(distance from the end). A peak of any width, a singular end and a heavy tail are all smooth
bumps in u. The radius of the result comes from convergence, not from proof.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import mpmath
from flint import arb, ctx
from mpmath.calculus.quadrature import GaussLegendre

from ..errors import Undecided
from .balls import MAX_BITS, magnitude, precision
from .gauss import gauss_legendre
from .ladder import converge

MAX_QUADRATURE_BITS = 4000
MAX_PANELS = 2500
FURTHEST = 2.0**24  # in u: a tail that still matters at exp(FURTHEST) is taken to diverge
Point = Callable[[], arb]  # gives its ball at the working precision; may be infinite
_MP = mpmath.MPContext()  # private, and used only while the precision lock is held


class Diverges(Undecided):
    """The integrand does not die away."""


def _to_mpf(ball: arb) -> Any:
    mantissa, exponent = ball.mid().man_exp()
    return _MP.mpf((int(mantissa), int(exponent)))


class _Rule(GaussLegendre):
    """mpmath's Gauss-Legendre rule, on nodes from Arb, which finds them a hundred times sooner."""

    def get_nodes(self, a: Any, b: Any, degree: int, prec: int, verbose: bool = False) -> list[Any]:
        return _nodes(3 << (degree - 1), 64 * (prec // 64 + 2))

    def estimate_error(self, results: list[Any], prec: int, epsilon: Any) -> Any:
        """The last change. mpmath's own guess assumes an analytic integrand, and never exceeds 1."""
        return abs(results[-1] - results[-2])


@cache
def _nodes(count: int, bits: int) -> list[Any]:
    with _MP.workprec(bits):
        return [tuple(map(_to_mpf, pair)) for pair in zip(*gauss_legendre(count, bits))]


@dataclass
class _Ray:
    """The integrand as seen from one end, up to ``exp(reach)`` away."""

    density: Callable[[arb], arb]
    end: Point
    direction: int
    reach: Any  # an arb, or None for no limit

    def at(self, distance: arb) -> arb:
        end = self.end()
        far = distance > 16 * abs(
            end
        )  # where more digits of the end, which may be dear, change nothing

        def evaluate() -> arb:
            return self.density((end.mid() if far else self.end()) + self.direction * distance)

        bits = working = ctx.prec
        value = evaluate()
        while not value.rel_accuracy_bits() > bits - 40:
            lost = max(0, magnitude(end) - magnitude(distance))  # in adding the distance to the end
            working = max(2 * working, 64 * ((bits + lost) // 64 + 1))
            if working > (
                min(8 * bits + lost, 2 * MAX_BITS) if value.is_finite() else 2 * MAX_BITS
            ):
                break
            with precision(working):
                value = evaluate()
        if not value.is_finite():
            raise Diverges(
                f"the density has no finite real value near {self.end().str(8, radius=False)}"
            )
        return value.mid() if value != 0 else arb(0)

    def bump(self, u: Any) -> arb:
        distance = arb(u).exp().mid()
        return (self.at(distance) * distance).mid()

    def crest(self) -> tuple[float, float, arb]:
        """Return roughly where the bump is highest, its width and its height."""
        top = math.inf if self.reach is None else float(self.reach) - 0.25
        start = min(top, 0.0)
        ladder = {start + side * (1.5**k - 1) for k in range(15) for side in (-1, 1)} | {top}
        heights = {u: abs(self.bump(u)) for u in ladder if u <= top and u < math.inf}
        best = max(heights, key=heights.__getitem__)
        step = max(1.0, abs(best - start) / 2)
        while abs(best) < FURTHEST and step > 2.0**-40:
            sides = {u: abs(self.bump(u)) for u in (best - step, best + step) if u <= top}
            heights |= sides
            higher = max(heights, key=heights.__getitem__)
            if higher == best and step <= 1 and not max(sides.values()) * 20 < heights[best]:
                break
            best, step = higher, step / 2 if higher == best else step * 2
        return best, min(step, 1.0), heights[best]


def integrate(density: Callable[[arb], arb], points: Sequence[Point]) -> arb:
    """Integrate from the first of the ascending ``points`` to the last, at the working precision."""
    bits = ctx.prec
    if bits > MAX_QUADRATURE_BITS:
        raise Undecided(
            "this needs quadrature, which gives about 1,000 digits at most; ask for fewer"
        )
    with precision(bits + 48), _MP.workprec(bits):
        stretches = [(pair, _smooth(density, *pair, bits)) for pair in zip(points, points[1:])]
        rays = [ray for pair, area in stretches if area is None for ray in _rays(density, *pair)]
        return sum((area for _, area in stretches if area is not None), _by_rays(rays, bits))


def _smooth(density: Callable[[arb], arb], low: Point, high: Point, bits: int) -> arb | None:
    """Return the integral over a finite stretch if one plain panel settles it, or a bound on a sliver's."""
    if not (width := high() - low()).is_finite():
        return None
    if width.contains(0) and (bound := width * density(low().union(high()))).is_finite():
        return bound
    if width.rel_accuracy_bits() < bits + 8:
        return None
    ray, width = _Ray(density, low, 1, None), width.mid()
    top = max(abs(ray.at((width * share).mid())) for share in (2**-20, 0.4765625, 1 - 2**-20))
    panel = _Panels((top * width).mid(), bits)
    if not top > 0 or not panel.attempt(ray.at, arb(0), width):
        return None
    return panel.ball if 2**-12 < abs(panel.sum) < 2**12 else None


def _by_rays(rays: Sequence[_Ray], bits: int) -> arb:
    crests = [ray.crest() for ray in rays]
    scale = max(((height * width).mid() for _, width, height in crests), default=arb(0))
    for _ in range(4):
        if scale.is_zero():
            return scale
        total = _Panels(scale, bits)
        for ray, (crest, width, _) in zip(rays, crests):
            total.add_ray(ray, crest, width)
        if (
            abs(total.sum) > 2**-12
        ):  # if not, the crest overstated the sum, and the tolerance was too lax
            break
        scale = (scale * abs(total.sum)).mid()
    return total.ball


def _rays(density: Callable[[arb], arb], low: Point, high: Point) -> list[_Ray]:
    if low().is_finite() and high().is_finite():
        if all(_coincide(low, high, ctx.prec + extra) for extra in (0, 128, 512, 2048, 8000)):
            return []  # too short to hold a mass that could be asked for
        reach = (
            (converge(lambda: high() - low(), ctx.prec, "the gap between two points") / 2)
            .log()
            .mid()
        )
        return [_Ray(density, low, 1, reach), _Ray(density, high, -1, reach)]
    ends = [(end, direction) for end, direction in ((low, 1), (high, -1)) if end().is_finite()]
    return [_Ray(density, end, direction, None) for end, direction in ends or [(arb, 1), (arb, -1)]]


def _coincide(low: Point, high: Point, bits: int) -> bool:
    with precision(bits):
        return (high() - low()).contains(0)


class _Panels:
    """A running sum of panels, in units of ``scale``."""

    def __init__(self, scale: arb, bits: int) -> None:
        self.scale, self.sum, self.count = scale, arb(0), 0
        self.negligible = scale * arb(2) ** -(bits + 8)
        self.bits = bits
        self.degree = max(5, bits.bit_length() - 2)

    @property
    def ball(self) -> arb:
        return (self.sum + arb(0, arb(2) ** (4 - self.bits) * abs(self.sum).max(1))) * self.scale

    def add_ray(self, ray: _Ray, crest: float, width: float) -> None:
        edge, length = arb(crest), width
        while ray.reach is None or edge < ray.reach:
            further = edge + length if ray.reach is None else min(edge + length, ray.reach)
            self._add(ray.bump, edge, further)
            edge, length = further, self._longer(length)
            if all(abs(ray.bump(edge - back)) * length < self.negligible for back in (0, 0.3)):
                if ray.reach is not None and edge < ray.reach:
                    self._add(ray.bump, edge, ray.reach)
                break
        edge, length = arb(crest), 2 * width
        while abs(ray.bump(edge)) * length > self.negligible or length < 4 * width:
            self._add(ray.bump, edge - length, edge)
            edge, length = edge - length, self._longer(length)
            distance = edge.exp().mid()
            flat = (ray.at(distance / 1000) - ray.at(distance / 2**40)) / ray.at(distance)
            if 4 <= length <= 16 and abs(flat) < 2e-3 and self.attempt(ray.at, arb(0), distance):
                break  # a regular end, done in one plain panel

    @staticmethod
    def _longer(length: float) -> float:
        if length > FURTHEST:
            raise Diverges("the integral is infinite, or converges too slowly to be found")
        return 2 * length

    def _add(self, function: Callable[[arb], arb], low: arb, high: arb) -> None:
        pending = [(low, high)]
        while pending:
            low, high = pending.pop()
            if not self.attempt(function, low, high):
                middle = ((low + high) / 2).mid()
                pending += [(low, middle), (middle, high)]

    def attempt(self, function: Callable[[arb], arb], low: arb, high: arb) -> bool:
        self.count += 1
        if not abs(self.sum) < 2**200:
            raise Diverges("the integral is infinite")
        if self.count > MAX_PANELS:
            raise Undecided(
                "an integral did not converge, as the density oscillates too long; shorten its support"
            )
        middle, half = (low + high) / 2, (high - low) / 2
        unit = half / self.scale
        value, error = _MP.quad(
            lambda t: _to_mpf(function((middle + half * arb(t)).mid()) * unit),
            [-1, 1],
            method=_Rule,
            error=True,
            maxdegree=self.degree,
        )
        if error > 4 * _MP.eps * max(1, abs(value)):
            return False
        self.sum += arb(value)
        return True
