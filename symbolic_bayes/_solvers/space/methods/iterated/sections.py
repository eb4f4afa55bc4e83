"""The masses of the classes along vertical lines: by quadrature, or for normals by their tails."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ....._exact import matrices
from ....._numerics import arb
from ....._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, to_doubles
from ....._numerics.array_quadrature import Quadrature, Sums
from .partition import NO_DENSITY, LinePartition, Pieces
from .switches import GridTooCoarse, resolution

GAUSS_LENGTH = 16  # finest scales; a longer piece may hide a peak from Gauss's first nodes
CLEARLY_BETTER = 2.0**-30  # a decision that wins by a smaller share may be a near tie's rounding
TOO_COARSE = 1e-6  # more misplaced mass shows at once that the grid has missed a region
DENSITY_BITS = 46  # those that a density keeps in doubles
SMALL_NODES = 2**15  # the small nodes add up to about so many times the largest of them
MIXED_BITS = 60  # for more, no node is small enough for doubles to be worth mixing in
UNDERFLOW = 2.0**-920  # a smaller sum may have lost terms, or the low parts of pairs
TAIL_OPERATIONS = 200  # what one normal tail is worth, for the work limit


class Lines(NamedTuple):
    """Vertical lines: their x for the search and in full, and their weights in the outer rule."""

    rough: np.ndarray
    x: np.ndarray
    weights: np.ndarray


class Segments(NamedTuple):
    """The pieces of some lines, each with its line and its decision."""

    lines: np.ndarray
    decisions: np.ndarray
    lows: np.ndarray
    highs: np.ndarray


class Sections(ABC):
    """Integrates along lines. ``weights`` has a row for each class, and a column for each decision.

    Attributes
    ----------
    misplaced
        Each class's mass at the nodes where another decision has turned out to be the best.
    """

    def __init__(self, partition: LinePartition, weights: np.ndarray, outer: Quadrature) -> None:
        self.integrand, self.arithmetic = partition.integrand, outer.arithmetic
        self.weights = self.arithmetic.array(weights)
        self.misplaced = self.arithmetic.rough(self.arithmetic.zeros(len(weights))).copy()

    @abstractmethod
    def integrate(self, lines: Lines, pieces: Pieces) -> tuple[Segments, Sums]:
        """Return segments, and for each its part of the weighted sum and then each class's mass."""

    def rounding(self, masses: np.ndarray) -> np.ndarray:
        """Return what the errors from ``integrate`` leave out of some masses over the plane."""
        return np.zeros(masses.shape)

    def _ends(self, pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
        far = self.arithmetic.array(np.full((len(pieces.cuts), 1), np.inf))
        return np.hstack([-far, pieces.cuts]), np.hstack([pieces.cuts, far])


class NumericalSections(Sections):
    """Any densities, by quadrature. Every node is also a check on the search."""

    def __init__(self, partition: LinePartition, weights: np.ndarray, outer: Quadrature) -> None:
        super().__init__(partition, weights, outer)
        scales = partition.scales
        # Mass may cling to a curve, as a spike at the end of a piece.
        may_cling = partition.implicit or (partition.graphs and self.integrand.is_typed)
        gauss_below = 0 if may_cling else GAUSS_LENGTH * scales.y_unit
        self._quadrature = replace(outer, unit=scales.y_scales.max(), gauss_below=gauss_below)
        # Doubles do for the many nodes that add little, unless this is the more careful attempt.
        is_careful = partition.scan.magnified or outer.is_cautious or outer.bits > MIXED_BITS
        self._mixes_doubles = self.arithmetic == DOUBLE_DOUBLES and not is_careful
        self._small_share = 2.0 ** (DENSITY_BITS - outer.bits) / SMALL_NODES
        self._largest_part = 0.0  # the most that one call has added to the weighted sum

    def integrate(self, lines: Lines, pieces: Pieces) -> tuple[Segments, Sums]:
        lows, highs = self._ends(pieces)
        used = (highs > lows) & (pieces.decisions != NO_DENSITY)
        segments = Segments(np.nonzero(used)[0], pieces.decisions[used], lows[used], highs[used])
        if not used.any():
            return segments, Sums(*self.arithmetic.zeros(2, 0, 1 + len(self.weights)))
        sums = self._quadrature.integrate(
            partial(self._on_segments, lines, segments),
            segments.lows,
            segments.highs,
            weights=lines.weights[segments.lines],
        )
        if self.misplaced.sum() > TOO_COARSE:
            raise GridTooCoarse
        return segments, sums

    def rounding(self, masses: np.ndarray) -> np.ndarray:
        if not self._mixes_doubles:
            return super().rounding(masses)
        in_doubles = np.minimum(np.abs(to_doubles(masses)), self._small_share * SMALL_NODES)
        return in_doubles * 2.0 ** -(DENSITY_BITS + 3)  # the nodes' roundings partly cancel

    def _on_segments(
        self,
        lines: Lines,
        segments: Segments,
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


class NormalSections(Sections):
    """Mixtures of normals. Along a line each component is normal, so its masses are tails."""

    def __init__(self, partition: LinePartition, weights: np.ndarray, outer: Quadrature) -> None:
        super().__init__(partition, weights, outer)
        self._normals = self.integrand.normals(self.arithmetic)
        shares = self.integrand.components.shares
        self._laws, self._classes = np.nonzero(shares != 0)
        self._shares = self.arithmetic.array(matrices.to_balls(shares[shares != 0]))[:, None]

    def integrate(self, lines: Lines, pieces: Pieces) -> tuple[Segments, Sums]:
        decisions, (lows, highs) = pieces.decisions, self._ends(pieces)
        starts, stops = np.ones((2, *decisions.shape), bool)  # of the runs with one decision
        starts[:, 1:] = stops[:, :-1] = decisions[:, 1:] != decisions[:, :-1]
        runs = Segments(np.nonzero(stops)[0], decisions[stops], lows[starts], highs[stops])
        used = runs.decisions != NO_DENSITY
        weights = self.weights[:, runs.decisions[used]]

        def with_total(by_component: np.ndarray) -> np.ndarray:
            parts = by_component[:, used][self._laws] * self._shares
            by_class = self.arithmetic.sum_by(self._classes, parts, len(weights))
            return np.vstack([(by_class * weights).sum(axis=0), by_class]).T

        sums = Sums(*map(with_total, self._masses(lines.x, runs)))
        return Segments(*(part[used] for part in runs)), sums

    def _masses(self, x: np.ndarray, runs: Segments) -> Sums:
        """Return a row of masses for each component, on runs that cover the lines in order.

        Each comes from the nearer tails at its two ends, so that a small mass keeps its digits.
        """
        arithmetic = self.arithmetic
        log_wholes, means = self._normals.along(x)
        is_cut = to_doubles(runs.highs) < np.inf
        cut_lines = runs.lines[is_cut]
        z = arithmetic.middle((runs.highs[is_cut] - means[:, cut_lines]) / self._normals.y_scale)
        tails = arithmetic.upper_tail(np.abs(z), log_wholes[:, cut_lines])
        self.integrand.spend(z.size * arithmetic.cost * TAIL_OPERATIONS)

        # The mass below each run's upper end, less the whole if that end is above the mean.
        below = arithmetic.zeros(len(means), len(is_cut))
        below[:, is_cut] = np.where(z < 0, tails, -tails)
        ends_above = np.ones(below.shape, bool)
        ends_above[:, is_cut] = ~(z < 0)
        starts_above = np.roll(ends_above & is_cut, 1, axis=1)
        wholes = np.exp(log_wholes)[:, runs.lines]
        masses = below - np.roll(below, 1, axis=1)
        masses += wholes * (ends_above.astype(float) - starts_above)

        # A tail is as uncertain as its exponent, and two close ones cancel.
        rounding = arithmetic.rough(arithmetic.zeros(*below.shape)).copy()
        rough_z, fall = arithmetic.rough(z), arithmetic.rough(self._normals.log_peak - log_wholes)
        exponents = 1 + rough_z * rough_z / 2 + fall[:, cut_lines]
        rough_tails = arithmetic.rough(tails)
        rounding[:, is_cut] = np.where(rough_tails > 0, rough_tails * exponents, rough_tails)
        rounding += np.roll(rounding, 1, axis=1)
        last_bit = arithmetic.array([arb(2) ** -arithmetic.bits])
        return Sums(arithmetic.middle(masses), arithmetic.array(rounding) * last_bit)
