"""The masses of the classes along vertical lines: by quadrature, or for normals by their tails."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ....._exact import matrices
from ....._numerics import arb
from ....._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, to_doubles
from ....._numerics.array_gauss import GaussRule, Terms
from ....._numerics.array_quadrature import Quadrature, Sums
from .correction import SampledCorrection
from .partition import NO_DENSITY, CutLines, LinePartition
from .switches import GridTooCoarse, resolution

NODES_PER_BIT = 0.45  # beyond the ten that the estimate of the error needs
LEAST_SHARE = 1 / 8  # a few lines are judged as if they had this share of the largest sum so far
CLEARLY_BETTER = 2.0**-30  # a decision that wins by a smaller share may be a near tie's rounding
TOO_COARSE = 1e-6  # more misplaced mass shows at once that the grid has missed a region
DENSITY_NOISE = 2.0**-45  # at most, of a density in doubles that has much mass
MIXED_BITS = 60  # for more, doubles are not worth correcting
UNDERFLOW = 2.0**-920  # a smaller sum may have lost terms, or the low parts of pairs
TAIL_OPERATIONS, NODE_OPERATIONS = 200, 30  # the worth of a normal tail, and of placing a node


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
    def integrate(self, lines: Lines, pieces: CutLines) -> tuple[Segments, Sums]:
        """Return segments, and for each its part of the weighted sum and then each class's mass."""

    def rounding(self) -> np.ndarray:
        """Return the errors that ``integrate`` leaves out: of the total, and by class."""
        return np.zeros(1 + len(self.weights))

    def _ends(self, pieces: CutLines) -> tuple[np.ndarray, np.ndarray]:
        far = self.arithmetic.array(np.full((len(pieces.cuts), 1), np.inf))
        return np.hstack([-far, pieces.cuts]), np.hstack([pieces.cuts, far])


class NumericalSections(Sections):
    """Any densities, by quadrature. Every node is also a check on the search."""

    def __init__(self, partition: LinePartition, weights: np.ndarray, outer: Quadrature) -> None:
        super().__init__(partition, weights, outer)
        scales = partition.scales
        # Mass may cling to a curve, as a spike at the end of a piece.
        self._may_cling = bool(partition.implicit or (partition.graphs and self.integrand.is_typed))
        self._least_sizes = self.arithmetic.rough(self.arithmetic.zeros(1 + len(weights)))
        # Doubles with a correction stand for pairs, unless this is the more careful attempt.
        is_careful = partition.scan.magnified or outer.is_cautious or outer.bits > MIXED_BITS
        is_careful |= self.integrand.has_stray_pole  # no sample would meet the few nodes beside it
        self._correction = None
        if self.arithmetic == DOUBLE_DOUBLES and not is_careful:
            self._correction = SampledCorrection(self.integrand, outer.bits + 1)
        noise = DENSITY_NOISE if self._correction or self.arithmetic == DOUBLES else 0.0
        self._quadrature = replace(outer, unit=scales.y_scales.max(), noise=noise)

    def integrate(self, lines: Lines, pieces: CutLines) -> tuple[Segments, Sums]:
        lows, highs = self._ends(pieces)
        used = (highs > lows) & (pieces.decisions != NO_DENSITY)
        segments = Segments(np.nonzero(used)[0], pieces.decisions[used], lows[used], highs[used])
        if not used.any():
            return segments, Sums(*self.arithmetic.zeros(2, 0, 1 + len(self.weights)))
        integrand = partial(self._on_segments, lines, segments)
        count = 10 + int(NODES_PER_BIT * self._quadrature.bits)
        weights, rough = lines.weights[segments.lines], self.arithmetic.rough
        sums = GaussRule(self._quadrature, integrand, count, may_cling=self._may_cling).integrate(
            segments.lows, segments.highs, weights=weights, least_sizes=self._least_sizes
        )
        sizes = rough(weights) @ rough(sums.values)
        self._least_sizes = np.maximum(self._least_sizes, rough(sizes * LEAST_SHARE))
        if self._correction:
            self._correction.note(sizes[0])
        if self.misplaced.sum() > TOO_COARSE:
            raise GridTooCoarse
        return segments, sums

    def rounding(self) -> np.ndarray:
        return self._correction.errors() if self._correction else super().rounding()

    def _on_segments(
        self,
        lines: Lines,
        segments: Segments,
        y: np.ndarray,
        chosen: np.ndarray,
        steps: np.ndarray,
    ) -> Terms:
        """Return for each chosen segment its part of the total, and the mass of each class."""
        rough = self.arithmetic.rough
        line, decisions = segments.lines[chosen, None], segments.decisions[chosen]
        x, line_weights = lines.x[line], rough(lines.weights[line])
        weights = self.weights[:, decisions]
        self.integrand.spend(y.size * self.arithmetic.cost * NODE_OPERATIONS)
        if self._correction:
            # In doubles a node must stay clear of a jump, but must not move far beside a pole.
            low, high = (to_doubles(end[chosen, None]) for end in (segments.lows, segments.highs))
            rough_y = np.fmax(to_doubles(y), low + resolution(low, 0))
            rough_y = np.fmin(rough_y, high - resolution(high, 0))
            rough_x, margin = to_doubles(x), resolution(to_doubles(x), 0)
            rough_x = lines.rough[line].clip(rough_x - margin, rough_x + margin)
            values = self.integrand.values(rough_x, rough_y, DOUBLES)
            terms, term_weights = values * to_doubles(steps), to_doubles(weights)
            masses = self._correction.masses(terms, (x, y, steps), line_weights[:, 0], term_weights)
        else:
            values = self.integrand.values(x, y, self.arithmetic)
            terms, term_weights = values * steps, weights
            masses = terms.sum(axis=-1)
        payoffs = self.integrand.payoffs(to_doubles(values), DOUBLES)
        own = payoffs[decisions, np.arange(len(y))]
        is_wrong = payoffs.max(axis=0) > own + np.abs(own) * CLEARLY_BETTER + UNDERFLOW
        if is_wrong.any():
            self.misplaced += (rough(terms) * line_weights)[:, is_wrong].sum(axis=1)
        sums = np.vstack([(masses * weights).sum(axis=0), masses]).T
        return Terms(sums, np.vstack([(terms * term_weights[..., None]).sum(axis=0)[None], terms]))


class NormalSections(Sections):
    """Mixtures of normals. Along a line each component is normal, so its masses are tails."""

    def __init__(self, partition: LinePartition, weights: np.ndarray, outer: Quadrature) -> None:
        super().__init__(partition, weights, outer)
        self._normals = self.integrand.normals(self.arithmetic)
        shares = self.integrand.components.shares
        self._laws, self._classes = np.nonzero(shares != 0)
        self._shares = self.arithmetic.array(matrices.to_balls(shares[shares != 0]))[:, None]

    def integrate(self, lines: Lines, pieces: CutLines) -> tuple[Segments, Sums]:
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
