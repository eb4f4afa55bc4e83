"""One pass over the plane: integrate along vertical lines, and then across them."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ....._numerics import arb
from ....._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, to_balls, to_doubles, with_errors
from ....._numerics.array_quadrature import Quadrature
from ...rule import argmax_with_ties
from .events import Events
from .partition import NO_DENSITY
from .switches import resolution

GRID_POINTS_AT_A_TIME = 1 << 17
GAUSS_LENGTH = 16  # finest scales; a longer piece may hide a peak from Gauss's first nodes
CLEAR_OF_AN_EVENT = 32  # multiples of ``resolution`` that the search keeps inside its strip
CLEARLY_BETTER = 2.0**-30  # a decision that wins by a smaller share may be a near tie's rounding
TOO_COARSE = 1e-6  # more misplaced mass shows at once that the grid has missed a region
DENSITY_BITS = 46  # those that a density keeps in doubles
SMALL_NODES = 2**15  # the small nodes add up to about so many times the largest of them
MIXED_BITS = 60  # for more, no node is small enough for doubles to be worth mixing in
UNDERFLOW = 2.0**-920  # a smaller sum may have lost terms, or the low parts of pairs


class NewEvent(Exception):
    """A sweep has met an event that was not known, and must start again."""


class GridTooCoarse(Exception):
    """A sweep has met a region that the search missed."""


class _Lines(NamedTuple):
    """Vertical lines: their x for the search and in full, and their weights in the outer rule."""

    rough: np.ndarray
    x: np.ndarray
    weights: np.ndarray


class _Segments(NamedTuple):
    """The pieces of some lines, each with its line and its decision."""

    lines: np.ndarray
    decisions: np.ndarray
    lows: np.ndarray
    highs: np.ndarray


class Sweep:
    """Integrates the classes over the regions. Every node is also a check on the search.

    Attributes
    ----------
    total
        The sum of the masses, by ``weights`` for each class and decision.
    table, masses
        The masses by class and decision, and each class's whole mass.
    misplaced
        Each class's mass at the nodes where another decision turned out to be the best.
    doubt
        What that mass adds to the radius of the total.
    """

    def __init__(self, events: Events, weights: np.ndarray, rule: Quadrature) -> None:
        self.events, self.partition = events, events.partition
        self.integrand, self.scales = self.partition.integrand, self.partition.scales
        self.arithmetic = arithmetic = rule.arithmetic
        self.weights, classes = arithmetic.array(weights), len(weights)
        self.misplaced = arithmetic.rough(arithmetic.zeros(classes)).copy()
        # Doubles do for the many nodes that add little, unless this is the more careful attempt.
        is_careful = self.partition.search.magnified or rule.is_cautious or rule.bits > MIXED_BITS
        self._mixes_doubles = arithmetic == DOUBLE_DOUBLES and not is_careful
        self._small_share = 2.0 ** (DENSITY_BITS - rule.bits) / SMALL_NODES
        self._largest_part = 0.0  # the most that one call has added to the total
        # Mass may cling to a curve, as a spike at the end of a piece.
        may_cling = self.partition.implicit or (self.partition.graphs and self.integrand.is_typed)
        gauss_below = 0 if may_cling else GAUSS_LENGTH * self.scales.y_unit
        self._along = replace(rule, unit=self.scales.y_scales.max(), gauss_below=gauss_below)
        # A neck just outside a strip slows the convergence across it.
        across = replace(rule, unit=self.scales.x_scales.max(), is_cautious=True)
        far = arithmetic.array([np.inf])
        self._edges = np.concatenate([-far, events.in_arithmetic(arithmetic), far])
        values, errors = across.integrate(
            self._across, self._edges[:-1], self._edges[1:], judged=1 + classes
        )
        sums, inner_errors = values.sum(axis=0).reshape(2, -1)
        errors = np.abs(arithmetic.rough(inner_errors)) + errors.sum(axis=0)[: len(sums)]
        balls = with_errors(sums, errors)
        misplaced = with_errors(np.zeros(classes), self.misplaced)
        self.doubt: arb = (misplaced * weights.max(axis=1)).sum()
        self.total: arb = balls[0] + self.doubt
        self.masses = balls[1 : 1 + classes]
        self.table = balls[1 + classes :].reshape(weights.shape) + misplaced[:, None]
        if self._mixes_doubles:
            in_doubles = np.minimum(np.abs(to_doubles(self.table)), self._small_share * SMALL_NODES)
            self.table = with_errors(self.table, in_doubles * 2.0 ** -(DENSITY_BITS + 3))

    def _across(self, points: np.ndarray, strips: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Sum over lines the total, the masses and the table, and then the errors of all these."""
        low, high = self._edges[strips, None], self._edges[strips + 1, None]
        rough = self._inside(to_doubles(points), to_doubles(low), to_doubles(high))
        if not self.arithmetic.in_balls:  # no node may round on to a jump
            low_step, high_step = (
                np.nan_to_num(np.abs(to_doubles(end)), posinf=0) * 2.0 ** (3 - self.arithmetic.bits)
                for end in (low, high)
            )
            points = np.minimum(np.maximum(points, low + low_step), high - high_step)
        lines = _Lines(rough.ravel(), points.ravel(), weights.ravel())
        grid_size = points.size * len(self.partition.y_steps) * self.scales.ridge_count
        blocks = min(points.size, 1 + grid_size // GRID_POINTS_AT_A_TIME)
        found = self.arithmetic.zeros(points.size, 2 * (1 + len(self.weights) + self.weights.size))
        for k in range(blocks):  # interleaved, so that each block sees the size of the whole
            found[k::blocks] = self._on_lines(_Lines(*(part[k::blocks] for part in lines)))
        return (found.reshape(*points.shape, -1) * weights[..., None]).sum(axis=1)

    def _inside(self, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Move lines far enough into their strips that rounding cannot carry the search out.

        A break at 0 has no rounding, and may hold a pole, so lines may come as near as they like.
        """
        margin = np.minimum(CLEAR_OF_AN_EVENT * resolution(x, self.scales.x_unit), (high - low) / 2)
        is_exact = 0 in self.events.breaks
        least = np.where(is_exact & (low == 0), low, low + margin)
        most = np.where(is_exact & (high == 0), high, high - margin)
        return np.clip(x, least, most)

    def _on_lines(self, lines: _Lines) -> np.ndarray:
        """Return for each line the total, the masses and the table, and then their errors."""
        arithmetic, count, (classes, choices) = self.arithmetic, len(lines.x), self.weights.shape
        cuts, decisions, signatures = self.partition.pieces(lines.rough, lines.x, arithmetic)
        if self.events.learn(lines.rough, signatures):
            raise NewEvent
        far = arithmetic.array(np.full((count, 1), np.inf))
        lows, highs = np.hstack([-far, cuts]), np.hstack([cuts, far])
        used = (highs > lows) & (decisions != NO_DENSITY)
        if not used.any():
            return arithmetic.zeros(count, 2 * (1 + classes + classes * choices))
        segments = _Segments(np.nonzero(used)[0], decisions[used], lows[used], highs[used])
        sums = self._along.integrate(
            partial(self._on_segments, lines, segments),
            segments.lows,
            segments.highs,
            weights=lines.weights[segments.lines],
        )
        if self.misplaced.sum() > TOO_COARSE:
            raise GridTooCoarse
        columns, groups = [], segments.lines * choices + segments.decisions
        for part in (sums.values, arithmetic.array(sums.errors)):
            by_decision = arithmetic.sum_by(groups, part, count * choices)
            by_decision = by_decision.reshape(count, choices, 1 + classes)
            table = by_decision[:, :, 1:].transpose(0, 2, 1).reshape(count, -1)
            columns += [by_decision.sum(axis=1), table]
        return np.hstack(columns)

    def _on_segments(
        self,
        lines: _Lines,
        segments: _Segments,
        y: np.ndarray,
        chosen: np.ndarray,
        steps: np.ndarray,
    ) -> np.ndarray:
        """Return for each chosen segment its part of the total, and the mass of each class."""
        rough = self.arithmetic.rough
        line, decisions = segments.lines[chosen, None], segments.decisions[chosen]
        areas, weights = rough(steps) * rough(lines.weights[line]), self.weights[:, decisions]
        if self._mixes_doubles:
            low, high = (to_doubles(end[chosen, None]) for end in (segments.lows, segments.highs))
            inside = np.fmax(to_doubles(y), low + resolution(low, 0))
            inside = np.fmin(inside, high - resolution(high, 0))
            values = self.integrand.values(lines.rough[line], inside, DOUBLES)
            is_large = self._is_large(values * areas, to_doubles(weights))
            masses = self._mixed_masses(values, is_large, lines.x[line], y, steps)
        else:
            values = self.integrand.values(lines.x[line], y, self.arithmetic)
            masses = (values * steps).sum(axis=-1)
        payoffs = self.integrand.payoffs(to_doubles(values), DOUBLES)
        own = payoffs[decisions, np.arange(len(y))]
        is_wrong = payoffs.max(axis=0) > own + np.abs(own) * CLEARLY_BETTER + UNDERFLOW
        if is_wrong.any():
            self.misplaced += (rough(values[:, is_wrong]) * areas[is_wrong]).sum(axis=1)
        return np.vstack([(masses * weights).sum(axis=0), masses]).T

    def _is_large(self, masses: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Whether each node adds much to a class's mass, or to the total."""
        weighted = (masses * weights[..., None]).sum(axis=0)
        self._largest_part = max(self._largest_part, weighted.sum())
        in_total = weighted > self._largest_part * self._small_share
        return in_total | (masses.max(axis=0) > self._small_share)

    def _mixed_masses(
        self,
        values: np.ndarray,
        is_large: np.ndarray,
        x: np.ndarray,
        y: np.ndarray,
        steps: np.ndarray,
    ) -> np.ndarray:
        """Sum the values in doubles, but work out again a block that holds the large nodes."""
        terms = values * to_doubles(steps)
        rows, columns = np.flatnonzero(is_large.any(axis=1)), np.flatnonzero(is_large.any(axis=0))
        if not len(rows):
            return self.arithmetic.array(terms.sum(axis=-1))
        span = slice(columns[0], columns[-1] + 1)
        terms[:, rows, span] = 0
        masses = self.arithmetic.array(terms.sum(axis=-1))
        fine = self.integrand.values(x[rows], y[rows, span], self.arithmetic)
        masses[:, rows] += (fine * steps[rows, span]).sum(axis=-1)
        return masses

    def may_underflow(self) -> bool:
        """Whether the total is about 0, though a class is positive where it has a weight."""
        if self.arithmetic.in_balls or self.total > UNDERFLOW:
            return False
        events = self.events.places
        x = np.concatenate([self.partition.x_grid, (events[:-1] + events[1:]) / 2])
        logs = self.integrand.logs(x[:, None], self.scales.along(x, self.partition.y_steps))
        is_weighted = (to_balls(self.weights) > 0)[
            :, argmax_with_ties(self.integrand.scores_from(logs))
        ]
        return bool(((logs > -np.inf) & is_weighted).any())
