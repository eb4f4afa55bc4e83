"""The double exponential rule of Takahasi and Mori, on many intervals and many integrands at once.

Nodes crowd towards the ends, so a square root, a singular density or a thin spike there costs nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..certified import arb
from .arithmetic import Arithmetic

# From points, the interval that each lies in, and their weights, to one row of integrands for each point.
Integrand = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
LONG = 8


@lru_cache(maxsize=64)
def _nodes(arithmetic: Arithmetic, level: int, depth: int, whole: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return r = exp(pi sinh t) at a level's nodes, or its new ones, and the step times d log(r)/dt."""
    count = math.ceil(math.asinh(depth * math.log(2) / math.pi) * 2**level)
    steps = np.arange(-count, count + 1)
    t = arithmetic.array(steps[whole | (steps % 2 == 1)] / 2**level)
    pi = arithmetic.array([arb.pi()])
    odds, speeds = np.exp(np.sinh(t) * pi), np.cosh(t) * pi / 2**level
    usable = (odds < 1e300) & (odds > 1e-300)
    return odds[usable], speeds[usable]


class _Pieces(NamedTuple):
    """Parts of intervals. One that is very long or infinite has its mass near its start, not its stop."""

    starts: np.ndarray
    stops: np.ndarray
    owners: np.ndarray
    units: np.ndarray

    def only(self, chosen: np.ndarray) -> "_Pieces":
        return _Pieces(*(part[chosen] for part in self))


@dataclass(frozen=True)
class TanhSinh:
    """Integrates to ``bits`` of accuracy relative to the sum over all the intervals.

    Nodes come within ``2**-depth`` of an interval's length from its ends. ``unit`` is the length scale of a
    very long interval. An interval that will not settle is halved, ``splits`` times at most.
    """

    arithmetic: Arithmetic
    bits: int
    depth: int
    unit: float = math.inf
    splits: int = 12

    def integrate(
        self,
        integrand: Integrand,
        lows: np.ndarray,
        highs: np.ndarray,
        judged: int | None = None,
        worth: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the integrals and their estimated errors, with a row for each interval.

        Only the first ``judged`` integrands need settle. Each interval counts in the sum by its ``worth``.
        """
        pieces = self._pieces(lows, highs)
        worth = np.ones((len(lows), 1), int) if worth is None else worth[:, None]
        values = errors = None
        for split in range(self.splits + 1):
            level, last = 1, max(5, self.bits.bit_length() - 1)
            sums = self._sum(integrand, pieces, level, True)
            if values is None or errors is None:
                values, errors = self.arithmetic.zeros(2, len(lows), sums.shape[1])
            doubts, active, owners = np.abs(sums), np.arange(len(sums)), pieces.owners
            while len(active) and level < last:
                level += 1
                fresh = self._sum(integrand, pieces.only(active), level, False)
                change = np.abs(self.arithmetic.middle(fresh - sums[active] / 2))
                sums[active] = sums[active] / 2 + fresh
                doubts[active] = self._doubt(change, np.abs(sums[active]), level)
                total = (np.abs(values) * worth).sum(axis=0) + (np.abs(sums) * worth[owners]).sum(axis=0)
                share = self.arithmetic.array([arb(2) ** -self.bits / (4 * len(worth) ** 0.5)])
                unsettled = doubts * worth[owners] > self.arithmetic.middle(total * share)
                active = np.flatnonzero(unsettled[:, :judged].any(axis=1))
            if split == self.splits or len(active) > 8 + len(worth):
                active = active[:0]
            done = np.setdiff1d(np.arange(len(sums)), active)
            np.add.at(values, owners[done], sums[done])
            np.add.at(errors, owners[done], doubts[done])
            if not len(active):
                break
            pieces = self._halves(pieces.only(active))
        return values, errors  # type: ignore[return-value]

    def _doubt(self, change: np.ndarray, size: np.ndarray, level: int) -> np.ndarray:
        """Halving the step should square the relative error; count on much less, and on nothing at first."""
        if level == 2:
            return self.arithmetic.middle(change + size / 1000)
        gaining = change * 1000 < size
        ratio = np.where(gaining, change, 1 + 0 * size) / np.where(gaining, size, 1 + 0 * size)
        return self.arithmetic.middle(change * np.sqrt(np.sqrt(self.arithmetic.middle(ratio))))

    def _pieces(self, lows: np.ndarray, highs: np.ndarray) -> _Pieces:
        """Make each very long interval two, one from each end."""
        finite = (lows > -math.inf) & (highs < math.inf)
        long = np.flatnonzero(finite & (highs - lows > 8 * LONG * self.unit))
        starts, stops = np.where(lows == -math.inf, highs, lows), np.where(lows == -math.inf, lows, highs)
        stops[long] = self.arithmetic.middle((lows[long] + highs[long]) / 2)
        parts = (starts, highs[long]), (stops, stops[long]), (np.arange(len(lows)), long)
        units = np.full(len(lows) + len(long), float(self.unit))
        return _Pieces._make([*map(np.concatenate, parts), units])

    def _lengths(self, pieces: _Pieces) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each piece's direction, the scale of its nodes, and that scale over its length."""
        sides = np.where(pieces.stops > pieces.starts, 1, -1)
        infinite = np.abs(pieces.stops) == math.inf
        lengths = np.abs(np.where(infinite, pieces.starts + 1, pieces.stops) - pieces.starts)
        scales = np.where(
            infinite | (lengths > 4 * LONG * pieces.units), self.arithmetic.array(pieces.units), lengths
        )
        return sides, scales, np.where(infinite, 0, np.where(lengths > 0, scales / lengths, 1))

    def _halves(self, pieces: _Pieces) -> _Pieces:
        sides, scales, shares = self._lengths(pieces)
        middles = self.arithmetic.middle(
            pieces.starts + sides * scales * np.where(shares > 0.5, 0.5, 2 * LONG)
        )
        parts = (pieces.starts, middles), (middles, pieces.stops), (pieces.owners, pieces.owners)
        return _Pieces._make(map(np.concatenate, [*parts, (pieces.units, pieces.units * 2 * LONG)]))

    def _sum(self, integrand: Integrand, pieces: _Pieces, level: int, whole: bool) -> np.ndarray:
        odds, speeds = _nodes(self.arithmetic, level, self.depth, whole)
        sides, scales, shares = (part[:, None] for part in self._lengths(pieces))
        rest = 1 / (shares * odds + 1)  # the share of the length beyond the node
        distances = odds * rest * scales
        points = pieces.starts[:, None] + distances * sides
        rows, columns = np.nonzero(rest < 0.5)
        points[rows, columns] = pieces.stops[rows] - rest[rows, columns] * (sides * scales / shares)[rows, 0]
        weights, points = distances * rest * speeds, self.arithmetic.middle(points)
        found = integrand(points.ravel(), np.repeat(pieces.owners, len(speeds)), weights.ravel())
        return (found.reshape(*points.shape, -1) * weights[:, :, None]).sum(axis=1)
