"""One pass over the plane: integrate the sections along vertical lines across the strips."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ....._numerics import arb
from ....._numerics.arithmetic import to_balls, to_doubles, with_errors
from ....._numerics.array_gauss import GaussRule, Terms
from ....._numerics.array_quadrature import Quadrature
from ...rule import argmax_with_ties
from .sections import UNDERFLOW, Lines, NormalSections, NumericalSections
from .steep import steep_masses
from .strips import CLEAR_OF_AN_EDGE, Strips
from .switches import resolution

GRID_POINTS_AT_A_TIME = 1 << 18
LINES_PER_BIT = 0.5  # beyond the ten that the estimate of the error needs
JUDGED_IN_DOUBLES = 55  # bits; for more, the rounding of doubles would hide a faint singularity
NOISY_BITS = 6  # the last bits of a sum over lines, in doubles or corrected from a sample
STEEPEST = 1 / 8  # finest scales; the mass of a wide strip may lie so near to its edge
CLEAR_OF_A_JUMP = 8  # units in the last place that a node keeps inside its strip


class NewEdge(Exception):
    """A sweep has met an edge of a strip that was not known, and must be run again."""


class SweepResult(NamedTuple):
    """What a sweep finds.

    Attributes
    ----------
    total
        The weighted sum of the ``table``.
    table, wholes
        The masses by class and decision, and each class's whole mass.
    misplacement
        The part of the total's error that comes from nodes at which the search was wrong.
    steep
        The masses that nearly vertical boundaries leave in doubt, which no ball includes.
    may_underflow
        Whether the total is about 0, though a class is positive where it has a weight.
    strips
        What cut the plane.
    """

    total: arb
    table: np.ndarray
    wholes: np.ndarray
    misplacement: arb
    steep: np.ndarray
    may_underflow: bool
    strips: Strips


class Sweep:
    """Integrates the classes over the regions, with ``weights`` for each class and decision."""

    def __init__(self, strips: Strips, weights: np.ndarray, quadrature: Quadrature) -> None:
        self.strips, self.partition, self.weights = strips, strips.partition, weights
        self.arithmetic, self.scales = quadrature.arithmetic, self.partition.scales
        kind = NormalSections if self.partition.scan.is_sure else NumericalSections
        self._sections = kind(self.partition, weights, quadrature)
        # A neck just outside a strip slows the convergence across it.
        noise = 2.0 ** (NOISY_BITS - max(quadrature.bits, JUDGED_IN_DOUBLES))
        unit, centres = self.scales.x_scales.max(), self.scales.x_centres
        core = centres.min(), centres.max()
        self._quadrature = replace(quadrature, unit=unit, core=core, is_cautious=True, noise=noise)
        # A formula may have a thin layer at an upright break. With a rule its loss shows in the
        # masses, so the search for it can wait for the more careful attempt.
        integrand = self.partition.integrand
        is_careful = not integrand.rule or self.partition.scan.magnified
        self._may_cling = bool(is_careful and integrand.is_typed and self.partition.uprights)
        self._known: dict[bytes, np.ndarray] = {}  # the terms of each row of nodes so far

    def run(self) -> SweepResult:
        """Return the masses. After a ``NewEdge``, a second run redoes only the strips it cuts."""
        classes = len(self.weights)
        edges = self.strips.in_arithmetic(self.arithmetic)
        total, wholes, table = np.split(self._integrals(edges), [1, 1 + classes])
        misplaced = with_errors(np.zeros(classes), self._sections.misplaced)
        misplacement = (misplaced * self.weights.max(axis=1)).sum()
        table = table.reshape(self.weights.shape) + misplaced[:, None]
        below_the_floor = np.exp(self.partition.scan.floor - self.scales.log_height)
        rounding = self._sections.rounding()
        # The variance of a sample's sum is in proportion to the mass that it is drawn from.
        sampled = rounding[1:, None] * np.sqrt(np.abs(to_doubles(table)))
        table = with_errors(table, sampled + below_the_floor)
        total = total[0] + arb(0, rounding[0]) + misplacement
        is_small = not (self.arithmetic.in_balls or total > UNDERFLOW)
        may_underflow = is_small and self._has_weighted_mass()
        steep = steep_masses(self.strips, edges, self.arithmetic)
        return SweepResult(total, table, wholes, misplacement, steep, may_underflow, self.strips)

    def _integrals(self, edges: np.ndarray) -> np.ndarray:
        """Return the total, the whole masses and the table, as one row of balls."""
        far = self.arithmetic.array([np.inf])
        edges = np.concatenate([-far, edges, far])
        # Where a line touches a boundary, the masses grow by powers of a square root.
        values, errors = GaussRule(
            self._quadrature,
            partial(self._remembered, edges),
            count=10 + int(LINES_PER_BIT * self._quadrature.bits),
            has_square_roots=True,
            may_cling=self._may_cling,
        ).integrate(edges[:-1], edges[1:], judged=1 + len(self.weights))
        # An edge that is out by the tolerance may move mass from one decision to another.
        widths = np.minimum(np.diff(to_doubles(edges)), STEEPEST * self.scales.x_unit)
        moved = np.minimum(self.strips.tolerance / widths, 1)[:, None]
        table = slice(1 + len(self.weights), values.shape[1] // 2)
        errors[:, table] += np.abs(self.arithmetic.rough(values[:, table])) * moved
        sums, errors_along = values.sum(axis=0).reshape(2, -1)
        errors_across = errors.sum(axis=0)[: len(sums)]
        return with_errors(sums, np.abs(self.arithmetic.rough(errors_along)) + errors_across)

    def _remembered(
        self, edges: np.ndarray, points: np.ndarray, strips: np.ndarray, weights: np.ndarray
    ) -> Terms:
        """Return ``_across``, working out only the rows that no earlier run has."""
        keys = [row.tobytes() for row in np.hstack([to_doubles(points), to_doubles(weights)])]
        new = [k for k, key in enumerate(keys) if key not in self._known]
        if new:
            low, high = edges[strips[new], None], edges[strips[new] + 1, None]
            terms = self._across(points[new], weights[new], low, high)
            self._known.update(zip((keys[k] for k in new), terms))
        if len(self.strips.edges) + 2 > len(edges):
            raise NewEdge
        terms = np.stack([self._known[key] for key in keys]).transpose(2, 0, 1)
        is_rough = self._quadrature.bits <= JUDGED_IN_DOUBLES
        return Terms(terms.sum(axis=-1).T, self.arithmetic.rough(terms) if is_rough else terms)

    def _across(
        self, points: np.ndarray, weights: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> np.ndarray:
        """Return ``_on_lines`` times the weights, for each row of points within its strip."""
        rough = self._inside(to_doubles(points), to_doubles(low), to_doubles(high))
        if not self.arithmetic.in_balls:
            margin = CLEAR_OF_A_JUMP * 2.0**-self.arithmetic.bits
            points = np.maximum(points, low + _finite_size(low) * margin)
            points = np.minimum(points, high - _finite_size(high) * margin)
        lines = Lines(rough.ravel(), points.ravel(), weights.ravel())
        grid_size = points.size * self.partition.grid_size
        blocks = min(points.size, 1 + grid_size // GRID_POINTS_AT_A_TIME)
        found = self.arithmetic.zeros(points.size, 2 * (1 + len(self.weights) + self.weights.size))
        for k in range(blocks):  # interleaved, so that each block sees the size of the whole
            found[k::blocks] = self._on_lines(Lines(*(part[k::blocks] for part in lines)))
        return found.reshape(*points.shape, -1) * weights[..., None]

    def _inside(self, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Move lines far enough into their strips that rounding cannot carry the search out.

        A break at 0 has no rounding, and may hold a pole, so lines may come as near as they like.
        """
        margin = np.minimum(CLEAR_OF_AN_EDGE * resolution(x, self.strips.unit), (high - low) / 2)
        is_exact = 0 in self.strips.breaks
        least = np.where(is_exact & (low == 0), low, low + margin)
        most = np.where(is_exact & (high == 0), high, high - margin)
        return np.clip(x, least, most)

    def _on_lines(self, lines: Lines) -> np.ndarray:
        """Return for each line the total, the masses and the table, and then their errors."""
        arithmetic, count, (classes, choices) = self.arithmetic, len(lines.x), self.weights.shape
        pieces = self.partition.pieces(lines.rough, lines.x, arithmetic)
        self.strips.learn(lines.rough, pieces)
        segments, sums = self._sections.integrate(lines, pieces)
        columns, groups = [], segments.lines * choices + segments.decisions
        for part in (sums.values, arithmetic.array(sums.errors)):
            by_decision = arithmetic.sum_by(groups, part, count * choices)
            by_decision = by_decision.reshape(count, choices, 1 + classes)
            table = by_decision[:, :, 1:].transpose(0, 2, 1).reshape(count, -1)
            columns += [by_decision.sum(axis=1), table]
        return np.hstack(columns)

    def _has_weighted_mass(self) -> bool:
        """Whether some class is positive where it has a weight."""
        edges, integrand = self.strips.edges, self.partition.integrand
        x = np.concatenate([self.partition.x_grid, (edges[:-1] + edges[1:]) / 2])
        points = x[:, None], self.scales.along(x, self.partition.y_steps)
        logs, decisions = integrand.logs(*points), argmax_with_ties(integrand.scores(*points))
        is_weighted = to_balls(self.weights) > 0
        return bool(((logs > -np.inf) & is_weighted[:, decisions]).any())


def _finite_size(ends: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.abs(to_doubles(ends)), posinf=0)
