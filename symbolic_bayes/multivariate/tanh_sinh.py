"""The double exponential rule of Takahasi and Mori, on many intervals and many integrands at once.

Nodes crowd towards the ends, so a square root, a singular density or a thin spike there costs nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..certified import arb
from .arithmetic import Arithmetic

# From points, the interval that each lies in, and their weights, to one row of integrands for each point.
Integrand = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@lru_cache(maxsize=64)
def _nodes(arithmetic: Arithmetic, level: int, depth: int, whole: bool) -> tuple[np.ndarray, ...]:
    """Return the nodes' shares of the way from each end, their weights, and which are nearer the low end."""
    count = math.ceil(math.asinh(depth * math.log(2) / math.pi) * 2**level)
    steps = np.arange(-count, count + 1)
    t = arithmetic.array(steps[whole | (steps % 2 == 1)] / 2**level)
    pi = arithmetic.array([arb.pi()])
    odds = np.exp(np.sinh(t) * pi)
    return odds / (1 + odds), 1 / (1 + odds), np.cosh(t) * pi / 2**level, t < 0


@dataclass(frozen=True)
class TanhSinh:
    """Integrates to ``bits`` of accuracy relative to the sum over all the intervals.

    Nodes come within ``2**-depth`` of an interval's length from its ends. ``unit`` is the length scale of an
    infinite interval. An interval that will not settle is halved, ``splits`` times at most.
    """

    arithmetic: Arithmetic
    bits: int
    depth: int
    unit: float = 1.0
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
        owners = np.arange(len(lows))
        worth = np.ones((len(lows), 1), int) if worth is None else worth[:, None]
        values = errors = None
        for split in range(self.splits + 1):
            level, last = 1, max(5, self.bits.bit_length() - 1)
            sums = self._sum(integrand, lows, highs, owners, level, True)
            if values is None or errors is None:
                values, errors = self.arithmetic.zeros(*sums.shape), self.arithmetic.zeros(*sums.shape)
            doubts, active = np.abs(sums), np.arange(len(lows))
            while len(active) and level < last:
                level += 1
                fresh = self._sum(integrand, lows[active], highs[active], owners[active], level, False)
                change = np.abs(self.arithmetic.middle(fresh - sums[active] / 2))
                sums[active] = sums[active] / 2 + fresh
                doubts[active] = self._doubt(change, np.abs(sums[active]), level)
                total = (np.abs(values) * worth).sum(axis=0) + (np.abs(sums) * worth[owners]).sum(axis=0)
                share = self.arithmetic.array([arb(2) ** -self.bits / (4 * len(worth) ** 0.5)])
                unsettled = doubts * worth[owners] > self.arithmetic.middle(total * share)
                active = np.flatnonzero(unsettled[:, :judged].any(axis=1))
            if split == self.splits or len(active) > 8 + len(worth):
                active = active[:0]
            done = np.setdiff1d(np.arange(len(lows)), active)
            np.add.at(values, owners[done], sums[done])
            np.add.at(errors, owners[done], doubts[done])
            if not len(active):
                break
            lows, highs, owners = self._halves(lows[active], highs[active], owners[active])
        return values, errors  # type: ignore[return-value]

    def _doubt(self, change: np.ndarray, size: np.ndarray, level: int) -> np.ndarray:
        """Halving the step should square the relative error; count on much less, and on nothing at first."""
        if level == 2:
            return self.arithmetic.middle(change + size / 1000)
        gaining = change * 1000 < size
        ratio = np.where(gaining, change, 1 + 0 * size) / np.where(gaining, size, 1 + 0 * size)
        return self.arithmetic.middle(change * np.sqrt(np.sqrt(self.arithmetic.middle(ratio))))

    def _halves(self, lows: np.ndarray, highs: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, ...]:
        middles = np.where(highs == math.inf, lows + (np.abs(lows) + self.unit), (lows + highs) / 2)
        middles = np.where(lows == -math.inf, highs - (np.abs(highs) + self.unit), middles)
        middles = self.arithmetic.middle(middles)
        return np.concatenate([lows, middles]), np.concatenate([middles, highs]), np.tile(owners, 2)

    def _sum(
        self,
        integrand: Integrand,
        lows: np.ndarray,
        highs: np.ndarray,
        owners: np.ndarray,
        level: int,
        whole: bool,
    ) -> np.ndarray:
        before, after, speeds, early = _nodes(self.arithmetic, level, self.depth, whole)
        low, high = lows[:, None], highs[:, None]
        length = high - low
        points = np.concatenate([low + length * before[early], high - length * after[~early]], axis=1)
        weights = length * (before * after * speeds)
        for open_rows, ends, side in ((highs == math.inf, low, 1), (lows == -math.inf, high, -1)):
            if open_rows.any():
                distances = before / after * self.unit
                points[open_rows], weights[open_rows] = ends[open_rows] + distances * side, distances * speeds
        points = self.arithmetic.middle(points)
        rows = integrand(points.ravel(), np.repeat(owners, len(speeds)), weights.ravel())
        return (rows.reshape(*points.shape, -1) * weights[:, :, None]).sum(axis=1)
