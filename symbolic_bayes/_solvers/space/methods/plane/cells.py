"""Integrate normal classes over the cells of an arrangement.

A cell lies between two boundaries and two vertical lines. Its mass on each line is a difference
of normal tails, which leaves one integral across the lines.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from ....._numerics import arb, precision
from ....._numerics.arithmetic import DOUBLES, Arithmetic, sum_by, to_balls, with_errors
from ....._numerics.array_quadrature import Quadrature, Sums
from ....._numerics.progress import Progress
from ...patterns.blocks import numbered
from .arrangement import Arrangement, Boundary
from .quadratic import rising_roots

Item = TypeVar("Item")
SPACING = 8  # standard deviations between cuts, so that no peak can hide between the first nodes
NO_BOUNDARY = -1
SLIVER = 2.0**-32  # relative to its place; doubles give a narrower width to under 21 bits
UNDERFLOW_RISK = -300  # a sum whose logarithm is lower is scaled up while it is integrated


class Trapezoid(NamedTuple):
    """The points with x from ``left`` to ``right``, between two boundaries; None is no limit."""

    left: arb
    right: arb
    bottom: Boundary | None
    top: Boundary | None
    label: int


class Mass(NamedTuple):
    """A term of a sum: ``weight`` times the mass of a class in a cell. ``total`` names the sum."""

    law: int
    cell: Trapezoid
    weight: arb
    total: int


def cells_of(plan: Arrangement, labels: Sequence[int | None]) -> list[Trapezoid]:
    """Return the largest cells in which the winners have one label. The label None is left out."""
    edges = [arb.neg_inf(), *plan.edges, arb.pos_inf()]
    cells: list[Trapezoid] = []
    started: dict[tuple[Boundary | None, Boundary | None, int], arb] = {}
    for edge, order in zip(edges, [*plan.orders, ()]):
        runs = _runs(order, labels)
        for run in [run for run in started if run not in runs]:
            left, boundaries = started.pop(run), [side for side in run[:2] if side]
            turns = {x for side in boundaries for x in plan.turning_points[frozenset(side)]}
            inner = [x for x in turns if left < x < edge]
            cuts = [x for x in inner if not plan.same(x, left) and not plan.same(x, edge)]
            ends = itertools.pairwise([left, *sorted(cuts), edge])
            cells += [Trapezoid(low, high, *run) for low, high in ends]
        for run in runs:
            started.setdefault(run, edge)
    return cells


def _runs(
    order: tuple[int, ...], labels: Sequence[int | None]
) -> list[tuple[Boundary | None, Boundary | None, int]]:
    """Return the bottom, the top and the label of each run of winners with one label."""
    if not order:
        return []
    changes = [pair for pair in itertools.pairwise(order) if labels[pair[0]] != labels[pair[1]]]
    run_labels = [labels[order[0]], *(labels[above] for _, above in changes)]
    runs = zip([None, *changes], [*changes, None], run_labels)
    return [(bottom, top, label) for bottom, top, label in runs if label is not None]


def _distinct(items: list[Item]) -> tuple[list[Item], np.ndarray]:
    """Return the distinct objects, and which each item is. Balls never equal themselves."""
    return list({id(item): item for item in items}.values()), np.array(numbered(map(id, items)))


class CellIntegral:
    """Some sums of masses, from the x within ``reach`` standard deviations of each class's mean.

    Each mass is cut across into pieces, and arrays have a row for each piece.
    """

    def __init__(self, plan: Arrangement, masses: Sequence[Mass], count: int, reach: float) -> None:
        self.plan, self.count, self.reach = plan, count, reach
        cells, cell = _distinct([mass.cell for mass in masses])
        weights, weight = _distinct([mass.weight for mass in masses])
        law, total = np.array([(mass.law, mass.total) for mass in masses]).T
        boundaries = list({side for c in cells for side in (c.bottom, c.top) if side})
        numbers = {None: NO_BOUNDARY} | {side: k for k, side in enumerate(boundaries)}
        steps = math.ceil(reach / SPACING)
        with precision(plan.bits):
            self._conics = np.array([plan.conic(*side) for side in boundaries], object)
            self._laws = np.array(plan.laws, object)
            offsets = to_balls(np.linspace(-reach, reach, 2 * steps + 1))
            self._cuts = self._laws[:, :1] + self._laws[:, 1:2] * offsets
        self._ends = np.array([(c.left, c.right) for c in cells], object)
        self._weights = np.array(weights, object)
        ends, cuts = self._ends.astype(float)[cell], self._cuts.astype(float)[law]
        rows, self.step = np.nonzero((ends[:, :1] <= cuts[:, 1:]) & (cuts[:, :-1] <= ends[:, 1:]))
        self.law, self.cell, self.weight, self.total = (a[rows] for a in (law, cell, weight, total))
        self.sides = np.array([(numbers[c.bottom], numbers[c.top]) for c in cells])[self.cell]
        self._in = cache(self._arrays)
        self.log_scales = np.zeros(count)
        self.log_scales = self._log_scales()

    def _arrays(self, arithmetic: Arithmetic) -> "_Arrays":
        ends, cuts = (arithmetic.middle(arithmetic.array(a)) for a in (self._ends, self._cuts))
        lows = np.maximum(ends[self.cell, 0], cuts[self.law, self.step])
        highs = np.minimum(ends[self.cell, 1], cuts[self.law, self.step + 1])
        with precision(arithmetic.bits + 32):
            log_weights = arithmetic.array(np.log(self._weights))
            log_norms = arithmetic.array(np.log(self._laws[:, 1] * (2 * arb.pi()).sqrt()))
        laws, conics = arithmetic.array(self._laws), arithmetic.array(self._conics.reshape(-1, 6))
        log_constants = log_weights[self.weight] - log_norms[self.law]
        return _Arrays(lows, np.maximum(lows, highs), laws.T, conics.T, log_constants)

    def _log_scales(self) -> np.ndarray:
        """Return about the log of each sum that doubles could not hold, and 0 for the rest."""
        arrays, pieces = self._in(DOUBLES), np.arange(len(self.law))
        x = np.linspace(arrays.lows, arrays.highs, 5, axis=1)
        with np.errstate(all="ignore"):
            log_factors, has_side, z = self._standardised(DOUBLES, x, pieces)
            distances = np.zeros((*has_side.shape, x.shape[1]))
            distances[has_side] = z
            outside = np.maximum(distances[:, 0], -distances[:, 1]).clip(min=0)
            highest = np.full(self.count, -np.inf)
            np.fmax.at(highest, self.total, (log_factors - outside**2 / 2).max(axis=1))
        return np.where((-np.inf < highest) & (highest < UNDERFLOW_RISK), np.rint(highest), 0)

    def _standardised(
        self, arithmetic: Arithmetic, x: np.ndarray, pieces: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the log of the weighted density of x, which sides each piece has, and their z.

        z is the height of a boundary in conditional standard deviations, with a row for each side.
        """
        arrays = self._in(arithmetic)
        centre, x_scale, height, slope, y_scale = arrays.laws[:, self.law[pieces], None]
        offsets = x - centre
        across = offsets / x_scale
        constants = arrays.log_constants[pieces] - self.log_scales[self.total[pieces]]
        has_side = self.sides[pieces] != NO_BOUNDARY
        rows = np.nonzero(has_side)[0]
        y = rising_roots(arrays.conics[:, self.sides[pieces][has_side], None], x[rows])
        z = (y - (offsets * slope + height)[rows]) / y_scale[rows]
        return constants[:, None] - across * across * 0.5, has_side, z

    def _on_lines(
        self,
        arithmetic: Arithmetic,
        chosen: np.ndarray,
        bar: Progress,
        x: np.ndarray,
        intervals: np.ndarray,
        weights: np.ndarray,
    ) -> np.ndarray:
        """Sum the masses on some lines, each from the nearer tails so that nothing cancels."""
        bar.advance(len(x))
        log_factors, has_side, z = self._standardised(arithmetic, x, chosen[intervals])
        rows, sides = np.nonzero(has_side)
        # Phi(top) - Phi(bottom) is a sum of signed tails, plus 1 if the cell holds the mean.
        excludes_mean = (arithmetic.middle(z) >= 0) == (sides == 0)[:, None]
        tails = arithmetic.upper_tail(np.abs(z), log_factors[rows])
        signed = np.where(excludes_mean, tails, -tails)
        sums = arithmetic.sum_by(rows, (signed * weights[rows]).sum(axis=1), len(x))
        holds_mean = sum_by(rows, excludes_mean.astype(float), len(x)) == 0
        lines = np.nonzero(holds_mean)[0]
        whole = np.exp(log_factors[holds_mean]) * weights[holds_mean]
        return (sums + arithmetic.sum_by(lines, whole, len(x)))[:, None]

    def pieces(
        self, arithmetic: Arithmetic, bits: int, depth: int, chosen: np.ndarray | None = None
    ) -> Sums:
        """Integrate the pieces with the ``chosen`` numbers, or all. Each is in its sum's scale."""
        chosen = np.arange(len(self.law)) if chosen is None else chosen
        if not len(chosen):
            return Sums(arithmetic.zeros(0), arithmetic.rough(arithmetic.zeros(0)))
        arrays = self._in(arithmetic)
        with np.errstate(all="ignore"), Progress("integrating over the regions") as bar:
            values, errors = Quadrature(arithmetic, bits, depth).integrate(
                partial(self._on_lines, arithmetic, chosen, bar),
                arrays.lows[chosen],
                arrays.highs[chosen],
                groups=self.total[chosen],
            )
        return Sums(values[:, 0], errors[:, 0])

    def slivers(self) -> np.ndarray:
        """Return which pieces are so narrow that doubles hardly tell their two edges apart."""
        arrays = self._in(DOUBLES)
        return arrays.highs - arrays.lows <= SLIVER * np.abs(arrays.highs)

    def totals(self, arithmetic: Arithmetic, pieces: Sums) -> np.ndarray:
        """Return a ball for each sum, from the integrals of all the pieces."""
        values = arithmetic.sum_by(self.total, pieces.values, self.count)
        errors = sum_by(self.total, pieces.errors, self.count)
        return with_errors(values, errors) * np.exp(to_balls(self.log_scales))


class _Arrays(NamedTuple):
    """The numbers of a ``CellIntegral`` in one arithmetic."""

    lows: np.ndarray
    highs: np.ndarray
    laws: np.ndarray
    conics: np.ndarray
    log_constants: np.ndarray
