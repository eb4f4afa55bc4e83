"""An inversion integral for a product of coordinates, on the vertical line through its saddle.

With y the log ratio less a level, the integral of M(s) exp(-s level)/(2 pi) up the line
s = c + i t is, under f0,

- over s, the mass of y > 0 if c > 0, and of y < 0 if c < 0;
- over s - 1, the same masses weighted by exp(y);
- over s (s - 1), the mean of min(1, exp(y)) if 0 < c < 1, and of |exp(y) - 1| on one side if not;

each up to its sign. At the saddle point nothing cancels, so the accuracy is relative.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...._numerics import EPSILON, arb
from ...._numerics.caching import cached_property
from ...._numerics.doubles import Complexes, Doubles
from ...._numerics.roots import NewtonSearch
from .coordinate import Coordinate, Moments, moments_of

MAX_STEPS = 60
STRIDE = 2.0  # in the log of the distance from a pole, until the saddle is bracketed
NEAR_SADDLE = 0.02  # in the log of the integrand; any point so near serves as well
MAX_EXPONENT = 1e11  # a saddle beyond it shows a level outside the range of the log ratio
LEAST_VARIANCE = 1e-18  # with less, a level within 100 deviations may have such a saddle too
LOG_UNDERFLOW = -745.0  # of a bound that no double can tell from 0
DEPTH = 37.0  # the log of how far the trapezoid rule's aliases are pushed down
DEVIATIONS = 8  # of a normal log ratio, at which its density has fallen about so far
LONG_PERIOD = 12  # in deviations; a normal log ratio needs about 9
SPARE_STEP = 0.9  # a slightly shorter step lets one spectrum serve the levels round about


class Alias(NamedTuple):
    """Chernoff's bound at ``exponent`` makes one side's aliases negligible from this period on."""

    period: float
    exponent: float


class SaddleLine:
    """The line whose c is between ``ends``, of which one at least is among the ``poles``.

    Any of the ``known`` values of c that is near the saddle is taken instead, to save work.
    """

    def __init__(
        self,
        coordinates: Sequence[Coordinate],
        level: float,
        poles: tuple[int, ...],
        ends: tuple[float, float],
        known: Iterable[float] = (),
    ) -> None:
        self.coordinates, self.level, self.poles, self.ends = coordinates, level, poles, ends
        saddle = self._saddle()
        self.is_zero = abs(saddle) > MAX_EXPONENT
        self.is_finite = moments_of(coordinates, saddle) is not None
        self.is_too_narrow = self.is_zero and self.is_finite and self._hardly_varies(saddle)
        if self.is_too_narrow:
            self.is_zero = self.is_finite = False
        nearby = [saddle]
        if self.is_finite and not self.is_zero:
            width = self._derivatives(saddle, self._moments(saddle))[1] ** -0.5
            nearby = [c for c in (*known, saddle) if abs(c - saddle) <= width / 2]
        self.centre = nearby[0]

    def _hardly_varies(self, saddle: float) -> bool:
        """Whether a saddle is far out only as the log ratio hardly varies, about the level."""
        if self._moments(saddle).log_value - saddle * self.level < LOG_UNDERFLOW:
            return False
        parts = [(part, part.weighing(0)) for part in self.coordinates]
        varies = any(not part.is_atomic or np.ptp(own.masses.levels) for part, own in parts)
        return varies and sum(part.count * own.variance for part, own in parts) < LEAST_VARIANCE

    def _moments(self, s: float) -> Moments:
        found = moments_of(self.coordinates, s)
        assert found is not None
        return found

    @cached_property
    def moments(self) -> Moments:
        """The moments of the log ratio at c."""
        return self._moments(self.centre)

    def _derivatives(self, c: float, moments: Moments) -> tuple[float, float]:
        """Return the slope and the curvature of the log of the integrand."""
        inverses = [1 / (c - pole) for pole in self.poles]
        slope = moments.mean - self.level - sum(inverses)
        return slope, moments.variance + sum(inverse**2 for inverse in inverses)

    def _saddle(self) -> float:
        """Go out from a pole by Newton's method, in the log of the distance from it.

        M may turn infinite at a place that is not known beforehand, even short of the saddle.
        """
        low, high = self.ends
        pole, side = (low, 1) if math.isfinite(low) else (high, -1)
        search, log_distance, slope_near = NewtonSearch(STRIDE), math.log(0.5), -math.inf
        search.high = math.log(high - low)
        for _ in range(MAX_STEPS):
            distance = math.exp(log_distance)
            c = pole + side * distance
            if (moments := moments_of(self.coordinates, c)) is None:
                log_distance = search.after(log_distance, True, math.nan)
                if (distance - math.exp(search.low)) * -slope_near < 1:
                    break
            else:
                slope, curvature = self._derivatives(c, moments)
                slope *= side
                if slope**2 < NEAR_SADDLE * curvature or (slope < 0 and abs(c) > MAX_EXPONENT):
                    return c
                if slope < 0:
                    slope_near = slope
                log_distance = search.after(log_distance, slope > 0, -slope / curvature / distance)
            if log_distance < -math.log(MAX_EXPONENT):
                break
        if not (near := math.exp(search.low)):
            return pole + side * math.exp(search.high)
        # M ends before the saddle. Stay back from its edge, or the aliases would not fall.
        return pole + side * (near - min(near / 4, 3 / -slope_near))

    @cached_property
    def width(self) -> float:
        """The range of t over which the integrand first falls."""
        return self._derivatives(self.centre, self.moments)[1] ** -0.5

    @property
    def log_bound(self) -> float:
        """The log of Chernoff's bound on the integral, M(c) exp(-c level)."""
        return self.moments.log_value - self.centre * self.level

    @property
    def chernoff_bounds(self) -> arb:
        """The ball from 0 to that bound, times e to cover its rounding."""
        return arb(0.5, 0.5) * arb(self.log_bound + 1).exp()

    @property
    def share_of_bound(self) -> float:
        """Roughly the integral over that bound, by Laplace's method."""
        distances = math.prod(abs(self.centre - pole) for pole in self.poles)
        return self.width / distances / math.sqrt(2 * math.pi)

    @property
    def log_size(self) -> float:
        """Roughly the log of the integral; infinite if it cannot be taken on this line."""
        if not self.is_finite:
            return math.inf
        return -math.inf if self.is_zero else self.log_bound + math.log(self.share_of_bound)

    @property
    def sign(self) -> int:
        """The sign of the product of the c - pole."""
        return (-1) ** sum(pole > self.centre for pole in self.poles)

    def kernel(self, t: Doubles) -> Complexes:
        """Return one over the product of the s - pole, with the sign that is positive at t = 0."""
        product = np.full(len(t), self.sign, complex)
        for pole in self.poles:
            product *= self.centre - pole + 1j * t
        return np.reciprocal(product)

    def residue(self, pole: int) -> arb:
        """Return the weight of a class's mass beyond the level, on the side of c from its pole."""
        gaps = math.prod(pole - other for other in self.poles if other != pole)
        side = 1 if pole < self.centre else -1
        return side * self.sign * gaps * arb(-pole * self.level).exp()

    @cached_property
    def _aliases(self) -> list[Alias]:
        """The aliases of the trapezoid rule from the left and from the right.

        Their period may be much shorter if the exponent passes poles.
        """
        found, deviation = [], math.sqrt(self.moments.variance)
        for side, end in zip((-1, 1), self.ends):
            is_near = abs(end - self.centre) < 4 * DEVIATIONS * self.width
            alias = self._alias(end if is_near else self.centre + side * DEVIATIONS * self.width)
            if 0 < LONG_PERIOD * deviation < alias.period:
                alias = min(alias, self._alias(self.centre + side * DEVIATIONS / deviation))
            found.append(alias)
        return found

    def _alias(self, s: float) -> Alias:
        """Return the best of some exponents from s, each half as far from c as the last."""
        best = Alias(math.inf, s)
        for _ in range(MAX_STEPS):
            if (moments := moments_of(self.coordinates, s)) is not None:
                fall = DEPTH + moments.log_value - s * self.level - self.log_size
                best = min(best, Alias(fall / abs(s - self.centre), s))
                if fall < 3 * DEPTH:  # half the distance would need a longer period
                    break
            s = (s + self.centre) / 2
            if s == self.centre:
                break
        return best

    @cached_property
    def step(self) -> float:
        """The step in t that leaves only the aliases of ``passed_poles``; 0 if none does."""
        return 2 * math.pi / max(1 / self.width, *(alias.period for alias in self._aliases))

    def passed_poles(self, step: float, mass: Callable[[int], arb]) -> arb:
        """Return what the poles add to the trapezoid rule, given each class's whole mass.

        The aliases of a pole between the two exponents are a geometric series.
        """
        (left, right), period = self._aliases, arb(1, 4 * EPSILON) * (2 * math.pi / step)
        found = arb(0)
        for pole in self.poles:
            if left.exponent < pole < right.exponent:
                ratio = (period * abs(self.centre - pole)).expm1()
                found += self.residue(pole) * mass(pole) / ratio
        return found
