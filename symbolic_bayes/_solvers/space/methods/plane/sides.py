"""The regions of normal classes with one covariance: convex polygons, with exact sides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

import numpy as np

from ....._exact import matrices
from ....._exact.quantities import (
    ONE,
    ZERO,
    Quantity,
    Value,
    from_expr,
    log,
    sign,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
)
from ....._numerics import precision
from ....._numerics.caching import cached_property
from .....distributions.distribution import Distribution
from .....distributions.multivariate.normal import MultivariateNormal, all_regular
from ...rule import Rule

Vector = tuple[Value, Value]
# Irrational numbers that agree this far are taken to tie, as the corners of a PSK constellation
# do. Proving that would take SymPy minutes, and a near tie moves no mass above 2**-TIE_BITS.
TIE_BITS = 1024
RESOLVED = 1e-6  # doubles can rank the rivals if means differ by this share of their size
RANKING_ERROR = 1e-3  # so the distances are then right to far better than this


def tolerant_sign(value: Value) -> int:
    """Return ``sign(value)``, but 0 for a number that cannot be told from 0 at ``TIE_BITS``."""
    if type(value) is not Quantity or value.ball > 0 or value.ball < 0 or symbols_in(value):
        return sign(value)
    with precision(TIE_BITS):
        ball = to_ball(as_number(value))
    return 0 if ball.is_finite() and ball.contains(0) else sign(value)


def as_number(value: Value) -> Value:
    """Return a value in which any symbols have cancelled, in a form that has a finite ball."""
    if type(value) is Quantity and not value.ball.is_finite():
        return from_expr(to_expr(value))
    return value


def dot(a: Vector | np.ndarray, b: Vector | np.ndarray) -> Value:
    """Return the scalar product of two vectors in the plane."""
    return a[0] * b[0] + a[1] * b[1]


def cross(a: Vector | np.ndarray, b: Vector | np.ndarray) -> Value:
    """Return the determinant of two vectors in the plane."""
    return a[0] * b[1] - a[1] * b[0]


@dataclass(frozen=True, eq=False)
class Side:
    """A side of a region, across which lies class ``beyond``.

    Inside, ``normal @ x + level`` is positive. The side's points are ``origin + t * direction``,
    for t from ``low`` to ``high``; None is infinite.
    """

    beyond: int
    normal: Vector
    level: Value
    origin: Vector
    low: Value | None = None
    high: Value | None = None

    @cached_property
    def direction(self) -> Vector:
        return self.normal[1], -self.normal[0]

    def at(self, t: Value) -> Vector:
        """Return a point of the side's line. A number that ties with 0 is written as 0."""
        x, y = (start + t * step for start, step in zip(self.origin, self.direction))
        return _or_zero(x), _or_zero(y)

    def within(self, other: "Side") -> "Side | None":
        """Return the part that lies inside another side's half-plane."""
        slope = dot(other.normal, self.direction)
        height = dot(other.normal, self.origin) + other.level
        heading = tolerant_sign(slope)
        if not heading:
            return self if self._survives_parallel(other, tolerant_sign(height)) else None
        bound = -ONE * height / slope
        behind, ahead = (self.low, self.high) if heading > 0 else (self.high, self.low)
        if behind is not None and tolerant_sign(bound - behind) != heading:
            return self
        if ahead is not None and tolerant_sign(ahead - bound) != heading:
            return None
        return replace(self, low=bound) if heading > 0 else replace(self, high=bound)

    def _survives_parallel(self, other: "Side", inside: int) -> bool:
        if inside:
            return inside > 0
        # On one line, the rival whose score rises more steeply is the true neighbour.
        overlap = dot(self.normal, other.normal)
        is_steeper = tolerant_sign(dot(self.normal, self.normal) - overlap) > 0
        return is_steeper and tolerant_sign(overlap) > 0


def _or_zero(value: Value) -> Value:
    return value if symbols_in(value) or tolerant_sign(value) else ZERO


class PowerDiagram:
    """The regions in which each of the ``contenders`` has the largest gain times density."""

    def __init__(
        self, means: np.ndarray, covariance: np.ndarray, gains: np.ndarray, contenders: list[int]
    ) -> None:
        self.means, self.covariance = means, covariance
        self.gains, self.contenders = gains, contenders
        self.slopes = matrices.solve(covariance, means.T).T  # of the linear discriminants
        self.has_symbols = any(map(symbols_in, (*covariance.flat, *means.flat, *gains)))
        self._regions: dict[int, list[Side]] = {}

    @cached_property
    def whitening(self) -> np.ndarray:
        """A matrix of doubles that turns the covariance into the identity."""
        return MultivariateNormal([0, 0], self.covariance).whitening.matrix

    @cached_property
    def _in_doubles(self) -> tuple[np.ndarray, np.ndarray]:
        """The contenders' whitened means, and their log gains."""
        places = matrices.to_doubles(self.means[self.contenders] - self.means[0]) @ self.whitening.T
        return places, np.array([to_double(log(self.gains[i])) for i in self.contenders])

    def log_odds(self, j: int, rival: int) -> Value:
        """Return the logarithm of the ratio of two gains."""
        return log(self.gains[j] / self.gains[rival])

    def region(self, j: int) -> list[Side]:
        """Return the sides of the region of a class; none if it never wins, or always does."""
        if j not in self._regions:
            self._regions[j] = self._clipped(j) if j in self.contenders else []
        return self._regions[j]

    def _line(self, j: int, rival: int) -> Side:
        """Return the whole line on which two classes tie."""
        normal, gap = self.slopes[j] - self.slopes[rival], self.means[j] - self.means[rival]
        middle, odds = (self.means[j] + self.means[rival]) / 2, self.log_odds(j, rival)
        origin = middle if odds == 0 else middle - gap * np.array(odds / dot(normal, gap), object)
        return Side(rival, tuple(normal), odds - dot(normal, middle), tuple(origin))

    def _rivals(self, j: int) -> list[tuple[int, float]]:
        """Return the rivals, nearest first, each with a lower bound on the distance of its line."""
        if self.has_symbols:
            return [(rival, -math.inf) for rival in self.contenders if rival != j]
        (places, logs), own = self._in_doubles, self.contenders.index(j)
        gaps = np.hypot(*(places - places[own]).T)
        with np.errstate(all="ignore"):
            distances = gaps / 2 + (logs[own] - logs) / gaps
        order = [k for k in np.argsort(distances).tolist() if k != own]
        if not gaps[order].min(initial=math.inf) > RESOLVED * np.abs(places).max():
            distances[:] = -math.inf
        bounds = (distances * (1 - RANKING_ERROR)).tolist()
        return [(self.contenders[k], bounds[k]) for k in order]

    def _clipped(self, j: int) -> list[Side]:
        """Cut the plane by each rival's half-plane, until the rest are beyond every corner."""
        sides: list[Side] = []
        furthest_corner = math.inf
        for rival, distance in self._rivals(j):
            if distance > furthest_corner:
                break
            line = self._line(j, rival)
            new: Side | None = line
            for side in sides:
                new = new and new.within(side)
            sides = [part for side in sides if (part := side.within(line))]
            if new:
                sides.append(new)
            if not sides:
                return []
            if new and distance > -math.inf:
                furthest_corner = self._furthest_corner(j, sides)
        return sides

    def _furthest_corner(self, j: int, sides: list[Side]) -> float:
        starts = [side.at(side.low) for side in sides if side.low is not None]
        if len(starts) < len(sides):  # an open region has a side that comes in from infinity
            return math.inf
        corners = np.array(starts, object) - self.means[j]
        return np.hypot(*self.whitening @ matrices.to_balls(corners).astype(float).T).max()

    def points_along(self, side: Side, count: int, reach: float) -> np.ndarray:
        """Return points along a side. An infinite one ends ``reach`` deviations past every mean."""
        line = np.array([side.origin, side.direction], object)
        origin, direction = matrices.to_balls(line).astype(float)
        low, high = (t if t is None else float(to_ball(t)) for t in (side.low, side.high))
        step = self.whitening @ direction
        means = matrices.to_balls(self.means).astype(float)
        feet = (means - origin) @ self.whitening.T @ step / (step @ step)
        known, margin = [*feet, *(t for t in (low, high) if t is not None)], reach / np.hypot(*step)
        start = min(known) - margin if low is None else low
        stop = max(known) + margin if high is None else high
        return origin + np.outer(np.linspace(start, stop, count), direction)


def are_plane_normals(
    classes: Sequence[Distribution], rule: Rule
) -> TypeGuard[Sequence[MultivariateNormal]]:
    """Whether the classes are normal in the plane, and the largest weighted density wins."""
    return classes[0].dimension == 2 and all_regular(classes) and rule.gains is not None
