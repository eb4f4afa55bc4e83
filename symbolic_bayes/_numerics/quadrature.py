"""Integrate a density on the line to relative accuracy, and say whether the digits are proved.

The range is cut at given points, such as the modes. Arb's rigorous integration is tried first on
each stretch. Singular ends, heavy tails and functions with no complex form are left to ``panels``.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb
from sympy import Expr, Symbol, besseli, besselk

from .analytic import ComplexFunction, complex_function, complex_integral
from .balls import current_bits, precision
from .enclosure import Enclosable, ball_function, enclose
from .gauss import WORD
from .ladder import INTEGRAL_STEP, MAX_QUADRATURE_BITS, check_bits, converge, precisions
from .panels import NEGLIGIBLE_BITS, OFF_MIDDLE, along_rays, in_one_panel
from .peak_search import narrow_places, revives
from .ranges import RangeFunction, range_function
from .rays import BallFunction, Point, Ray
from .status import Status, weakest

GUARD_BITS = 48  # for the rounding in a density, and in the sum over many nodes
SPARED_BITS = 16  # of the working precision are there for rounding, and not worth a new integral
TOLERATED_LOSS = 4  # bits by which a result may fall short of the working precision
EVALUATIONS_PER_BIT = 200  # enough for a hundred sharp peaks, on which panels are slower still
TOO_NEAR = 2.0**-50  # of the width; Arb would halve its way to a singularity so near an end
UNSEEN_MASS = 1e-12  # no sample is large enough to show it
SLOW_ORDER = 100  # of a Bessel function
LIGHT_TAIL = 8  # a tail that dies within exp(8) times the distance of its peak can be cut off


class Integral(NamedTuple):
    """An integral. Its ball encloses it if ``PROVED``, and estimates its error if ``CONVERGED``."""

    ball: arb
    status: Status


class FormulaIntegral:
    """The integral of an expression from the first of some ascending points to the last.

    It keeps its best value, and is found again only when more bits are wanted.
    """

    def __init__(self, density: Expr, variable: Symbol, points: Sequence[Expr]) -> None:
        self.density, self.variable, self.points = density, variable, points
        self.best: Integral | None = None
        self.bits = 0  # the highest working precision that ``best`` serves

    def found(self) -> Integral:
        """Return the integral at the working precision, or at a higher one."""
        if self.best is None or self.bits < current_bits():
            bits = INTEGRAL_STEP * max(1, math.ceil((current_bits() - SPARED_BITS) / INTEGRAL_STEP))
            points, left_out = self._cheap_points()
            with precision(bits):
                ball, status = integrate_formula(self.density, self.variable, points)
            with precision(bits + GUARD_BITS):
                self.best = Integral(ball + left_out, status)
            self.bits = bits + SPARED_BITS if left_out.is_zero() else current_bits()
        return self.best

    def _cheap_points(self) -> tuple[list[Point], arb]:
        """Return the points, and a bound on the mass that they leave out.

        More digits of a root may cost other integrals. So where the density is bounded, an exact
        number from the root's ball at the working precision stands in for it, and for any other
        points that the ball touches.
        """
        density = ball_function(self.density, [self.variable])
        clusters = _clusters(self.points)
        points: list[Point] = []
        left_out = arb(0)
        for index, (ball, members) in enumerate(clusters):
            if any(point.atoms(Enclosable) for point in members) and density(ball).is_finite():
                points.append(partial(arb, ball.upper() if index == 0 else ball.lower()))
                if index in (0, len(clusters) - 1):
                    left_out += density(ball) * (ball.upper() - ball.lower()).union(0)
            else:
                points += [ball_function(point, []) for point in members]
        return points, left_out


def _clusters(points: Sequence[Expr]) -> list[tuple[arb, list[Expr]]]:
    """Group the points that the working precision cannot tell apart, and enclose each group."""
    clusters: list[tuple[arb, list[Expr]]] = []
    for point in points:
        ball, members = enclose(point), [point]
        while clusters and not clusters[-1][0] < ball:
            earlier_ball, earlier = clusters.pop()
            ball, members = ball.union(earlier_ball), earlier + members
        clusters.append((ball, members))
    return clusters


def integrate_formula(density: Expr, variable: Symbol, points: Sequence[Point]) -> Integral:
    """Integrate an expression from the first of the ascending ``points`` to the last.

    >>> x = Symbol("x")
    >>> area, status = integrate_formula(4 / (1 + x**2), x, [lambda: arb(0), lambda: arb(1)])
    >>> area.str(10, radius=False), status
    ('3.141592654', 'proved')
    """
    on_reals = ball_function(density, [variable])
    # On complex balls, Bessel's K and an I of high order take about a millisecond a call.
    orders = (bessel.order for bessel in density.atoms(besseli))
    is_slow = density.has(besselk) or any(
        order.is_number and order > SLOW_ORDER for order in orders
    )
    on_complex = None if is_slow else complex_function(density, variable)
    return definite_integral(on_reals, points, on_complex, range_function(density, variable))


def definite_integral(
    density: BallFunction,
    points: Sequence[Point],
    on_complex: ComplexFunction | None = None,
    ranges: RangeFunction | None = None,
) -> Integral:
    """Integrate from the first of the ascending ``points`` to the last, at the working precision.

    ``on_complex`` is the same density as ``acb.integral`` takes it. A proof needs that form.
    With ``ranges``, no peak between the points is missed. Without, each must be at a point.
    """
    bits = current_bits()
    check_bits(bits)
    parts: list[Integral] = []
    rays: list[Ray] = []
    ray_from = partial(Ray, density, ranges)
    with precision(bits + GUARD_BITS):
        for low, high in pairwise(points):
            if not (high() - low()).is_finite():
                for ray in _rays_between(ray_from, low, high):
                    if on_complex and (part := _light_tail(on_complex, ray, bits)):
                        parts.append(part)
                    else:
                        rays.append(ray)
            elif part := _finite_stretch(on_complex, ray_from(low, 1), high, bits):
                parts.append(part)
            else:
                rays += _rays_between(ray_from, low, high)
        if rays:
            parts.append(Integral(along_rays(rays, bits), Status.CONVERGED))
        total = sum((part.ball for part in parts), arb(0))
    return Integral(total, weakest(part.status for part in parts))


def hidden_features(density: Expr, variable: Symbol, points: Sequence[Point]) -> list[float]:
    """Return where a density of mass about 1 has narrow spikes, dips or steps."""
    ray_from = partial(Ray, ball_function(density, [variable]), range_function(density, variable))
    with precision(2 * WORD):
        rays = [ray for ends in pairwise(points) for ray in _rays_between(ray_from, *ends)]
        return [float(x) for ray in rays for x in narrow_places(ray, arb(UNSEEN_MASS))]


def _finite_stretch(
    on_complex: ComplexFunction | None, ray: Ray, high: Point, bits: int
) -> Integral | None:
    """Return the integral over a stretch that is a sliver or is smooth; otherwise None."""
    low = ray.end
    width = high() - low()
    if width.contains(0):
        bound = width * ray.density(low().union(high()))
        return Integral(bound, Status.PROVED) if bound.is_finite() else None
    if on_complex and (area := _by_arb(on_complex, low(), high(), bits)) is not None:
        return Integral(area, Status.PROVED)
    if width.rel_accuracy_bits() < bits + NEGLIGIBLE_BITS:
        return None  # the ends nearly cancel, and rays refine them
    area = in_one_panel(ray, width.mid(), bits)
    return None if area is None else Integral(area, Status.CONVERGED)


def _by_arb(on_complex: ComplexFunction, low: arb, high: arb, bits: int) -> arb | None:
    """Enclose an integral by Petras's algorithm; None if an end is singular or the work is long."""
    nearby = arb(0, (high - low) * TOO_NEAR)
    if not all(on_complex(acb(end + nearby), True).is_finite() for end in (low, high)):
        return None
    sample = on_complex(acb(low + (high - low) * OFF_MIDDLE), False)
    if sample != 0 and sample.rel_accuracy_bits() < bits:
        return None  # rounding has used up the guard bits, so Arb could never meet its tolerance
    area = complex_integral(
        on_complex, low, high, bits + TOLERATED_LOSS, EVALUATIONS_PER_BIT * (bits + GUARD_BITS)
    )
    is_real = area.is_finite() and area.imag.contains(0)
    return area.real if is_real and area.real.rel_accuracy_bits() >= bits - TOLERATED_LOSS else None


def _light_tail(on_complex: ComplexFunction, ray: Ray, bits: int) -> Integral | None:
    """Enclose a tail up to where it has died away. That the rest is negligible is not proved."""
    negligible = ray.peak.area * arb(2) ** -(bits + NEGLIGIBLE_BITS)
    places = (ray.peak.place + k for k in range(1, LIGHT_TAIL + 1))
    cutoff = next((u for u in places if ray.has_died(u, negligible)), None)
    if cutoff is None or revives(ray, cutoff, 1, negligible):
        return None
    ends = [ray.end(), (ray.end() + ray.direction * arb(cutoff).exp()).mid()]
    if ray.direction < 0:
        ends.reverse()
    area = _by_arb(on_complex, ends[0], ends[1], bits)
    return None if area is None else Integral(area + arb(0, negligible), Status.CONVERGED)


def _rays_between(ray_from: Callable[..., Ray], low: Point, high: Point) -> list[Ray]:
    """Return the rays that cover a stretch; none if no mass could lie between its ends."""
    starts = [(end, direction) for end, direction in ((low, 1), (high, -1)) if end().is_finite()]
    if len(starts) < 2:
        return [ray_from(*start) for start in starts or ((arb, 1), (arb, -1))]  # arb() is 0
    bits = current_bits()
    for working in precisions(bits, bits + 2 * MAX_QUADRATURE_BITS, growth=4):
        with precision(working):
            if not (high() - low()).contains(0):
                break
    else:
        return []
    width = converge(lambda: high() - low(), bits, "the gap between two points")
    reach = (width / 2).log().mid()
    return [ray_from(low, 1, reach), ray_from(high, -1, reach)]
