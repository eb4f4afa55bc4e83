"""Classes in the plane as arrays, seen from an origin near enough for floats to resolve them."""

import itertools
from functools import cache
from typing import Any

import numpy as np
import sympy

from ....._arrays.compiler import ArrayFunction
from ....._exact.forms import piecewise, substitute
from ....._inputs.numbers import exact
from ....._numerics import precision
from ....._numerics.arithmetic import DOUBLES, Arithmetic
from .....distributions.multivariate.formula import Formula
from .....errors import Undecided
from ...rule import Rule
from .edges import edges, poles

X, Y = sympy.Dummy("x"), sympy.Dummy("y")
MAX_WORK = 6e10  # operations on doubles, or their worth in slower numbers: about half a minute
BESSEL_K = 2000  # operations on balls that this one function is worth


class Frame:
    """The classes' ``densities`` in X and Y, and the upright ``columns`` and the ``ridges`` of their mass.

    Both are rows of base, tilt and width. Rounding a point moves a density by ``blur`` times as much.
    ``pole`` is the highest order of a pole.
    Decisions are made by ``rule``; with none, there is one choice.
    """

    def __init__(self, classes: list[Any], rule: Rule | None) -> None:
        densities = [law.density(X, Y) for law in classes]
        self.pole = max(
            (order for f in densities for axis in (X, Y) for _, order in poles(f, axis)), default=0
        )
        bumps = np.array([bump for law in classes for bump in law.bumps])
        densities, bumps = _moved(*_moved(densities, bumps, X), Y)
        centres, widths, heights, tilts, depths = bumps.T
        self.densities = [ArrayFunction(density, (X, Y)) for density in densities]
        found = dict.fromkeys(
            edge for density in self.densities for edge in edges(density.expr, (X, Y))
        )
        self.edges = [ArrayFunction(edge, (X, Y)) for edge in found]
        parts = (part for law in classes for part in getattr(law, "components", [law]))
        self.has_formula = any(isinstance(part, Formula) for part in parts)
        self.columns = _distinct(list(zip(centres, 0 * tilts, widths)))
        self.ridges = _distinct(list(zip(heights - tilts * centres, tilts, depths)), self.columns)
        self.units = self.columns[:, 2].min(), self.ridges[:, 2].min()
        self.lowest = -np.log(widths * depths).max()
        self.blur = (
            np.abs(centres) / widths + (np.abs(heights) + np.abs(tilts) * widths) / depths
        ).max()
        steps = np.array(list(itertools.product((-1.3, 0.1, 1.2), repeat=2))).T[:, :, None]
        self._core = (
            centres + steps[0] * widths,
            heights + steps[0] * widths * tilts + steps[1] * depths,
        )
        self.rule, self.factors = (
            rule,
            cache(rule.factors if rule else lambda numbers: numbers.array([1])),
        )
        self.work, self.limit = 0.0, MAX_WORK if rule else MAX_WORK / 5
        self._size = sum(len(list(sympy.preorder_traversal(f.expr))) for f in self.densities)
        self._bessels = sum(len(f.expr.atoms(sympy.besselk)) for f in self.densities)

    def spend(self, work: float) -> None:
        """Count work, and give up when it passes the limit."""
        self.work += work
        if self.work > self.limit:
            raise Undecided(
                "this integral is past the work limit; ask fewer digits, or use error_estimate"
            )

    def _each(
        self, method: Any, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic
    ) -> np.ndarray:
        found = np.array([method(density, (x, y), arithmetic) for density in self.densities])
        size = self._size + 50 + BESSEL_K * self._bessels * arithmetic.in_balls
        self.spend((found[0].size * arithmetic.cost + 4000) * size)
        return found

    def logs(self, x: np.ndarray, y: np.ndarray, floats: Arithmetic) -> np.ndarray:
        """Return the log density of each class; -inf at a point that rounding has put on a pole."""
        found = self._each(ArrayFunction.log, x, y, floats)
        found[~(found < np.inf)] = -np.inf
        return found

    def values(self, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return the density of each class."""
        if arithmetic == DOUBLES:
            return np.exp(self.logs(x, y, arithmetic))
        found = arithmetic.middle(self._each(ArrayFunction.value, x, y, arithmetic))
        if arithmetic.in_balls:
            return np.where(found > 0, found, arithmetic.zeros(1))
        if (
            at := ~((found > 0) & (found < np.inf)).all(axis=0)
        ).any():  # a factor may have overflowed
            found[:, at] = np.exp(self.logs(np.broadcast_to(x, y.shape)[at], y[at], arithmetic))
        return found

    def scores(self, x: np.ndarray, y: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return the score of each choice; the largest is the best."""
        if not arithmetic.in_balls:
            return self.scores_of(self.logs(x, y, arithmetic), arithmetic)
        worths = self.worths(self.values(x, y, arithmetic), arithmetic)
        return np.log(worths) if self.factors(arithmetic).ndim == 1 else -np.log(-worths)

    def scores_of(self, logs: np.ndarray, floats: Arithmetic) -> np.ndarray:
        """Return the same from the log densities."""
        return Rule.scores(logs.reshape(len(logs), -1), self.factors(floats)).reshape(
            -1, *logs.shape[1:]
        )

    def worths(self, values: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        """Return, from the densities, what each choice gains, or minus what it risks."""
        factors = self.factors(arithmetic)
        return (values.T * factors).T if factors.ndim == 1 else np.tensordot(-factors.T, values, 1)

    def ties_far_out(self) -> bool:
        """Whether the best two choices tend to a tie in tails so heavy that rounding moves much mass."""
        turns, reach = np.arange(0.3, 6.3, 0.5), 1e4 * np.abs(self._core).max(axis=(1, 2))
        logs = self.logs(reach[0] * np.cos(turns), reach[1] * np.sin(turns), DOUBLES)
        best = np.sort(
            self.scores_of(logs, DOUBLES)[:, logs.max(axis=0) > self.lowest - 36], axis=0
        )[-2:]
        return bool((np.diff(best, axis=0) < 0.01).any())

    def closeness(self) -> float:
        """Return the least share by which two choices differ, at their furthest; exact ties do not count."""
        balls, gaps = Arithmetic(object, 400), [1.0]
        with precision(balls.bits):
            x, y = (balls.array(row.ravel()) for row in self._core)
            worths = self.worths(self.values(x, y, balls), balls)
            for pair in itertools.combinations(np.abs(worths), 2):
                gaps.append(
                    max(
                        (float(abs(a / b - 1)) for a, b in zip(*pair) if a > 0 and b > 0), default=0
                    )
                )
        return min(gap for gap in gaps if gap > 2.0**-300)


def _moved(
    densities: list[Any], bumps: np.ndarray, axis: sympy.Symbol
) -> tuple[list[Any], np.ndarray]:
    """Move an axis so that floats resolve the classes, which changes no probability.

    Floats come near enough to a pole only at 0. Two poles both go there, if the halves between them swap.
    """
    place, width = (0, 1) if axis == X else (2, 4)
    origins = sorted({pole for density in densities for pole, _ in poles(density, axis)})
    if not 0 < len(origins) < 3 or origins == [0]:
        origins = [exact(_origin(bumps[:, place], bumps[:, width]))]
    if origins == [0]:
        return densities, bumps
    stretches = [(origins[0], sympy.true)]
    if len(origins) == 2:
        (low, high), half = origins, (origins[1] - origins[0]) / 2
        inner = [(low, (axis > 0) & (axis < half)), (high, (axis <= 0) & (axis > -half))]
        stretches = [*inner, (low + half, sympy.true)]
    rows = [
        [(_gathered(substitute(f, {axis: axis + at})), on) for at, on in stretches]
        for f in densities
    ]
    copies = [bumps - np.eye(5)[place] * float(at) for at, _ in stretches]
    return [piecewise(row) if len(row) > 1 else row[0][0] for row in rows], np.concatenate(copies)


def _origin(places: np.ndarray, widths: np.ndarray) -> float:
    """Return the place of the narrowest class, if all are much nearer to it than to 0."""
    origin = float(places[widths.argmin()])
    spread = (np.abs(places - origin) / widths + 1).max()
    return origin if 30 * spread < (np.abs(places) / widths).max() else 0.0


def _gathered(density: sympy.Expr) -> sympy.Expr:
    """Move each inequality to one side, so that the origin cancels exactly."""
    return density.replace(
        lambda part: part.is_Relational, lambda part: part.func(part.lhs - part.rhs, 0)
    )


def _distinct(
    lines: list[tuple[float, float, float]], columns: np.ndarray | None = None
) -> np.ndarray:
    """Of lines (base, tilt, width), keep one from each group that a single grid resolves."""
    ends = 0 if columns is None else (columns[:, :1] + columns[:, 2:] * [-2, 2]).ravel()
    kept: list[tuple[float, float, float]] = []
    for base, tilt, width in sorted(lines, key=lambda line: line[2]):
        gaps = (np.abs(base - b + (tilt - t) * ends).max() for b, t, w in kept if width < 3 * w)
        if not any(gap < 2.5 * width for gap in gaps):
            kept.append((base, tilt, width))
    return np.array(kept)
