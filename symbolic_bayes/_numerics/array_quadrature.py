"""Integrate on many intervals, and many integrands, at once.

The rule is the double exponential one of Takahasi and Mori. Its nodes crowd towards the ends, so a square
root, a singular density or a thin spike there costs nothing. Gauss's rule, with fewer nodes, may go first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from . import arb
from .arithmetic import Arithmetic
from .gauss import gauss_legendre

# From a row of points in each of some intervals, those intervals, and the weights, to a row of sums for each.
Integrand = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
BLOCK = 1 << 14  # nodes at a time, which keeps them in the cache
FIRST_LEVEL = 2
LONG = 8
SPLITS = 12


@lru_cache(maxsize=64)
def _nodes(arithmetic: Arithmetic, level: int, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """Return r = exp(pi sinh t) at a level's new nodes, and the step times d log(r)/dt."""
    count = math.ceil(math.asinh(depth * math.log(2) / math.pi) * 2**level)
    steps = np.arange(-count, count + 1)
    t = arithmetic.array(steps[(level == FIRST_LEVEL) | (steps % 2 == 1)] / 2**level)
    pi = arithmetic.array([arb.pi()])
    odds, speeds = np.exp(np.sinh(t) * pi), np.cosh(t) * pi / 2**level
    usable = (odds < 1e300) & (odds > 1e-300)
    return odds[usable], speeds[usable]


@lru_cache(maxsize=64)
def _gauss_nodes(arithmetic: Arithmetic, count: int) -> np.ndarray:
    """Return the nodes and the weights of Gauss's rule on (0, 1)."""
    pairs = zip(*gauss_legendre(count, arithmetic.bits))
    return arithmetic.array([((1 + node) / 2, weight / 2) for node, weight in pairs]).T


class _Pieces(NamedTuple):
    """Parts of intervals. One that is very long or infinite has its mass near its start, not its stop."""

    starts: np.ndarray
    stops: np.ndarray
    owners: np.ndarray
    units: np.ndarray

    def only(self, chosen: np.ndarray | slice) -> "_Pieces":
        return _Pieces(*(part[chosen] for part in self))

    def in_blocks(self, job: Callable[["_Pieces"], np.ndarray], nodes: int) -> np.ndarray:
        step = 1 + BLOCK // nodes
        return np.concatenate(
            [job(self.only(slice(k, k + step))) for k in range(0, len(self.starts), step)]
        )


@dataclass(frozen=True)
class Quadrature:
    """Integrates to ``bits`` of accuracy relative to the sum over all the intervals.

    Nodes come within ``2**-depth`` of an interval's length from its ends. ``unit`` is the length scale of a
    very long interval. An interval that will not settle is halved, ``SPLITS`` times at most.
    Gauss's rule is tried on intervals shorter than ``smooth``, which must hide no spike at an end.
    """

    arithmetic: Arithmetic
    bits: int
    depth: int
    unit: float = math.inf
    smooth: float = 0
    is_wary: bool = False  # whether something may keep the digits from doubling with the nodes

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
        share = self.arithmetic.array([arb(2) ** -self.bits / (4 * len(worth) ** 0.5)])
        found = self.arithmetic.zeros(2, len(lows), 1)

        def unsettled(sums: np.ndarray, doubts: np.ndarray) -> np.ndarray:
            weights = worth[pieces.owners]
            total = (np.abs(found[0]) * worth).sum(axis=0) + (np.abs(sums) * weights).sum(axis=0)
            return (doubts * weights > self.arithmetic.middle(total * share))[:, :judged].any(
                axis=1
            )

        for split in range(SPLITS + 1):
            sums, doubts = self._refined(integrand, pieces, unsettled)
            left = unsettled(sums, doubts)
            left &= split < SPLITS and left.sum() <= 8 + len(worth)
            found = found + self.arithmetic.zeros(sums.shape[1])
            for whole, part in zip(found, (sums, doubts)):
                np.add.at(whole, pieces.owners[~left], part[~left])
            if not left.any():
                break
            pieces = self._halves(pieces.only(left))
        return found[0], found[1]

    def _refined(
        self, integrand: Integrand, pieces: _Pieces, unsettled: Callable[..., np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return sums and their errors, from finer and finer rules. A rule's first sum is all in doubt."""
        middle, short = self.arithmetic.middle, np.abs(pieces.stops - pieces.starts) < self.smooth
        first, *counts = (2 + self.bits * k // 10 for k in (1, 2, 3, 5, 7))
        rules = (
            (short, partial(self._gauss, count=first)),
            (~short, partial(self._sum, level=FIRST_LEVEL)),
        )
        sums = np.concatenate([rule(integrand, pieces.only(at)) for at, rule in rules if at.any()])
        sums = sums[np.argsort(~short, kind="stable").argsort()]
        doubts = middle(np.abs(sums))
        for count in counts if short.any() else ():
            if (at := short & unsettled(sums, doubts)).any():
                fresh = self._gauss(integrand, pieces.only(at), count)
                sums[at], doubts[at] = fresh, middle(np.abs(fresh - sums[at]))
        if (at := short & unsettled(sums, doubts)).any():
            sums[at], short = self._sum(integrand, pieces.only(at), FIRST_LEVEL), short & ~at
            doubts[at] = middle(np.abs(sums[at]))
        for level in range(FIRST_LEVEL + 1, max(7, self.bits.bit_length())):
            if not (at := ~short & unsettled(sums, doubts)).any():
                break
            fresh = sums[at] / 2 + self._sum(integrand, pieces.only(at), level)
            sums[at], doubts[at] = (
                fresh,
                self._doubt(middle(np.abs(fresh - sums[at])), middle(np.abs(fresh))),
            )
        return sums, doubts

    def _doubt(self, change: np.ndarray, size: np.ndarray) -> np.ndarray:
        """Halving the step should square the relative error; count on much less."""
        gaining = (change * 1000 < size) & (not self.is_wary)
        ratio = np.where(gaining, change, 1 + 0 * size) / np.where(gaining, size, 1 + 0 * size)
        return self.arithmetic.middle(change * np.sqrt(np.sqrt(self.arithmetic.middle(ratio))))

    def _gauss(self, integrand: Integrand, pieces: _Pieces, count: int) -> np.ndarray:
        nodes, weights = _gauss_nodes(self.arithmetic, count)

        def total(block: _Pieces) -> np.ndarray:
            lengths = (block.stops - block.starts)[:, None]
            points = self.arithmetic.middle(block.starts[:, None] + lengths * nodes)
            return integrand(points, block.owners, np.abs(lengths) * weights)

        return pieces.in_blocks(total, count)

    def _pieces(self, lows: np.ndarray, highs: np.ndarray) -> _Pieces:
        """Make each very long interval two, one from each end."""
        finite = (lows > -math.inf) & (highs < math.inf)
        long = np.flatnonzero(finite & (highs - lows > 8 * LONG * self.unit))
        starts, stops = (
            np.where(lows == -math.inf, highs, lows),
            np.where(lows == -math.inf, lows, highs),
        )
        stops[long] = self.arithmetic.middle((lows[long] + highs[long]) / 2)
        parts = (starts, highs[long]), (stops, stops[long]), (np.arange(len(lows)), long)
        units = np.full(len(lows) + len(long), float(self.unit))
        return _Pieces._make([*map(np.concatenate, parts), units])

    def _lengths(self, pieces: _Pieces) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each piece's direction, the scale of its nodes, and that scale over its length."""
        sides = np.where(pieces.stops > pieces.starts, 1, -1)
        infinite = np.abs(pieces.stops) == math.inf
        lengths = np.abs(np.where(infinite, pieces.starts + 1, pieces.stops) - pieces.starts)
        long = infinite | (lengths > 4 * LONG * pieces.units)
        scales = np.where(long, self.arithmetic.array(pieces.units), lengths)
        return sides, scales, np.where(infinite, 0, np.where(lengths > 0, scales / lengths, 1))

    def _halves(self, pieces: _Pieces) -> _Pieces:
        sides, scales, shares = self._lengths(pieces)
        steps = sides * scales * np.where(shares > 0.5, 0.5, 2 * LONG)
        middles = self.arithmetic.middle(pieces.starts + steps)
        parts = (pieces.starts, middles), (middles, pieces.stops), (pieces.owners, pieces.owners)
        return _Pieces._make(map(np.concatenate, [*parts, (pieces.units, pieces.units * 2 * LONG)]))

    def _sum(self, integrand: Integrand, pieces: _Pieces, level: int) -> np.ndarray:
        odds, speeds = _nodes(self.arithmetic, level, self.depth)

        def total(block: _Pieces) -> np.ndarray:
            sides, scales, shares = (part[:, None] for part in self._lengths(block))
            rest = 1 / (shares * odds + 1)  # the share of the length beyond the node
            distances = odds * rest * scales
            backwards = block.stops[:, None] - rest * (
                sides * scales / np.where(shares > 0, shares, 1)
            )
            points = np.where(rest < 0.5, backwards, block.starts[:, None] + distances * sides)
            return integrand(
                self.arithmetic.middle(points), block.owners, distances * rest * speeds
            )

        return pieces.in_blocks(total, len(odds))
