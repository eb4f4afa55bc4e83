"""Where classes lie in the plane, seen from an origin near enough for floats to resolve them."""

import itertools
from typing import Any

import numpy as np
import sympy

from ...certified import precision
from ...symbolic.numbers import exact
from ..arithmetic import DOUBLES, Arithmetic
from ..laws.evaluation import ArrayFunction
from ..laws.normal import MultivariateNormal
from ..plane.arrangement import Slice
from ..rule import Rule

X, Y = sympy.Dummy("x"), sympy.Dummy("y")


class Frame:
    """The classes' ``densities`` in X and Y, and the upright ``columns`` and the ``ridges`` of their mass.

    Both are rows of base, tilt and width. Rounding a point moves a density by ``blur`` times as much.
    """

    def __init__(self, classes: list[Any]) -> None:
        bumps = [Slice(*bump) for law in classes for bump in law.bumps]
        centres, widths, heights, tilts, depths = np.array(bumps).T
        across, up = _origin(centres, widths), _origin(heights, depths)
        centres, heights = centres - across, heights - up
        densities = (law.density(X + exact(across), Y + exact(up)) for law in classes)
        self.densities = [ArrayFunction(_gathered(f) if across or up else f, (X, Y)) for f in densities]
        self.normals = classes if not (across or up) and all(map(_is_plainly_normal, classes)) else []
        self.columns = _distinct(list(zip(centres, 0 * tilts, widths)))
        self.ridges = _distinct(list(zip(heights - tilts * centres, tilts, depths)), self.columns)
        self.lowest = -np.log(widths * depths).max()
        self.blur = (np.abs(centres) / widths + (np.abs(heights) + np.abs(tilts) * widths) / depths).max()
        steps = np.array(list(itertools.product((-1.3, 0.1, 1.2), repeat=2))).T[:, :, None]
        self._core = centres + steps[0] * widths, heights + steps[0] * widths * tilts + steps[1] * depths

    def logs(self, x: np.ndarray, y: np.ndarray, floats: Arithmetic) -> np.ndarray:
        """Return the log densities, a row for each class."""
        if self.normals and floats == DOUBLES:
            points = np.stack([x, y])
            return np.stack([law.log_densities(points) for law in self.normals])
        return np.stack([density.log((x, y), floats) for density in self.densities])

    def closeness(self, rule: Rule) -> float:
        """Return the least share by which two choices differ, at their furthest; exact ties do not count."""
        balls, gaps = Arithmetic(object, 400), [1.0]
        with precision(balls.bits):
            points, factors = [balls.array(row.ravel()) for row in self._core], rule.factors(balls)
            values = np.stack([density.value(points, balls) for density in self.densities])
            worths = values * factors[:, None] if factors.ndim == 1 else factors.T @ values
            for pair in itertools.combinations(worths, 2):
                gaps.append(max((float(abs(a / b - 1)) for a, b in zip(*pair) if a > 0 and b > 0), default=0))
        return min(gap for gap in gaps if gap > 2.0**-300)


def _is_plainly_normal(law: Any) -> bool:
    """Whether a class is normal, or a mixture of such, and doubles whiten it with next to no loss."""
    if isinstance(law, MultivariateNormal):
        return law.whitening.inflation < 30
    return hasattr(law, "weights") and all(map(_is_plainly_normal, law.components))


def _origin(places: np.ndarray, widths: np.ndarray) -> float:
    """Return the place of the narrowest class, if all are much nearer to it than to 0."""
    origin = float(places[widths.argmin()])
    return (
        origin if 30 * (np.abs(places - origin) / widths + 1).max() < (np.abs(places) / widths).max() else 0.0
    )


def _gathered(density: sympy.Expr) -> sympy.Expr:
    """Move each inequality to one side, so that the origin cancels exactly."""
    return density.replace(lambda part: part.is_Relational, lambda part: part.func(part.lhs - part.rhs, 0))


def _distinct(lines: list[tuple[float, float, float]], columns: np.ndarray | None = None) -> np.ndarray:
    """Of lines (base, tilt, width), keep one from each group that a single grid resolves."""
    ends = (
        np.zeros(1)
        if columns is None
        else np.concatenate([columns[:, 0] + k * columns[:, 2] for k in (-2, 2)])
    )
    kept: list[tuple[float, float, float]] = []
    for base, tilt, width in sorted(lines, key=lambda line: line[2]):
        if not any(
            width < 3 * w and np.abs(base - b + (tilt - t) * ends).max() < 2.5 * width for b, t, w in kept
        ):
            kept.append((base, tilt, width))
    return np.array(kept)
