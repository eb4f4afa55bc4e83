"""Where the mass of some classes lies in the plane, and axes in which doubles can resolve it."""

import itertools
from collections.abc import Sequence

import numpy as np
import sympy
from sympy import Expr, Symbol

from ....._exact.forms import piecewise, substitute
from ....._inputs.numbers import exact
from .....distributions.distribution import Bump
from .singularities import MAX_SHIFTED_POLES, poles

X, Y = sympy.Dummy("x"), sympy.Dummy("y")
WORTH_SHIFTING = 30  # an axis is shifted if that makes coordinates so many times smaller
SIMILAR_SCALE, NEARBY = 3, 2.5  # one grid resolves two bumps within this ratio and so many scales
BREAKPOINTS = (-4.5, 0.0, 4.5)  # scales from its centre at which every bump is cut
# The skirt of a bump that is so many times finer than another is cut too, at a ladder of distances.
MUCH_FINER, FIRST_RUNG, RUNG_RATIO = 8, 12.0, 16
SAMPLE_STEPS = (-1.3, 0.1, 1.2)  # standard deviations, uneven so that no symmetry gives a tie


class Scales:
    """A few locations and scales that between them resolve every bump of mass.

    Attributes
    ----------
    x_centres, x_scales
        Those of x.
    intercepts, slopes, y_scales
        Those of y given x. Each straight line of conditional means is a *ridge*.
    x_unit, y_unit
        The finest scales.
    log_height
        About the log density at the top of the flattest bump.
    log_overlap
        About the log of the mass that the flattest bump has under the sharpest.
    condition
        How many times the relative rounding of a point shows in a density.
    """

    def __init__(self, bumps: Sequence[Bump]) -> None:
        self.bumps = np.array(bumps)
        x, x_scale, y, slope, y_scale = self.bumps.T
        self.x_centres, _, self.x_scales = _distinct(x, np.zeros_like(x), x_scale, np.zeros(1))
        extent = self.across(np.array([-2, 2]))
        self.intercepts, self.slopes, self.y_scales = _distinct(
            y - slope * x, slope, y_scale, extent
        )
        self.x_unit, self.y_unit = float(self.x_scales.min()), float(self.y_scales.min())
        self.log_height = float(-np.log(x_scale * y_scale).max())
        self.log_overlap = -float(np.ptp(np.log(x_scale * y_scale)))
        sizes = np.abs(x) / x_scale + (np.abs(y) + np.abs(slope) * x_scale) / y_scale
        self.condition = float(sizes.max())

    @property
    def ridge_count(self) -> int:
        return len(self.slopes)

    def across(self, steps: np.ndarray) -> np.ndarray:
        """Return the x so many scales from each centre."""
        return (self.x_centres[:, None] + np.outer(self.x_scales, steps)).ravel()

    def along(self, x: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Return a row for each x, of the y so many scales from each ridge."""
        means = self.intercepts + np.outer(x, self.slopes)
        return (means[:, :, None] + np.outer(self.y_scales, steps)).reshape(len(x), -1)

    def x_breakpoints(self) -> tuple[np.ndarray, np.ndarray]:
        """Return x between which no bump can hide from Gauss's nodes, and the scale at each."""
        bumps, steps = _breakpoints(self.x_scales)
        return self.x_centres[bumps] + self.x_scales[bumps] * steps, self.x_scales[bumps]

    def y_breakpoints(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return such y, in a row for each x, and the scale at each column."""
        ridges, steps = _breakpoints(self.y_scales)
        means = self.intercepts[ridges] + np.outer(x, self.slopes[ridges])
        return means + self.y_scales[ridges] * steps, self.y_scales[ridges]

    def flanks(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the intercepts and slopes of lines on the two sides of each much finer ridge."""
        is_thin = MUCH_FINER * self.y_scales < self.y_scales.max()
        offsets = np.outer(self.y_scales[is_thin], [BREAKPOINTS[0], BREAKPOINTS[-1]])
        return (self.intercepts[is_thin, None] + offsets).ravel(), self.slopes[is_thin].repeat(2)

    def sample_points(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the x and the y of a few points in the thick of each bump."""
        x, x_scale, y, slope, y_scale = self.bumps.T
        u, v = np.array(list(itertools.product(SAMPLE_STEPS, repeat=2))).T[:, :, None]
        return (x + u * x_scale).ravel(), (y + u * x_scale * slope + v * y_scale).ravel()


def _breakpoints(scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each breakpoint its bump, and its distance from the centre in scales."""
    found = []
    for bump, scale in enumerate(scales):
        found += [(bump, step) for step in BREAKPOINTS]
        rung = 1
        while MUCH_FINER * rung * scale < scales.max():
            found += [(bump, -FIRST_RUNG * rung), (bump, FIRST_RUNG * rung)]
            rung *= RUNG_RATIO
    bumps, steps = zip(*found)
    return np.array(bumps), np.array(steps)


def _distinct(
    intercepts: np.ndarray, slopes: np.ndarray, scales: np.ndarray, extent: np.ndarray
) -> np.ndarray:
    """Of some lines, keep the finest of each group that stays together at the x in ``extent``."""
    kept: list[int] = []
    for k in np.argsort(scales, kind="stable"):
        similar = [j for j in kept if scales[k] < SIMILAR_SCALE * scales[j]]
        gaps = (intercepts[k] - intercepts[j] + (slopes[k] - slopes[j]) * extent for j in similar)
        if not any(np.abs(gap).max() < NEARBY * scales[k] for gap in gaps):
            kept.append(k)
    return np.array([intercepts[kept], slopes[kept], scales[kept]])


def recentred(
    densities: list[Expr], bumps: list[Bump], axis: Symbol
) -> tuple[list[Expr], list[Bump]]:
    """Shift an axis so that doubles resolve the classes. That changes no probability.

    Doubles come near enough to a pole only at 0. Two poles both go there, if the two halves of the
    interval between them change places.
    """
    found = [pole for density in densities for pole in poles(density, axis)]
    places = sorted({pole.place for pole in found})
    if len(places) > MAX_SHIFTED_POLES:
        places = sorted({pole.place for pole in found if pole.order > 0})
    if len(places) == MAX_SHIFTED_POLES:
        low, high = places
        half = (high - low) / 2
        shifts = [
            (low, (axis > 0) & (axis < half)),
            (high, (axis <= 0) & (axis > -half)),
            (low + half, sympy.true),
        ]
        densities = [
            piecewise([(_shifted(density, axis, shift), where) for shift, where in shifts])
            for density in densities
        ]
        return densities, [_moved(bump, axis, shift) for shift, _ in shifts for bump in bumps]
    origin = places[0] if len(places) == 1 and places[0] != 0 else origin_of(bumps, axis)
    if origin == 0:
        return densities, bumps
    shifted = [_shifted(density, axis, origin) for density in densities]
    return shifted, [_moved(bump, axis, origin) for bump in bumps]


def origin_of(bumps: list[Bump], axis: Symbol) -> Expr:
    """Return the place of the narrowest bump if all are much nearer to it than to 0, or else 0."""
    places, scales = np.array(
        [(b.x, b.x_scale) if axis == X else (b.y, b.y_scale) for b in bumps]
    ).T
    origin = float(places[scales.argmin()])
    after, before = (np.abs(places - origin) / scales + 1).max(), (np.abs(places) / scales).max()
    return exact(origin if WORTH_SHIFTING * after < before else 0.0)


def _moved(bump: Bump, axis: Symbol, origin: Expr) -> Bump:
    if axis == X:
        return bump._replace(x=bump.x - float(origin))
    return bump._replace(y=bump.y - float(origin))


def _shifted(density: Expr, axis: Symbol, origin: Expr) -> Expr:
    """Shift a formula. Each inequality goes to one side, so that the origin cancels exactly."""
    return substitute(density, {axis: axis + origin}).replace(
        lambda part: part.is_Relational, lambda part: part.func(part.lhs - part.rhs, 0)
    )
