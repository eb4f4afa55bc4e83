"""Integrate on many intervals, and many integrands, at once, in any arithmetic.

The rule is the double exponential one of Takahasi and Mori (1974). Its nodes crowd towards the
ends, so a square root, a singular density or a thin spike there costs nothing. A rule with fewer
nodes, that of ``array_gauss``, may go first. Errors are estimated from convergence, not proved.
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

# Takes a row of nodes for each of some intervals, the numbers of those intervals, and the nodes'
# weights. Returns for each row the weighted sum of every integrand.
Integrand = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
BLOCK = 1 << 15  # nodes at a time: enough to hide the cost of a call, few enough for the cache
FIRST_LEVEL = 2  # the step of the double exponential rule is 2**-level
LONG = 32  # a piece of more units than this has its nodes gathered near its start
MAX_HALVINGS = 12
CHEAPER = 3  # a first rule has few nodes, so it may have so many times more halvings and pieces
AT_START, AT_STOP = 1, 2  # flags for the ends that a piece shares with its interval
FAST_CONVERGENCE = 1e-3  # a relative change below which each level about doubles the digits
# A rule's error is usually a far smaller share of what shows of it, such as the change from the
# last rule. But that may hide a faint singularity, which converges slowly.
LEAST_ERROR = 2.0**-10


class Sums(NamedTuple):
    """Integrals and their estimated errors: a row an interval, and a column an integrand."""

    values: np.ndarray
    errors: np.ndarray


class Trial(NamedTuple):
    """The pieces that a first rule has served, their sums, and which seem singular at an end."""

    is_served: np.ndarray
    sums: Sums
    is_singular: np.ndarray


@dataclass(frozen=True)
class Pieces:
    """Parts of the intervals. One that is long or infinite has its mass near its start."""

    starts: np.ndarray
    stops: np.ndarray
    intervals: np.ndarray
    units: np.ndarray
    ends: np.ndarray

    def __getitem__(self, chosen: np.ndarray | slice) -> "Pieces":
        columns = self.starts, self.stops, self.intervals, self.units, self.ends
        return Pieces(*(column[chosen] for column in columns))

    def __len__(self) -> int:
        return len(self.intervals)

    def blocks(self, nodes: int) -> list["Pieces"]:
        """Return as many pieces at a time as make a block, with so many nodes on each."""
        size = 1 + BLOCK // nodes
        return [self[first : first + size] for first in range(0, len(self), size)]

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
    core
        The range that holds the peaks. Far from it, the unit grows with the distance.
    is_cautious
        Set if something, such as a singularity nearby, may keep the digits from doubling.
    noise
        A smaller relative change in a sum may be the noise of its terms, and counts for less.
    """

    arithmetic: Arithmetic
    bits: int
    depth: int
    unit: float = math.inf
    core: tuple[float, float] = (-math.inf, math.inf)
    is_cautious: bool = False
    noise: float = 0.0

    def integrate(
        self,
        integrand: Integrand,
        lows: np.ndarray,
        highs: np.ndarray,
        judged: int | None = None,
        weights: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        *,
        least_sizes: np.ndarray | float = 0.0,
        first_rule: Callable[[Pieces], Trial] | None = None,
    ) -> Sums:
        """Integrate on each interval, halving those that do not settle.

        Only the first ``judged`` integrands need settle. An interval counts in the sum by its
        entry in ``weights``. With ``groups``, the intervals of each number have their own sum.
        A sum that is part of a larger one may be judged as if it were at least ``least_sizes``.
        """
        count, rough = len(lows), self.arithmetic.rough
        column = np.ones((count, 1)) if weights is None else rough(weights)[:, None]
        labels = np.zeros(count, int) if groups is None else groups
        members = np.bincount(labels)
        tolerance = rough(self.arithmetic.array([arb(2) ** -self.bits / 4]))
        pieces = self._pieces(lows, highs)
        finished: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

        def sizes(intervals: np.ndarray, values: np.ndarray) -> np.ndarray:
            weighted = np.abs(rough(values[:, :judged])) * column[intervals]
            return sum_by(labels[intervals], weighted, len(members))

        def unsettled(sums: Sums) -> np.ndarray:
            totals = np.maximum(
                rough(sizes(pieces.intervals, sums.values) + finished_sizes), least_sizes
            )
            # The pieces' errors are taken to add up as independent ones do.
            shares = tolerance / np.sqrt(np.maximum(members, 1))
            allowed = rough(totals * shares[:, None])[labels[pieces.intervals]]
            return sums.errors[:, :judged] * column[pieces.intervals] > allowed

        finished_sizes: np.ndarray | float = 0
        patience = CHEAPER if first_rule else 1
        for halvings_left in range(MAX_HALVINGS * patience, -1, -1):
            trial = first_rule(pieces) if first_rule else None
            sums = self._refined(integrand, pieces, unsettled, trial)
            left = np.asarray(unsettled(sums).any(axis=1))
            if not halvings_left or left.sum() > (8 + count) * patience:  # halving does not help
                left[:] = False
            finished.append((pieces.intervals[~left], sums.values[~left], sums.errors[~left]))
            if not left.any():
                break
            finished_sizes = finished_sizes + sizes(*finished[-1][:2])
            members = members + np.bincount(labels[pieces.intervals[left]], minlength=len(members))
            pieces = self._halves(pieces[left])
        intervals, values, errors = map(np.concatenate, zip(*finished))
        return Sums(
            self.arithmetic.sum_by(intervals, values, count), sum_by(intervals, errors, count)
        )

    def _refined(
        self,
        integrand: Integrand,
        pieces: Pieces,
        unsettled: Callable[[Sums], np.ndarray],
        trial: Trial | None,
    ) -> Sums:
        """Apply the double exponential rule to the pieces that a trial leaves, or finds singular.

        Its first sum is wholly in doubt, and its step is halved where needed.
        """
        rough = self.arithmetic.rough
        double_exponential = partial(self._double_exponential, integrand)
        is_exponential = ~trial.is_served if trial else np.ones(len(pieces), bool)
        blocks = double_exponential(pieces[is_exponential], FIRST_LEVEL)
        if trial:
            blocks.append(trial.sums.values)
        values = np.concatenate(blocks)[np.argsort(~is_exponential, kind="stable").argsort()]
        sums = Sums(values, rough(np.abs(rough(values))))
        if trial:
            sums.errors[trial.is_served] = trial.sums.errors
            failed = unsettled(sums)[trial.is_served]
            at = np.zeros(len(pieces), bool)
            at[trial.is_served] = (failed & trial.is_singular[:, : failed.shape[1]]).any(axis=1)
            if at.any():
                values[at] = np.concatenate(double_exponential(pieces[at], FIRST_LEVEL))
                sums.errors[at] = rough(np.abs(values[at]))
                is_exponential |= at
        for level in range(FIRST_LEVEL + 1, max(7, self.bits.bit_length())):
            at = (
                is_exponential & unsettled(sums).any(axis=1)
                if is_exponential.any()
                else is_exponential
            )
            if not at.any():
                break
            fresh = values[at] * 0.5 + np.concatenate(double_exponential(pieces[at], level))
            sums.errors[at] = self._error(rough(np.abs(fresh - values[at])), rough(np.abs(fresh)))
            values[at] = fresh
        return sums

    def _error(self, change: np.ndarray, size: np.ndarray) -> np.ndarray:
        """Halving the step should square the relative error; count only on the power 5/4."""
        error, rough = change.copy(), self.arithmetic.rough
        if self.is_cautious:
            is_noise = change < size * self.noise
            error[is_noise] = rough(change[is_noise] * LEAST_ERROR)
        else:
            fast = change < size * FAST_CONVERGENCE
            error[fast] = rough(change[fast] * np.sqrt(np.sqrt(rough(change[fast] / size[fast]))))
        return error

    def _double_exponential(
        self, integrand: Integrand, pieces: Pieces, level: int
    ) -> list[np.ndarray]:
        """Return the sums over the nodes that are new at a level, in blocks."""
        rule = partial(_double_exponential_rule, self.arithmetic, level, self.depth)
        sums = []
        for block in pieces.blocks(len(rule(1.0)[0])):
            points, weights = placed(self.arithmetic, block, rule)
            sums.append(integrand(points, block.intervals, weights))
        return sums

    def _pieces(self, lows: np.ndarray, highs: np.ndarray) -> Pieces:
        """Start each interval from a finite end, and a very long one from both ends."""
        from_high = to_doubles(lows) == -math.inf
        starts, stops = np.where(from_high, highs, lows), np.where(from_high, lows, highs)
        lengths = to_doubles(highs) - to_doubles(lows)
        long = np.flatnonzero((2 * LONG * self.unit < lengths) & (lengths < math.inf))
        stops[long] = self.arithmetic.middle((lows[long] + highs[long]) * 0.5)
        ends = np.full(len(lows), AT_START | AT_STOP)
        ends[long] = AT_START
        starts = np.concatenate([starts, highs[long]])
        distances = np.abs(to_doubles(starts) - to_doubles(starts).clip(*self.core))
        return Pieces(
            starts,
            np.concatenate([stops, stops[long]]),
            np.concatenate([np.arange(len(lows)), long]),
            np.fmax(self.unit, distances / LONG),
            np.concatenate([ends, ends[long]]),
        )

    def _halves(self, pieces: Pieces) -> Pieces:
        """Cut pieces in two. A long one loses its near part, and the rest takes a longer unit."""
        spans, shares = pieces.spans(self.arithmetic)
        near = np.where(shares == 0, LONG / 2, np.minimum(0.5, shares * LONG / 2))
        middles = self.arithmetic.middle(pieces.starts + spans * near)
        return Pieces(
            np.concatenate([pieces.starts, middles]),
            np.concatenate([middles, pieces.stops]),
            np.tile(pieces.intervals, 2),
            np.concatenate([pieces.units, pieces.units * LONG / 2]),
            np.concatenate([pieces.ends & AT_START, pieces.ends & AT_STOP]),
        )


def placed(
    arithmetic: Arithmetic,
    pieces: Pieces,
    rule: Callable[..., tuple[np.ndarray, np.ndarray]],
    *kinds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a row of nodes and one of weights for each piece.

    ``rule`` takes a piece's share and its entries in ``kinds``, and returns offsets and weights in
    spans; see ``Pieces.spans``. A negative offset is from the stop, so that nodes can come as near
    to it as to the start.
    """
    spans, shares = pieces.spans(arithmetic)
    numbers: dict[tuple[float, ...], int] = {}
    keys = zip(*(column.tolist() for column in (shares, *kinds)))
    rows = [numbers.setdefault(key, len(numbers)) for key in keys]
    offsets, weights = (np.stack(part)[rows] for part in zip(*(rule(*key) for key in numbers)))
    anchors = np.where(to_doubles(offsets) < 0, pieces.stops[:, None], pieces.starts[:, None])
    points = arithmetic.middle(anchors + spans[:, None] * offsets)
    return points, np.abs(spans)[:, None] * weights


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
    """Return the offsets and weights of a level's new nodes, for ``placed``."""
    odds, speeds = _odds(arithmetic, level, depth)
    with precision(arithmetic.bits + 32):
        if share == 0:
            return odds, odds * speeds
        after = 1 / (odds * share + 1)
        before = odds * share * after
        return np.where(after < 0.5, -after, before), before * after * speeds
