"""Nodes on the line at which two densities are known. One set serves every exponent.

A cell of the common support is cut at the classes' peaks. Each stretch is measured from its own
end, as x = end + side * exp(u), so that poles, heavy tails and large offsets cost nothing. Gauss
panels in u are halved where the product f0**(1 - s) * f1**s needs it.
"""

import copy
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...._arrays.compiler import ArrayFunction
from ...._exact.forms import substitute
from ...._exact.quantities import HALF, ZERO, Value, ascending, to_double, to_expr
from ...._numerics import EPSILON
from ...._numerics.doubles import Doubles, Indices
from ...._numerics.gauss import gauss_legendre
from ...._roots.terms import Term, X, shown
from ....distributions.evaluation.tails import breakpoints_inside

ORDER = 32
NODES, WEIGHTS = np.array(gauss_legendre(ORDER, 64), float)
# Takes the masses of a panel's nodes to their last few Legendre coefficients.
LAST_COEFFICIENTS = np.polynomial.legendre.legvander(NODES, ORDER - 1)[:, -3:] * ORDER
SMOOTH = 1e-11  # for those coefficients; the rule is exact to twice their degree
RADIANS = 48  # of oscillation that a panel integrates
NEAREST, FURTHEST = -700.0, 340.0  # in u; beyond them x would underflow, or its square overflow
FIRST_EDGES = np.array([-256, -96, -40, -20, -10, -5, -2, 0, 2, 4, 8, 16, 40, 128.0])
NEGLIGIBLE = 42.0  # in the log of a share of the mass
STEEP = 4.0  # a fall in the log from one node to the next, behind which a peak could hide
NOTHING = -1e150  # stands for the log of 0, so that differences stay numbers
BOUNDLESS = 1e30  # a log mass that shows the integral to be infinite
PANELS_AT_ONCE = 1024  # so that a long formula's arrays stay in the cache
MAX_PANELS, MAX_HALVINGS = 4000, 60


class NodeMasses(NamedTuple):
    """The logs of what each node or atom weighs under the two classes, and log(f1/f0) there."""

    null: Doubles
    other: Doubles
    levels: Doubles

    def tilted(self, s: float) -> Doubles:
        """Return the logs of the masses under f0**(1 - s) * f1**s."""
        return self.null + s * self.levels if s < 0.5 else self.other + (s - 1) * self.levels

    def shares(self, s: float) -> Doubles:
        """Return those masses, scaled to add to 1."""
        logs = self.tilted(s)
        masses = np.exp(logs - logs.max())
        return masses / masses.sum()

    def at(self, chosen: np.ndarray) -> "NodeMasses":
        """Return some of the entries, or of the rows."""
        return NodeMasses(*(part[chosen] for part in self))


def masses_of(null: Doubles, other: Doubles, log_widths: Doubles | float = 0.0) -> NodeMasses:
    """Return the masses of nodes from the log densities there."""
    null, other = (np.where(np.abs(logs) < -NOTHING, logs, NOTHING) for logs in (null, other))
    return NodeMasses(null + log_widths, other + log_widths, other - null)


def joined(parts: Sequence[NodeMasses]) -> NodeMasses:
    """Return several sets of masses as one flat set."""
    return NodeMasses(*(np.concatenate([part.ravel() for part in field]) for field in zip(*parts)))


def fitted_line(levels: Doubles, shares: Doubles) -> tuple[Doubles, float]:
    """Return the evenly spaced levels nearest to some by weighted least squares, and their gap."""
    steps = np.arange(len(levels)) - shares @ np.arange(len(levels))
    gap = shares @ (steps * levels) / (shares @ np.square(steps))
    return shares @ levels + gap * steps, float(gap)


class Stretch(NamedTuple):
    """The two densities as functions of x - end, and how far to go on one side, in u."""

    densities: list[ArrayFunction]
    side: int
    reach: float


def stretches_of(classes: Sequence[list[Term]], low: Value, high: Value) -> Iterator[Stretch]:
    """Yield the stretches that cover a cell, given the terms of each class on it."""
    kernels = [kernel for terms in classes for _, kernel in terms]
    peaks = ascending(breakpoints_inside(kernels, low, high))
    if not peaks and isinstance(low, float) and isinstance(high, float):
        peaks = [ZERO]
    gaps, formulas = list(pairwise([low, *peaks, high])), list(map(shown, classes))
    for end, before, after in zip([low, *peaks, high], [None, *gaps], [*gaps, None]):
        if isinstance(end, float):  # it is infinite
            continue
        moved = {X: X + to_expr(end)}
        densities = [ArrayFunction(substitute(formula, moved), [X]) for formula in formulas]
        for side, gap in ((-1, before), (1, after)):
            if gap is not None:
                yield Stretch(densities, side, _reach(*gap))


def _reach(low: Value, high: Value) -> float:
    if isinstance(low, float) or isinstance(high, float):
        return FURTHEST
    return math.log(to_double((high - low) * HALF))


class Panels:
    """The Gauss panels of some stretches. ``masses`` has a row for each."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.stretches = stretches
        edges = [
            np.r_[NEAREST, FIRST_EDGES[stretch.reach > FIRST_EDGES], stretch.reach]
            for stretch in stretches
        ]
        self.owners = np.repeat(np.arange(len(edges)), [len(own) - 1 for own in edges])
        self.lows = np.concatenate([[], *(own[:-1] for own in edges)])
        self.highs = np.concatenate([[], *(own[1:] for own in edges)])
        self.masses = self._evaluated(self.owners, self.lows, self.highs)

    def _evaluated(self, owners: Indices, lows: Doubles, highs: Doubles) -> NodeMasses:
        halves = (highs - lows)[:, None] / 2
        u = lows[:, None] + halves * (1 + NODES)
        logs = np.empty((2, *u.shape))
        for owner in np.unique(owners):
            own, (densities, side, _) = np.flatnonzero(owners == owner), self.stretches[owner]
            for rows in np.array_split(own, 1 + len(own) // PANELS_AT_ONCE):
                offsets = side * np.exp(u[rows])
                logs[:, rows] = [density.log([offsets]) for density in densities]
        return masses_of(logs[0], logs[1], u + np.log(halves * WEIGHTS))

    def _cut(self, parts: Indices) -> tuple[Indices, Doubles, Doubles]:
        """Return the owners and the ends of the panels, each cut into so many equal parts."""
        rows = np.repeat(np.arange(len(parts)), parts)
        places = np.arange(len(rows)) - (np.cumsum(parts) - parts)[rows]
        starts, widths = self.lows[rows], (self.highs - self.lows)[rows] / parts[rows]
        highs = np.where(
            places + 1 == parts[rows], self.highs[rows], starts + (places + 1) * widths
        )
        return self.owners[rows], starts + places * widths, highs

    def resolve(self, s: float, floor: float) -> bool:
        """Refine the panels for an exponent. Return False if its integral seems to be infinite.

        ``floor`` is the log of a mass that lies elsewhere, and against which these are judged.
        """
        if not self.stretches:
            return True
        before = self.owners, self.lows, self.highs, self.masses
        for _ in range(MAX_HALVINGS):
            logs = self.masses.tilted(s)
            if logs.max() > BOUNDLESS:
                break
            logs = logs - max(logs.max(), floor)
            edges = np.r_[logs[self.lows == NEAREST, -1], logs[self.highs == FURTHEST, 0]]
            if (edges > -NEGLIGIBLE).any():
                break
            is_rough = self._are_rough(logs, s)
            if not is_rough.any():
                return True
            if len(is_rough) > MAX_PANELS:
                break
            owners, lows, highs = self._cut(2 * is_rough)
            kept, added = self.masses.at(~is_rough), self._evaluated(owners, lows, highs)
            self.masses = NodeMasses._make(map(np.vstack, zip(kept, added)))
            self.owners = np.r_[self.owners[~is_rough], owners]
            self.lows = np.r_[self.lows[~is_rough], lows]
            self.highs = np.r_[self.highs[~is_rough], highs]
        self.owners, self.lows, self.highs, self.masses = before
        return False

    def _are_rough(self, logs: Doubles, s: float) -> np.ndarray:
        """Whether each panel may hide a peak, or is no polynomial to within rounding."""
        rows, best = np.arange(len(logs)), logs.argmax(axis=1)
        tops = logs[rows, best]
        neighbours = logs[rows, (best - 1).clip(0)], logs[rows, (best + 1).clip(max=ORDER - 1)]
        falls = tops - np.minimum(*neighbours)
        is_rough = (falls > STEEP) & (tops + falls / 4 > -NEGLIGIBLE)
        heavy = np.flatnonzero(tops > -NEGLIGIBLE)
        (null, other, levels), shares = self.masses.at(heavy), np.exp(logs[heavy])
        sizes = abs(1 - s) * (1 + np.abs(null)) + abs(s) * (1 + np.abs(other))
        allowed = SMOOTH * shares.sum() + 8 * ORDER * EPSILON * (shares * sizes).sum(axis=1)
        bounded_levels = levels / (1 + np.abs(levels).max(axis=1, keepdims=True))
        for values in (shares, shares * bounded_levels):
            is_rough[heavy] |= np.abs(values @ LAST_COEFFICIENTS).max(axis=1) > allowed
        return is_rough

    def parts_for(self, s: float, floor: float, frequency: float) -> Doubles:
        """Return how many parts each panel needs to follow exp(i * frequency * level).

        A panel whose nodes all weigh less than ``floor`` under the exponent s needs none.
        """
        is_heavy = self.masses.tilted(s) > floor
        slopes = np.abs(np.diff(self.masses.levels) / np.diff(NODES))
        steepest = slopes.max(axis=1, where=is_heavy[:, 1:] | is_heavy[:, :-1], initial=0)
        return np.where(is_heavy.any(axis=1), 1 + np.floor(2 * steepest * frequency / RADIANS), 0)

    def cut(self, parts: np.ndarray) -> "Panels":
        """Return the panels, each cut into so many equal parts. With none, it is left out."""
        finer = copy.copy(self)
        finer.owners, finer.lows, finer.highs = self._cut(parts.astype(np.intp))
        finer.masses = self._evaluated(finer.owners, finer.lows, finer.highs)
        return finer

    def divided(self, parts: Doubles) -> NodeMasses:
        """Return the masses of the nodes of such parts, evaluating only the new ones."""
        return joined([self.masses.at(parts == 1), self.cut(np.where(parts > 1, parts, 0)).masses])
