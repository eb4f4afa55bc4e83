"""Integrate on many intervals, and many integrands, at once, in any arithmetic.

The rule is the double exponential one of Takahasi and Mori (1974). Its nodes crowd towards the
ends, so a square root, a singular density or a thin spike there costs nothing. Gauss's rule, with
fewer nodes, may go first. Errors are estimated from convergence, not proved.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from flint import arb

from .arithmetic import LARGEST, Arithmetic, sum_by, to_doubles
from .balls import LN2, precision
from .gauss import gauss_legendre

# Takes a row of nodes for each of some intervals, the numbers of those intervals, and the nodes'
# weights. Returns for each row the weighted sum of every integrand.
Integrand = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
BLOCK = 1 << 15  # nodes at a time: enough to hide the cost of a call, few enough for the cache
FIRST_LEVEL = 2  # the step of the double exponential rule is 2**-level
GAUSS_NODES_PER_BIT = (0.15, 0.28, 0.42, 0.7)  # the rules tried in turn
LONG = 32  # a piece of more units than this has its nodes gathered near its start
MAX_HALVINGS = 12
FAST_CONVERGENCE = 1e-3  # a relative change below which each level about doubles the digits


class Sums(NamedTuple):
    """Integrals and their estimated errors: a row an interval, and a column an integrand."""

    values: np.ndarray
    errors: np.ndarray


@dataclass(frozen=True)
class _Pieces:
    """Parts of the intervals. One that is long or infinite has its mass near its start."""

    starts: np.ndarray
    stops: np.ndarray
    intervals: np.ndarray
    units: np.ndarray

    def __getitem__(self, chosen: np.ndarray | slice) -> "_Pieces":
        return _Pieces(
            self.starts[chosen], self.stops[chosen], self.intervals[chosen], self.units[chosen]
        )

    def __len__(self) -> int:
        return len(self.intervals)

    def spans(self, arithmetic: Arithmetic) -> tuple[np.ndarray, np.ndarray]:
        """Return each piece's signed length, and the share of it that holds half of the nodes.

        That share is 1 for a piece that is not long. An infinite one has a share of 0, and its
        unit stands for its length.
        """
        spans = arithmetic.middle(self.stops - self.starts)
        stops, lengths = to_doubles(self.stops), np.abs(to_doubles(spans))
        with np.errstate(all="ignore"):  # shares are powers of 2, so that pieces share their nodes
            shares = np.exp2(np.rint(np.log2(self.units / lengths)))
        shares[~(lengths > LONG * self.units)] = 1
        infinite = np.isinf(stops)
        shares[infinite] = 0
        spans[infinite] = arithmetic.array(np.copysign(self.units, stops)[infinite])
        return spans, shares


@dataclass(frozen=True)
class Quadrature:
    """Integrates to ``bits`` of accuracy, relative to the sum over all the intervals.

    Attributes
    ----------
    depth
        Nodes come within ``2**-depth`` of an interval's length from its ends.
    unit
        The length over which an integrand dies away on a long or infinite interval.
    gauss_below
        Gauss's rule is tried on shorter intervals, which must hide no spike at an end.
    is_cautious
        Set if something, such as a singularity nearby, may keep the digits from doubling.
    """

    arithmetic: Arithmetic
    bits: int
    depth: int
    unit: float = math.inf
    gauss_below: float = 0
    is_cautious: bool = False

    def integrate(
        self,
        integrand: Integrand,
        lows: np.ndarray,
        highs: np.ndarray,
        judged: int | None = None,
        weights: np.ndarray | None = None,
        groups: np.ndarray | None = None,
    ) -> Sums:
        """Integrate on each interval, halving those that do not settle.

        Only the first ``judged`` integrands need settle. An interval counts in the sum by its
        entry in ``weights``. With ``groups``, the intervals of each number have their own sum.
        """
        count, rough = len(lows), self.arithmetic.rough
        column = np.ones((count, 1)) if weights is None else rough(weights)[:, None]
        labels = np.zeros(count, int) if groups is None else groups
        members = np.bincount(labels)
        # The intervals' errors are taken to add up as independent ones do.
        tolerances = rough(self.arithmetic.array([arb(2) ** -self.bits / 4])) / np.sqrt(
            np.maximum(members, 1)
        )
        pieces = self._pieces(lows, highs)
        finished: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

        def sizes(intervals: np.ndarray, values: np.ndarray) -> np.ndarray:
            weighted = np.abs(rough(values[:, :judged])) * column[intervals]
            return sum_by(labels[intervals], weighted, len(members))

        def unsettled(sums: Sums) -> np.ndarray:
            totals = sizes(pieces.intervals, sums.values) + finished_sizes
            allowed = rough(totals * tolerances[:, None])[labels[pieces.intervals]]
            return (sums.errors[:, :judged] * column[pieces.intervals] > allowed).any(axis=1)

        finished_sizes: np.ndarray | float = 0
        for halvings in range(MAX_HALVINGS + 1):
            sums = self._refined(integrand, pieces, unsettled)
            left = unsettled(sums)
            if halvings == MAX_HALVINGS or left.sum() > 8 + count:  # halving does not help
                left[:] = False
            finished.append((pieces.intervals[~left], sums.values[~left], sums.errors[~left]))
            if not left.any():
                break
            finished_sizes = finished_sizes + sizes(*finished[-1][:2])
            pieces = self._halves(pieces[left])
        intervals, values, errors = map(np.concatenate, zip(*finished))
        return Sums(
            self.arithmetic.sum_by(intervals, values, count), sum_by(intervals, errors, count)
        )

    def _refined(
        self, integrand: Integrand, pieces: _Pieces, unsettled: Callable[[Sums], np.ndarray]
    ) -> Sums:
        """Apply finer and finer rules where needed. A rule's first sum is wholly in doubt."""
        rough = self.arithmetic.rough
        gauss = partial(self._gauss, integrand)
        double_exponential = partial(self._double_exponential, integrand)
        by_gauss = np.abs(to_doubles(pieces.stops - pieces.starts)) < self.gauss_below
        first_count, *counts = (2 + int(self.bits * nodes) for nodes in GAUSS_NODES_PER_BIT)
        order = np.argsort(~by_gauss, kind="stable")
        blocks = gauss(pieces[by_gauss], first_count)
        blocks += double_exponential(pieces[~by_gauss], FIRST_LEVEL)
        values = np.concatenate(blocks)[order.argsort()]
        sums = Sums(values, rough(np.abs(rough(values))))
        for count in counts:
            if not by_gauss.any() or not (at := by_gauss & unsettled(sums)).any():
                break
            fresh = np.concatenate(gauss(pieces[at], count))
            sums.errors[at] = rough(np.abs(fresh - values[at]))
            values[at] = fresh
        if by_gauss.any() and (at := by_gauss & unsettled(sums)).any():
            by_gauss &= ~at
            values[at] = np.concatenate(double_exponential(pieces[at], FIRST_LEVEL))
            sums.errors[at] = rough(np.abs(values[at]))
        for level in range(FIRST_LEVEL + 1, max(7, self.bits.bit_length())):
            if not (at := ~by_gauss & unsettled(sums)).any():
                break
            fresh = values[at] * 0.5 + np.concatenate(double_exponential(pieces[at], level))
            sums.errors[at] = self._error(rough(np.abs(fresh - values[at])), rough(np.abs(fresh)))
            values[at] = fresh
        return sums

    def _error(self, change: np.ndarray, size: np.ndarray) -> np.ndarray:
        """Halving the step should square the relative error; count only on the power 5/4."""
        error, rough = change.copy(), self.arithmetic.rough
        if not self.is_cautious:
            fast = change < size * FAST_CONVERGENCE
            error[fast] = rough(change[fast] * np.sqrt(np.sqrt(rough(change[fast] / size[fast]))))
        return error

    def _gauss(self, integrand: Integrand, pieces: _Pieces, count: int) -> list[np.ndarray]:
        """Return the sums by Gauss's rule, in blocks."""
        nodes, weights = _gauss_rule(self.arithmetic, count)
        sums = []
        for block in _blocks(pieces, count):
            spans = (block.stops - block.starts)[:, None]
            points = self.arithmetic.middle(block.starts[:, None] + spans * nodes)
            sums.append(integrand(points, block.intervals, np.abs(spans) * weights))
        return sums

    def _double_exponential(
        self, integrand: Integrand, pieces: _Pieces, level: int
    ) -> list[np.ndarray]:
        """Return the sums over the nodes that are new at a level, in blocks."""
        rule = partial(_double_exponential_rule, self.arithmetic, level, self.depth)
        sums = []
        for block in _blocks(pieces, len(rule(1.0)[0])):
            spans, shares = block.spans(self.arithmetic)
            distinct, rows = np.unique(shares, return_inverse=True)
            offsets, weights = (np.stack(part)[rows] for part in zip(*map(rule, distinct.tolist())))
            anchors = np.where(offsets < 0, block.stops[:, None], block.starts[:, None])
            points = self.arithmetic.middle(anchors + spans[:, None] * offsets)
            sums.append(integrand(points, block.intervals, np.abs(spans)[:, None] * weights))
        return sums

    def _pieces(self, lows: np.ndarray, highs: np.ndarray) -> _Pieces:
        """Start each interval from a finite end, and a very long one from both ends."""
        from_high = to_doubles(lows) == -math.inf
        starts, stops = np.where(from_high, highs, lows), np.where(from_high, lows, highs)
        lengths = to_doubles(highs) - to_doubles(lows)
        long = np.flatnonzero((2 * LONG * self.unit < lengths) & (lengths < math.inf))
        stops[long] = self.arithmetic.middle((lows[long] + highs[long]) * 0.5)
        return _Pieces(
            np.concatenate([starts, highs[long]]),
            np.concatenate([stops, stops[long]]),
            np.concatenate([np.arange(len(lows)), long]),
            np.full(len(lows) + len(long), float(self.unit)),
        )

    def _halves(self, pieces: _Pieces) -> _Pieces:
        """Cut pieces in two. A long one loses its near part, and the rest takes a longer unit."""
        spans, shares = pieces.spans(self.arithmetic)
        near = np.where(shares == 0, LONG / 2, np.minimum(0.5, shares * LONG / 2))
        middles = self.arithmetic.middle(pieces.starts + spans * near)
        return _Pieces(
            np.concatenate([pieces.starts, middles]),
            np.concatenate([middles, pieces.stops]),
            np.tile(pieces.intervals, 2),
            np.concatenate([pieces.units, pieces.units * LONG / 2]),
        )


def _blocks(pieces: _Pieces, nodes: int) -> list[_Pieces]:
    size = 1 + BLOCK // nodes
    return [pieces[first : first + size] for first in range(0, len(pieces), size)]


@lru_cache(maxsize=64)
def _gauss_rule(arithmetic: Arithmetic, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes and the weights of Gauss's rule on (0, 1)."""
    nodes, weights = map(np.array, gauss_legendre(count, arithmetic.bits))
    with precision(arithmetic.bits + 32):
        return arithmetic.array((1 + nodes) / 2), arithmetic.array(weights / 2)


@lru_cache(maxsize=64)
def _odds(arithmetic: Arithmetic, level: int, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """Return r = exp(pi sinh t) at a level's new nodes t, and the step times d log(r)/dt."""
    count = math.ceil(math.asinh(depth * LN2 / math.pi) * 2**level)
    steps = np.arange(-count, count + 1)
    if level > FIRST_LEVEL:
        steps = steps[steps % 2 == 1]
    with precision(arithmetic.bits + 32), np.errstate(over="ignore"):
        t, pi = arithmetic.array(steps / 2**level), arithmetic.array([arb.pi()])
        odds, speeds = np.exp(np.sinh(t) * pi), np.cosh(t) * pi / 2**level
    usable = (odds < LARGEST) & (odds > 1 / LARGEST)
    return odds[usable], speeds[usable]


@lru_cache(maxsize=512)
def _double_exponential_rule(
    arithmetic: Arithmetic, level: int, depth: int, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the offsets and weights of a level's new nodes, in spans; see ``_Pieces.spans``.

    A negative offset is from the stop, so that nodes can come as near to it as to the start.
    """
    odds, speeds = _odds(arithmetic, level, depth)
    with precision(arithmetic.bits + 32):
        if share == 0:
            return odds, odds * speeds
        after = 1 / (odds * share + 1)
        before = odds * share * after
        return np.where(after < 0.5, -after, before), before * after * speeds
