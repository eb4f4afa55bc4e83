"""Cut the plane into vertical strips, in each of which the cuts up a line keep their order.

Within a strip, the integral along a line is a smooth function of x.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ....._numerics.arithmetic import DOUBLES, Arithmetic
from .....errors import Undecided
from ...rule import argmax_with_ties
from .partition import NEARER_ZERO, Competitors, CutLines, LinePartition
from .stationary import stationary_points
from .switches import Switches, find_switches, polished, resolution
from .ties import HIDDEN_WINNER, hidden_masses

MAX_EDGES = 600
REAL_MASS = 1e-12  # ties that hide less are the rounding of ordinary boundaries and far tails
MAX_STEEP_ENDS = 12  # more are the noise of a ragged tail, and are not worth a cut each
LINES_WORTH_A_CALL, MIN_PARTS, MAX_PARTS = 128, 4, 64  # brackets are cut into so many parts at once
GOOD_GUESS = 1 / 4  # of its bracket; a guess with a larger error is not used
CLOSER = 1 / 40  # a guess is usually so much better than its error says
# Where the scores tend to a tie in a heavy tail, an edge flickers. So many scales out it is placed
# only to a share of its distance, and the quadrature sees to the faint corner that is left.
FAR_OUT, FAR_SHARE = 1e4, 1e-4
# Distances, in multiples of ``resolution``.
LOCATED = 2.5  # the bracket of an edge is narrowed to this
SAME_EDGE = 400
CLEAR_OF_AN_EDGE = 32  # the search for a line's cuts keeps so far inside its strip
ORDER_IS_NOISY = 2.0**20  # so near an edge, two cuts may be closer than rounding
BOTH_SIDES = 32  # margins from an edge, where the decisions on its two sides are compared


class Strips:
    """The ascending ``edges`` of the strips, each to rounding or to the tolerance of the scan.

    They include the breakpoints of the bumps. ``breaks`` are those where a density is not smooth.
    """

    def __init__(self, partition: LinePartition) -> None:
        self.partition, self.unit = partition, partition.scales.x_unit
        self.tolerance, grid = partition.scan.tolerance * self.unit, partition.x_grid
        self.edges = grid[:0]
        for line in partition.uprights:  # search along x as if it were y
            sides = partial(_along_x, line)
            self._add(find_switches(sides, grid[:1], grid[None], self.unit).places)
        self.breaks = self.edges
        if 0 in self.breaks and partition.integrand.has_cusp_at_x_zero:
            self.unit, self.tolerance = self.unit * NEARER_ZERO, self.tolerance * NEARER_ZERO
        self.stationary = stationary_points(partition)
        known = np.concatenate([self.breaks, self.stationary.x])
        margins = self._margin(known)
        self._lines = np.sort(np.concatenate([grid, known - margins, known + margins]))
        _, _, self._signatures, self._shortest = partition.pieces(self._lines)
        located, steep_ends = self._locate()
        self._add(np.concatenate([located, self.stationary.x]))
        if len(steep_ends) <= MAX_STEEP_ENDS:
            self._add(steep_ends)
        self._add(self._crossings_of_thin_ridges())
        for x, scale in zip(*partition.scales.x_breakpoints()):
            if not (np.abs(self.edges - x) < scale).any():  # an edge nearby does as well
                self._add(np.array([x]))

    def _crossings_of_thin_ridges(self) -> np.ndarray:
        """Return the x at which a boundary enters or leaves a thin ridge.

        It may cross over so short a range of x that only a strip of its own shows it.
        """
        partition = self.partition
        intercepts, slopes = partition.scales.flanks()
        if not partition.integrand.rule or not len(slopes):
            return np.zeros(0)

        def scores(flanks: np.ndarray, x: np.ndarray) -> np.ndarray:
            return partition.decisions.rough(x, intercepts[flanks] + slopes[flanks] * x)

        grid = np.tile(partition.x_grid, (len(slopes), 1))
        found = find_switches(scores, np.arange(len(slopes)), grid, self.unit)
        x, y = found.places, intercepts[found.lines] + slopes[found.lines] * found.places
        return x[partition.integrand.logs(x, y).max(axis=0) > partition.scan.floor]

    def _margin(self, x: np.ndarray) -> np.ndarray:
        margin = np.maximum(LOCATED * resolution(x, self.unit), self.tolerance)
        integrand, scales = self.partition.integrand, self.partition.scales
        if not (integrand.rule and integrand.ties_in_heavy_tails):
            return margin
        distances = np.abs(x[..., None] - scales.x_centres).min(axis=-1)
        return margin + FAR_SHARE * distances * (distances > FAR_OUT * scales.x_scales.max())

    def _add(self, found: np.ndarray) -> None:
        for x in found:
            nearest = np.abs(self.edges - x).min(initial=np.inf)
            if not nearest < SAME_EDGE * resolution(x, self.unit) + 2 * self._margin(x):
                self.edges = np.sort(np.append(self.edges, x))
        self._check_count(len(self.edges))

    def _check_count(self, count: int) -> None:
        if count <= MAX_EDGES:
            return
        partition = self.partition
        # The rim of a region of ties is ragged, and shows as countless edges.
        if hidden_masses(partition, partition.scan.magnified, in_doubles=False).sum() > REAL_MASS:
            raise Undecided(f"{HIDDEN_WINNER}, or use error_estimate")
        raise Undecided("the regions have too many pieces to be integrated; use error_estimate")

    def _record(self, x: np.ndarray, pieces: CutLines) -> None:
        self._lines, order = np.unique(np.append(self._lines, x), return_index=True)
        self._signatures = np.vstack([self._signatures, pieces.signatures])[order]
        self._shortest = np.append(self._shortest, pieces.shortest)[order]

    def _locate(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the new edges between the lines seen so far, and the ends of steep boundaries.

        At an edge both signatures change. Where a boundary only leaves the mass they change one
        by one, and the steeper it is, the nearer together.
        """
        added = self._lines[:0]
        while True:
            low, high = self._lines[:-1], self._lines[1:]
            differ, margin = self._signatures[1:] != self._signatures[:-1], self._margin(low)
            reach = 4 * margin + ORDER_IS_NOISY * resolution(low, self.unit)
            is_near = self.edges.searchsorted(low - reach) < self.edges.searchsorted(high + reach)
            # A bracket much wider than the noise may hide a second edge beside a known one.
            is_new = differ.all(axis=1) & (~is_near | (high - low > 64 * reach))
            is_wide = is_new & (high - low > margin)
            if not is_wide.any():
                is_steep = np.isin(low, added) | np.isin(high, added)
                return (low + high)[is_new] / 2, low[is_steep & differ[:, 1] & ~differ[:, 0]]
            self._check_count(int(is_wide.sum()))
            x = self._trial_lines(np.flatnonzero(is_wide))
            self._record(x, self.partition.pieces(x))
            added = np.append(added, x)

    def _trial_lines(self, brackets: np.ndarray) -> np.ndarray:
        """Return lines inside some brackets: closely round a good guess, or else evenly spaced."""
        low, high = self._lines[brackets, None], self._lines[brackets + 1, None]
        guesses, errors = self._guesses(brackets)
        is_good = (errors < GOOD_GUESS * (high - low))[:, 0]
        parts = np.clip(LINES_WORTH_A_CALL // len(brackets), MIN_PARTS, MAX_PARTS)
        even = (low + (high - low) * np.arange(1, parts) / parts)[~is_good]
        # The lines on the two sides of an exact guess make a bracket that is narrow enough.
        distances = np.hstack([errors * CLOSER, errors]) + 0.4 * self._margin(low)
        distances = np.hstack([distances, np.sqrt(distances[:, 1:] * (high - low))])
        near = np.hstack([guesses - distances, guesses + distances, (low + high) / 2])
        return np.unique(np.append(even, near[is_good[:, None] & (low < near) & (near < high)]))

    def _guesses(self, brackets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return columns of where the shortest piece vanishes in each bracket, and of errors.

        x is a smooth function of that length, whether a boundary turns back or meets another. So a
        parabola through three lines on either side is followed to length 0.
        """
        sides = np.array([[0, -1, -2], [1, 2, 3]])
        at = (brackets[:, None, None] + sides).clip(0, len(self._lines) - 1)
        x, lengths = self._lines[at].T, self._shortest[at].T
        first, second = (x[1:] - x[:-1]) / (lengths[1:] - lengths[:-1])
        bend = (second - first) / (lengths[2] - lengths[0])
        at_a_corner = x[0] - lengths[0] * first
        at_a_tangent = x[0] - lengths[0] * first * lengths[0] / (lengths[0] + lengths[1])
        guesses = at_a_corner + lengths[0] * lengths[1] * bend
        errors = np.minimum(np.abs(guesses - at_a_corner), np.abs(guesses - at_a_tangent))
        is_one_strip = (self._signatures[at] == self._signatures[at[..., :1]]).all(axis=(2, 3)).T
        inside = guesses.clip(self._lines[brackets], self._lines[brackets + 1])
        errors += np.abs(guesses - inside)
        errors[~is_one_strip | np.isnan(errors)] = np.inf
        better = errors.argmin(axis=0), np.arange(len(brackets))
        return inside[better][:, None], errors[better][:, None]

    def learn(self, x: np.ndarray, pieces: CutLines) -> None:
        """Add the edges that some more lines show to have been missed."""
        self._record(x, pieces)
        self._add(self._locate()[0])

    def in_arithmetic(self, arithmetic: Arithmetic) -> np.ndarray:
        """Return the edges in an arithmetic, to all its digits where a boundary is vertical."""
        found = arithmetic.array(self.edges)
        if arithmetic == DOUBLES:
            return found
        vertical = list(self._vertical_lines(self.partition.uprights))
        if not self.tolerance:
            vertical = [
                *self._tangents(),
                *self._vertical_lines([self.partition.decisions]),
                *vertical,
            ]
        for competitors, points in vertical:
            if len(points.lines):
                scores = partial(_at_heights, competitors, arithmetic.array(points.places))
                along_x = replace(points, places=self.edges[points.lines])
                found[points.lines] = polished(scores, along_x, self.unit, arithmetic)
        return found

    def _both_sides(self) -> np.ndarray:
        step = BOTH_SIDES * self._margin(self.edges)
        return np.array([self.edges - step, self.edges + step])

    def _tangents(self) -> Iterator[tuple[Competitors, Switches]]:
        """Yield the points at which the lines of edges touch a boundary."""
        for competitors, folds in self.partition.folds(self._both_sides().ravel()):
            yield competitors, replace(folds, lines=folds.lines % len(self.edges))

    def _vertical_lines(self, kinds: list[Competitors]) -> Iterator[tuple[Competitors, Switches]]:
        """Yield a point on the line of each edge that is itself a boundary."""
        y = self.partition.scales.along(self.edges, np.linspace(-3, 3, 13))
        for competitors in kinds:
            left, right = (
                argmax_with_ties(competitors.rough(x[:, None], y)) for x in self._both_sides()
            )
            lines = np.flatnonzero((left != right).sum(axis=1) > 1)
            at = lines, (left != right).argmax(axis=1)[lines]
            yield competitors, Switches(lines, y[at], left[at], right[at])


def _along_x(competitors: Competitors, _: np.ndarray, x: np.ndarray) -> np.ndarray:
    return competitors.rough(x, x)


def _at_heights(
    competitors: Competitors, y: np.ndarray, x: np.ndarray, arithmetic: Arithmetic
) -> np.ndarray:
    return competitors.fine(x, y, arithmetic)
