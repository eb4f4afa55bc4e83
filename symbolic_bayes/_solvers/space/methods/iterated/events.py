"""Find the events of a sweep: the x at which the order of the cuts up a vertical line changes.

Between two events, the integral along a line is a smooth function of x.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ....._numerics.arithmetic import DOUBLES, Arithmetic
from .....errors import Undecided
from ...rule import argmax_with_ties
from .partition import BREAKPOINTS, Comparison, Partition
from .stationary import stationary_points
from .switches import Switches, find_switches, polished, resolution

MAX_EVENTS = 600
MAX_STEEP_ENDS = 12  # more are the noise of a ragged tail, and are not worth a cut each
# Distances, in multiples of ``resolution``.
LOCATED = 2.5  # the bracket of an event is narrowed to this
SAME_EVENT = 400
ORDER_IS_NOISY = 2.0**20  # so near an event, two cuts may be closer than rounding
BOTH_SIDES = 32  # margins from an event, where the decisions on its two sides are compared


class Events:
    """The ascending ``places`` of the events, each to rounding or to ``tolerance`` finest scales.

    They include the breakpoints of the bumps. ``breaks`` are those where a density is not smooth.
    """

    def __init__(self, partition: Partition, tolerance: float) -> None:
        self.partition, self.unit = partition, partition.scales.x_unit
        self.tolerance, grid = tolerance * self.unit, partition.x_grid
        self.places = grid[:0]
        for line in partition.uprights:  # search along x as if it were y
            sides = partial(_along_x, line)
            self._add(find_switches(sides, grid[:1], grid[None], self.unit).places)
        self.breaks = self.places
        stationary = stationary_points(partition) if partition.integrand.rule else grid[:0]
        known = np.concatenate([self.breaks, stationary])
        margins = self._margin(known)
        self._lines = np.sort(np.concatenate([grid, known - margins, known + margins]))
        self._signatures = partition.pieces(self._lines).signatures
        located, steep_ends = self._locate()
        self._add(np.concatenate([located, stationary]))
        if len(steep_ends) <= MAX_STEEP_ENDS:
            self._add(steep_ends)
        self._add(partition.scales.across(BREAKPOINTS))

    def _margin(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(LOCATED * resolution(x, self.unit), self.tolerance)

    def _add(self, found: np.ndarray) -> None:
        for x in found:
            nearest = np.abs(self.places - x).min(initial=np.inf)
            if not nearest < SAME_EVENT * resolution(x, self.unit) + 2 * self.tolerance:
                self.places = np.sort(np.append(self.places, x))
        _check_count(len(self.places))

    def _record(self, x: np.ndarray, signatures: np.ndarray) -> None:
        self._lines, order = np.unique(np.append(self._lines, x), return_index=True)
        self._signatures = np.vstack([self._signatures, signatures])[order]

    def _locate(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the new events between the lines seen so far, and the ends of steep boundaries.

        At an event both signatures change. Where a boundary only leaves the mass they change one
        by one, and the steeper it is, the nearer together.
        """
        added = self._lines[:0]
        while True:
            low, high = self._lines[:-1], self._lines[1:]
            differ, margin = self._signatures[1:] != self._signatures[:-1], self._margin(low)
            reach = 4 * margin + ORDER_IS_NOISY * resolution(low, self.unit)
            is_near = self.places.searchsorted(low - reach) < self.places.searchsorted(high + reach)
            # A bracket much wider than the noise may hide a second event beside a known one.
            is_new = differ.all(axis=1) & (~is_near | (high - low > 64 * reach))
            is_wide = is_new & (high - low > margin)
            if not is_wide.any():
                is_steep = np.isin(low, added) | np.isin(high, added)
                return (low + high)[is_new] / 2, low[is_steep & differ[:, 1] & ~differ[:, 0]]
            count = int(is_wide.sum())
            _check_count(count)
            parts = min(16, max(4, 64 // count))  # a call costs as much as some sixty lines
            shares = np.arange(1, parts) / parts
            x = (low[is_wide, None] + (high - low)[is_wide, None] * shares).ravel()
            self._record(x, self.partition.pieces(x).signatures)
            added = np.append(added, x)

    def learn(self, x: np.ndarray, signatures: np.ndarray) -> bool:
        """Add the events that some more lines show to have been missed; say if there were any."""
        count = len(self.places)
        self._record(x, signatures)
        self._add(self._locate()[0])
        return len(self.places) > count

    def in_arithmetic(self, arithmetic: Arithmetic) -> np.ndarray:
        """Return the places in an arithmetic, to all its digits where a boundary is vertical."""
        found = arithmetic.array(self.places)
        if arithmetic == DOUBLES:
            return found
        for comparison, points in [*self._tangents(), *self._vertical_lines()]:
            if len(points.lines):
                scores = partial(
                    _at_heights, comparison, arithmetic.array(points.places), arithmetic
                )
                along_x = replace(points, places=self.places[points.lines])
                found[points.lines] = polished(scores, along_x, self.unit, arithmetic)
        return found

    def _both_sides(self) -> np.ndarray:
        step = BOTH_SIDES * self._margin(self.places)
        return np.array([self.places - step, self.places + step])

    def _tangents(self) -> Iterator[tuple[Comparison, Switches]]:
        """Yield the points at which the lines of events touch a boundary."""
        for comparison, folds in self.partition.folds(self._both_sides().ravel()):
            yield comparison, replace(folds, lines=folds.lines % len(self.places))

    def _vertical_lines(self) -> Iterator[tuple[Comparison, Switches]]:
        """Yield a point on the line of each event that is itself a boundary."""
        y = self.partition.scales.along(self.places, np.linspace(-3, 3, 13))
        for comparison in (self.partition.decisions, *self.partition.uprights):
            left, right = (
                argmax_with_ties(comparison.rough(x[:, None], y)) for x in self._both_sides()
            )
            lines = np.flatnonzero((left != right).sum(axis=1) > 1)
            at = lines, (left != right).argmax(axis=1)[lines]
            yield comparison, Switches(lines, y[at], left[at], right[at])


def _along_x(comparison: Comparison, _: np.ndarray, x: np.ndarray) -> np.ndarray:
    return comparison.rough(x, x)


def _at_heights(
    comparison: Comparison, y: np.ndarray, arithmetic: Arithmetic, x: np.ndarray
) -> np.ndarray:
    return comparison.fine(x, y, arithmetic)


def _check_count(count: int) -> None:
    if count > MAX_EVENTS:
        raise Undecided("the regions have too many pieces to be integrated; use error_estimate")
