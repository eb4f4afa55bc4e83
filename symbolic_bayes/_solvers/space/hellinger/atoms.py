"""The atoms of a sum of independent log ratios, which are added up and not inverted.

Only those are listed that weigh anything under f0**(1 - c) * f1**c. That function bounds what is
summed, and so what is dropped. A list that would be too long is kept as two halves, which meet in
the middle as in ``discrete.ratio``, but in doubles.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...._exact.quantities import sign
from ...._numerics import EPSILON, arb
from ...._numerics.doubles import Doubles, Indices
from ...._numerics.summation import repeated_sum
from .coordinate import MANY, Coordinate
from .nodes import NodeMasses
from .powers import careful_powers
from .saddle import SaddleLine

LEAST_SHARE = 1e-19  # of an atom that is kept; a million such are still within rounding
TIE = 2e-14  # levels this near, relative to their size and to 1, are taken to be one
MARGIN = 8  # on the typical rounding, which among few atoms does not average out
MAX_SPAN = 600.0  # of the logs of masses that go into one running sum of doubles
FEW_PAIRS, CONVOLUTION_SPEED = 1000, 600  # a convolution adds pairs so many times as fast
BLOCK = 1024  # terms of a running sum that are added one by one


class _List(NamedTuple):
    """Atoms by rising level, the share of those dropped, and the typical rounding of a log mass."""

    masses: NodeMasses
    dropped: float
    rounding: float = 0.0

    def plus(self, other: "_List", masses: NodeMasses, dropped: float) -> "_List":
        """Return the list of the sums of two, from its atoms and the share that it leaves out."""
        return _List(masses, self.dropped + other.dropped + dropped, self.rounding + other.rounding)


NO_OBSERVATION = _List(NodeMasses(*np.zeros((3, 1))), 0.0)


class _TooMany(Exception):
    """There are more atoms than can be listed."""


class Atoms:
    """The sums of an atom of one list and an atom of another, which may hold only 0."""

    def __init__(self, first: _List, second: _List = NO_OBSERVATION) -> None:
        self.first, self.second = first.masses, second.masses
        self.dropped = first.dropped + second.dropped
        self.rounding = first.rounding + second.rounding

    @classmethod
    def whole(cls, coordinates: Sequence[Coordinate], c: float, max_pairs: float) -> Self | None:
        """Return the atoms in one list; None if that means adding more pairs than are allowed."""
        try:
            return cls(_Listing(c, max_pairs).of(coordinates))
        except _TooMany:
            return None

    @classmethod
    def halves(cls, coordinates: Sequence[Coordinate], c: float, max_pairs: float) -> Self | None:
        """Return the atoms in two lists; None if either needs more pairs than are allowed."""
        try:
            first, second = (_Listing(c, max_pairs).of(half) for half in _halved(coordinates, c))
        except _TooMany:
            return None
        if max(np.ptp(second.masses.null), np.ptp(second.masses.other)) > MAX_SPAN:
            return None
        return cls(first, second)

    def integral(self, line: SaddleLine) -> arb:
        """Enclose the atoms' part of an integral. With one pole, ties are left out."""
        found = sum(
            (line.residue(pole) * self._mass(line, pole, is_tied=False) for pole in line.poles),
            arb(0),
        )
        if line.sign < 0 and len(line.poles) == 2:
            found += self.tied(line)
        return found if line.is_zero else found + arb(0, self.dropped) * arb(line.log_bound).exp()

    def tied(self, line: SaddleLine) -> arb:
        """Enclose the null's mass of the atoms at the level."""
        return self._mass(line, 0, is_tied=True)

    def total(self, truth: int) -> arb:
        """Enclose a class's mass of all the atoms."""
        lists = (own[truth] for own in (self.first, self.second))
        first, second = (weighted_sum(logs, np.ones(len(logs))) for logs in lists)
        return first * second * arb(1, MARGIN * self.rounding)

    def drift(self, line: SaddleLine, coordinates: Sequence[Coordinate]) -> float:
        """Return how far rounding may have moved an atom of some coordinates from the level."""
        own = sum(part.count * part.rounding(line.centre) for part in coordinates)
        return MARGIN * own + tie_width(self.first.levels[[0, -1]] + self.second.levels[[0, -1]])

    def _mass(self, line: SaddleLine, truth: int, is_tied: bool) -> arb:
        """Enclose a class's mass at the level, or past it on the side where the kernel lies."""
        rounding = MARGIN * (self.rounding + EPSILON * (1 + abs(line.level)))
        # An atom so near is taken to be at the level. For a kink it matters not.
        width = self.drift(line, line.coordinates) if len(line.poles) == 1 else 0.0
        targets, size = line.level - self.first.levels, len(self.second.levels)
        below = self.second.levels.searchsorted(targets - width)
        above = size - self.second.levels.searchsorted(targets + width, "right")
        logs = self.second[truth]
        top = float(logs.max())
        terms = np.exp(logs - top)
        if line.centre > truth:
            running, past, reached = _running_sums(terms[::-1]), above, size - below
        else:
            running, past, reached = _running_sums(terms), below, size - above
        weights = running[reached] - running[past] if is_tied else running[past]
        found = weighted_sum(self.first[truth], weights) * arb(top, rounding).exp()
        if size == 1:
            return found
        summing = EPSILON * (BLOCK + size / BLOCK)
        if len(line.poles) == 2:
            return found * arb(1, summing)
        # Among so many pairs, a few lie within rounding of the level by chance.
        doubt = summing * line.share_of_bound + width / math.sqrt(line.moments.variance)
        return found + arb(0, doubt) * (arb(line.log_bound) + truth * line.level).exp()


class _Listing:
    """Adds up the log ratios of observations, until it has added so many pairs of atoms."""

    def __init__(self, c: float, max_pairs: float) -> None:
        self.c, self.pairs_left = c, max_pairs

    def of(self, coordinates: Sequence[Coordinate]) -> _List:
        """Return the sums of one atom of each observation."""
        singles = [self._sum(_List(part.atoms, 0.0), NO_OBSERVATION) for part in coordinates]
        found, later = NO_OBSERVATION, sum(len(single.masses.levels) for single in singles)
        for coordinate, single in zip(coordinates, singles):
            if len(found.masses.levels) * later > self.pairs_left:  # the list will hardly shrink
                raise _TooMany
            later -= len(single.masses.levels)
            found = self._sum(found, self._observations(coordinate, single))
        return found

    def _observations(self, coordinate: Coordinate, single: _List) -> _List:
        """Return the atoms of all a coordinate's observations, from those of one.

        Rounding leaves laws whose masses do not quite add to 1, which a high power would magnify.
        Once they are scaled back, they differ from the true ones only as the root of the count.
        """
        c, count = self.c, coordinate.count
        found, once = repeated_sum(single, count, self._sum), coordinate.rounding(c)
        if count >= MANY and coordinate.is_atomic and not any(map(sign, coordinate.alone)):
            log_value, _, (error,) = careful_powers(coordinate, c, 0.0, 1)
            if (rounding := error + math.sqrt(count) * once) < count * once:
                shares, levels = found.masses.shares(c), found.masses.levels
                mean = count * (coordinate.weighing(c).mean - _log_excess(coordinate.atoms))
                levels = levels + (mean - shares @ levels)
                null = np.log(shares) + float(log_value) - c * levels
                return _List(NodeMasses(null, null + levels, levels), found.dropped, rounding)
        return found._replace(rounding=count * once)

    def _sum(self, first: _List, second: _List) -> _List:
        """Add each pair, drop those that do not matter, and join those of one level."""
        pairs = len(first.masses.levels) * len(second.masses.levels)
        if pairs > FEW_PAIRS and _on_one_lattice(first.masses.levels, second.masses.levels):
            self._spend(pairs / CONVOLUTION_SPEED)
            return self._convolved(first, second)
        self._spend(pairs)
        rows, columns, dropped = self._heavy_pairs(first.masses, second.masses)
        parts = zip(first.masses, second.masses)
        null, other, levels = (a[rows] + b[columns] for a, b in parts)
        starts = np.flatnonzero(np.diff(levels, prepend=-np.inf) > tie_width(levels))
        if len(starts) < len(levels):
            null, other = (np.logaddexp.reduceat(part, starts) for part in (null, other))
        return first.plus(second, NodeMasses(null, other, levels[starts]), dropped)

    def _heavy_pairs(self, first: NodeMasses, second: NodeMasses) -> tuple[Indices, Indices, float]:
        """Return the pairs that matter, by rising sum, and the share of the others."""
        shares = np.outer(first.shares(self.c), second.shares(self.c))
        is_kept = shares >= LEAST_SHARE
        rows, columns = np.nonzero(is_kept)
        order = (first.levels[rows] + second.levels[columns]).argsort()
        return rows[order], columns[order], float(shares.sum(where=~is_kept))

    def _convolved(self, first: _List, second: _List) -> _List:
        """Return the sums of two lists with one spacing, which need no sorting."""
        a, b = first.masses, second.masses
        # A large exponent would magnify the rounding of the levels, so the shares ignore it.
        spacing = np.ptp(a.levels) / (len(a.levels) - 1)
        steps = (np.arange(len(own.levels)) - own.tilted(self.c).argmax() for own in (a, b))
        of_a, of_b = (
            own._replace(levels=spacing * k).shares(self.c) for own, k in zip((a, b), steps)
        )
        shares = np.convolve(of_a, of_b)
        is_kept = shares >= LEAST_SHARE
        # Each sum takes its masses from one of its pairs, times its share over that pair's.
        places = np.flatnonzero(is_kept)
        rows = np.rint(places * ((len(a.levels) - 1) / (len(shares) - 1))).astype(np.intp)
        gains = np.log(shares[places] / of_a[rows] / of_b[places - rows])
        null, other, levels = (x + y for x, y in zip(a.at(rows), b.at(places - rows)))
        masses = NodeMasses(null + gains, other + gains, levels)
        return first.plus(second, masses, shares.sum(where=~is_kept))

    def _spend(self, pairs: float) -> None:
        self.pairs_left -= pairs
        if self.pairs_left < 0:
            raise _TooMany


def _log_excess(atoms: NodeMasses) -> float:
    """Return the log of the second class's total mass over the first's, with no cancellation."""
    larger, sizes = np.maximum(atoms.null, atoms.other), np.abs(atoms.levels)
    return math.log1p(np.exp(larger) @ (np.sign(atoms.levels) * -np.expm1(-sizes)))


def _on_one_lattice(first: Doubles, second: Doubles) -> bool:
    """Whether two lists of levels rise by the same even steps."""
    if min(len(first), len(second)) < 2:
        return False
    gaps = np.r_[np.diff(first), np.diff(second)]
    return bool(np.ptp(gaps) <= max(tie_width(first), tie_width(second)))


def _halved(coordinates: Sequence[Coordinate], c: float) -> list[list[Coordinate]]:
    """Split coordinates in two of about equal entropy, which is the log of a list's length."""

    def entropy(coordinate: Coordinate) -> float:
        shares = coordinate.weighing(c).shares
        return float(-shares @ np.log(shares)) + math.log(coordinate.count) / 2

    halves: list[list[Coordinate]] = [[], []]
    totals = np.zeros(2)
    for coordinate in sorted(coordinates, key=entropy, reverse=True):
        lighter = totals.argmin()
        halves[lighter].append(coordinate)
        totals[lighter] += entropy(coordinate)
    return halves


def tie_width(levels: Doubles) -> float:
    """Return the distance within which rounding cannot tell such levels apart."""
    return TIE * (1 + float(np.abs(levels).max(initial=0)))


def weighted_sum(logs: Doubles, weights: Doubles) -> arb:
    """Enclose the sum of weights * exp(logs), where no weight is negative."""
    is_present = weights > 0
    if not is_present.any():
        return arb(0)
    logs = logs[is_present] + np.log(weights[is_present])
    top = float(logs.max())
    return arb(top, MARGIN * EPSILON * abs(top)).exp() * float(np.exp(logs - top).sum())


def _running_sums(terms: Doubles) -> Doubles:
    """Return 0 and the sums of the first terms, added in blocks so that rounding stays small."""
    blocks = np.pad(terms, (1, -(len(terms) + 1) % BLOCK)).reshape(-1, BLOCK).cumsum(axis=1)
    blocks[1:] += blocks[:-1, -1:].cumsum(axis=0)
    return blocks.ravel()
